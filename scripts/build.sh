# shellcheck shell=bash
# What the project's scripts share. Source this file, and it brings in the others.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/install.sh
. "$root/scripts/install.sh"
# shellcheck source=scripts/cuda.sh
. "$root/scripts/cuda.sh"

# One job to a core, but no more than memory allows: a file that includes PCL takes up to 2 GB.
count_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable/ {
    fit = int($2 / 2e6); print fit < 1 ? 1 : fit < cores ? fit : cores }' /proc/meminfo
}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(count_jobs)}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { say "$output"; return 1; }
}

# configure FOLDER [CMAKE_OPTION...] prints which parts are built.
configure() {
  local output generator=()
  [[ -e $1/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  output=$(cmake -S "$root" -B "$1" "${generator[@]}" "${@:2}" 2>&1) || { say "$output"; return 1; }
  sed -n 's/^-- gpcl: //p' <<<"$output"
}

# build FOLDER [TARGET...] shows progress on a terminal, and otherwise only what fails.
build() {
  local command=(cmake --build "$1" --parallel "$jobs")
  (($# == 1)) || command+=(--target "${@:2}")
  if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}

# run_ctest FOLDER [CTEST_OPTION...] ends with the total of the cases.
run_ctest() {
  # Compiling the kernels is most of PoCL's time, so every program shares one cache.
  local -x POCL_CACHE_DIR=${POCL_CACHE_DIR:-$1/pocl}
  local -x POCL_WORK_GROUP_SPECIALIZATION=0 # or it compiles each kernel up to three times
  local -x LSAN_OPTIONS="suppressions='$root/test/leaks.supp':print_suppressions=0:${LSAN_OPTIONS:-}"
  local status=0
  (cd "$1" && ctest --parallel "$jobs" --output-on-failure "${@:2}") || status=$?
  awk -f "$root/scripts/count_cases.awk" "$1/Testing/Temporary/LastTest.log" && return $status
}

# name_pattern NAME... prints a regular expression that matches just those.
name_pattern() {
  local IFS='|'
  echo "^($*)\$"
}

# show_usage ARGUMENT... prints the comment at the top of the running script, and exits.
show_usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
  [[ ${1:-} == -h || ${1:-} == --help ]] && exit 0
  exit 2
}
