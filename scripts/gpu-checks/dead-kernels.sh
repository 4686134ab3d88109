# shellcheck shell=bash disable=SC2154
# A kernel that we call alive computes, one that we call dead does not, and a loud one stops.

forms=(store callee atomic empty print trap assert shared_only)

# usage: with_form FORM FLAG...    The kernel works on 12.0, and has that form before.
with_form() { "$wrapper" "-DFORM=${1^^}" "${@:2}" "$root/fixtures/cuda/forms.cu" -o "$1" 2>"$1.said"; }

build_programs() {
  local form
  for form in "${forms[@]}"; do
    # What we refuse is built by plain nvcc, to show that it really is dead.
    with_form "$form" "--wrap-gpus=$sm" -gencode=arch=compute_120,code=sm_120 ||
      "$nvcc" "-DFORM=${form^^}" "-arch=sm_$sm" "$root/fixtures/cuda/forms.cu" -o "$form"
  done
}

verdict_is_true() {
  local verdict=computes result
  if grep -q 'not repaired' "$1.said"; then verdict='does nothing'; fi
  if grep -q 'will stop the program' "$1.said"; then verdict=stops; fi
  result=$("./$1" 2>/dev/null | tail -n 1)
  echo "we said: $verdict; it $result"
  [[ $result == "$verdict" ]]
}

run_programs() {
  local form
  for form in "${forms[@]}"; do check "a kernel of the form $form" verdict_is_true "$form"; done
}
