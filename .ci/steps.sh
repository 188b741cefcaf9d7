# shellcheck shell=bash
# Runs named steps, times them, and totals the results.

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
touch "$logs/tests" "$logs/times"

# step NAME COMMAND...
step() {
  local TIMEFORMAT='%0R s; CPU: %0U s user, %0S s system' result=ok took
  echo "== $1"
  # The subshell keeps the time of other steps, which end meanwhile, out of this one's.
  { took=$({ time "${@:2}" >&3 2>&3 3>&-; } 2>&1) || result=FAILED; } 3>&1
  printf '%-6s %-34s %s\n' $result "$1" "$took" | tee -a "$logs/times"
  [[ $result == ok ]]
}

# A step that runs beside the next ones, and prints when it is over.
step_aside() {
  { output=$(step "$@"); echo "$output"; } &
}

# keep_test_log FILE adds a CTest log to the total.
keep_test_log() {
  [[ ! -e $1 ]] || cat "$1" >>"$logs/tests"
}

# Prints every step's time, then the total, in which a step that failed counts as a failure.
finish() {
  wait
  echo "== $SECONDS s in all"
  cat "$logs/times"
  awk -v failed_steps="$(grep -c ^FAILED "$logs/times")" -f scripts/count_cases.awk "$logs/tests"
  exit
}
