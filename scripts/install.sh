# shellcheck shell=bash
# Installs what a Debian or Ubuntu machine lacks. GPCL_INSTALL=0 leaves the machine alone.

# shellcheck disable=SC2034 # the lists are for the scripts that source this file
{
  core_packages=(build-essential cmake ninja-build opencl-headers ocl-icd-libopencl1)
  pcl_packages=(libpcl-dev)
  test_packages=(libgtest-dev pkg-config)
  lint_packages=(clang-format clang-tidy libclang-dev llvm-dev shellcheck python3-venv
    libdraco-dev libzstd-dev libnanoflann-dev) # the last line is for the benchmarks' rivals
  # PoCL runs OpenCL on the CPU, so the GPU kernels are tested where there is no GPU.
  opencl_packages=(pocl-opencl-icd)
}

say() { echo "$*" >&2; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" >/dev/null
}

# One unreachable third-party source fails an update that has fetched all that is needed.
update_package_lists() {
  [[ ${lists_are_fresh:-} ]] || apt_get update || say "Some package lists could not be updated."
  lists_are_fresh=1
}

may_install() {
  [[ ${GPCL_INSTALL:-1} != 0 ]] && command -v apt-get >/dev/null
}

# install_packages NAME...
install_packages() {
  if ! may_install; then
    say "Installing nothing. This needs what Debian calls: $*"
    return
  fi
  local name missing=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "There is no sudo. As root, run: apt-get update && apt-get install ${missing[*]}"
    return 1
  fi
  say "Installing with apt-get: ${missing[*]}"
  update_package_lists
  apt_get install -y --no-install-recommends --no-remove "${missing[@]}" || {
    say "apt-get failed. On Ubuntu these come from 'universe': sudo add-apt-repository universe"
    return 1
  }
}

# Makes build-venv/, with the Python tools, and brings it up to date when their list changes.
venv=${root:?}/build-venv
make_venv() {
  local list=$root/scripts/requirements.txt
  cmp -s "$list" "$venv/requirements.txt" && return
  say "Installing scripts/requirements.txt into $venv"
  python3 -m venv "$venv" &&
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$list" &&
    cp "$list" "$venv"
}

# install_conda_packages FOLDER PACKAGE... makes an environment from conda-forge, once.
install_conda_packages() {
  [[ ! -e $1/complete ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "This needs micromamba, to install from conda-forge: ${*:2}"
    return 1
  fi
  say "Installing from conda-forge into $1: ${*:2}"
  quietly micromamba create --yes --prefix "$1" --channel conda-forge "${@:2}" && touch "$1/complete"
}
