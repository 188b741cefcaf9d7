# shellcheck shell=bash
# Finds the NVIDIA GPU and a toolkit for it. Needs install.sh.

has_nvidia_gpu() {
  # Older Jetsons have no nvidia-smi.
  [[ -e /etc/nv_tegra_release ]] || nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null
}

# Looks where cuda_core/backend/cuda/Cuda.cmake does.
find_nvcc() {
  PATH=${CUDA_HOME:+$CUDA_HOME/bin:}${CUDA_PATH:+$CUDA_PATH/bin:}$PATH:/usr/local/cuda/bin \
    command -v nvcc
}

# Prints why the distribution's toolkit should not be installed, or nothing if it can be.
objection_to_toolkit() {
  local plan version driver
  if ! plan=$(LC_ALL=C apt-get -s --no-install-recommends install nvidia-cuda-toolkit 2>&1); then
    echo "apt cannot install it (it is in Debian's non-free and Ubuntu's multiverse)"
    return
  fi
  version=$(sed -nE 's/^Inst nvidia-cuda-toolkit [^(]*\(([0-9]+\.[0-9]+).*/\1/p' <<<"$plan")
  driver=$(nvidia-smi 2>/dev/null | sed -nE 's/.*CUDA Version: ([0-9]+).*/\1/p')
  # A driver library that differs from the kernel module stops every CUDA program on the machine.
  if grep -E '^(Remv |Inst (libcuda1|libnvidia-|nvidia-(driver|kernel|tesla|open)))' <<<"$plan" |
    grep -vE '^Inst [^ ]+-dev ' >/dev/null; then
    echo "it would change the NVIDIA driver or remove packages"
  elif ! dpkg --compare-versions "${version:-0}" ge 11.4; then
    echo "it is older than CUDA 11.4"
  elif ((${version%.*} > ${driver:-0})); then
    echo "it is CUDA $version, which this driver does not run"
  fi
}

# Gets nvcc for a machine that has an NVIDIA GPU. Failing to is no error: the build goes on.
install_cuda_toolkit() {
  if ! has_nvidia_gpu || find_nvcc >/dev/null; then
    return
  fi
  local objection="installing is off"
  if may_install; then
    say "There is an NVIDIA GPU but no nvcc; looking for the distribution's CUDA toolkit."
    update_package_lists
    objection=$(objection_to_toolkit)
  fi
  if [[ ! $objection ]]; then
    install_packages nvidia-cuda-toolkit && return
    objection="apt-get failed"
  fi
  say "Going on without CUDA: nvidia-cuda-toolkit was not installed, as $objection."
  say "To use CUDA, install toolkit 11.4 or later from https://developer.nvidia.com/cuda-downloads"
  say "(on a Jetson: sudo apt install nvidia-jetpack), and run this again."
}
