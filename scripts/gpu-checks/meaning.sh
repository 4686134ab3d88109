# shellcheck shell=bash disable=SC2154
# A repaired program computes what CUDA 11.8's build of the asked command does, on a GPU of 9.0.
# $PROGRAMS sets how many are tried.

differential=$root/scripts/gpu-checks/differential.py

build_programs() {
  case $release in
    11.8) "$differential" reference "${PROGRAMS:-300}" "$nvcc" ;;
    12.9 | 13.0) "$differential" repaired "${PROGRAMS:-300}" "$wrapper" ;;
  esac
}

run_programs() {
  case $(basename "$PWD") in
    12.9 | 13.0) check "random old programs" "$differential" compare ../11.8 ;;
  esac
}
