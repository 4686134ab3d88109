# shellcheck shell=bash disable=SC2154
# What the only setting builds for this machine's GPU runs on it, and `run` says what it would save.

mapfile -t many < <(sass 75 80 86 89 "$sm")
mapfile -t without_own < <(sass 80 86)

# usage: runs_narrowed FIRST SECOND MODE FLAG...
runs_narrowed() {
  local flags=${*:4}
  rm -f app
  "$wrapper" run --wrap-gpus=auto --wrap-only -- \
    sh -ec "nvcc $flags $3 $1.cu; nvcc $flags $3 $2.cu; nvcc $flags $1.o $2.o -o app" && ./app || return 1
  ! "$wrapper" inspect --wrap-gpus=8.0 app
}

tells_saving() {
  "$wrapper" run --wrap-gpus=auto -- nvcc "${many[@]}" -c thrust_sum.cu 2>&1 | grep "other GPUs than $gpu"
}

check_here() {
  cp "$root"/fixtures/cuda/*.cu .
  check "a two-file -rdc program" runs_narrowed warp_sum warp_sum_main -dc "${many[@]}"
  check "a Thrust program" runs_narrowed thrust_sum thrust_sum_main -c "${many[@]}"
  check "a list that lacks this GPU" runs_narrowed warp_sum warp_sum_main -dc "${without_own[@]}"
  check "-arch=all" runs_narrowed thrust_sum thrust_sum_main -c -arch=all
  check "run says what it would save" tells_saving
}
