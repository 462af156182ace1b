# shellcheck shell=bash
# What ./dev installs, on Debian and Ubuntu.

is_installed() {
  [ "$(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  [ -n "${lists_are_fresh:-}" ] || as_root apt-get update -qq
  lists_are_fresh=1
}

install_packages() {
  local missing=() package
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt: ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The oldest supported LLVM that is installed, or else that can be.
choose_llvm() {
  local version
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this needs Debian or Ubuntu; docs/building.md has the steps" \
      "for other systems" >&2
    exit 1
  fi
  [ -z "${LLVM_VERSION:-}" ] || return 0
  for version in 19 20 21 22; do
    is_installed "libclang-$version-dev" && LLVM_VERSION=$version && return
  done
  update_package_lists
  for version in 19 20 21 22; do
    apt-cache show "libclang-$version-dev" >/dev/null 2>&1 &&
      LLVM_VERSION=$version && return
  done
  echo "dev: apt has no LLVM 19 to 22; add the repository at apt.llvm.org" >&2
  exit 1
}

llvm_tool() { echo "/usr/lib/llvm-$LLVM_VERSION/bin/${1:-}"; }

install_build_packages() {
  choose_llvm
  # If ccache came only with the tests, every compile command would then change.
  install_packages build-essential cmake ninja-build ccache libcli11-dev \
    zlib1g-dev libzstd-dev "llvm-$LLVM_VERSION-dev" "libclang-$LLVM_VERSION-dev" \
    opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd libprotozero-dev \
    libsqlite3-dev libopen-trace-format2-dev
}

install_test_packages() {
  install_build_packages
  install_packages "llvm-$LLVM_VERSION-tools" "clang-$LLVM_VERSION" python3 \
    libgtest-dev opencl-clhpp-headers libboost-dev libviennacl-dev \
    libopenmpi-dev openmpi-bin meson autoconf file xz-utils python3-venv \
    chromium chromium-driver fonts-dejavu-core otf2-tools sqlite3 \
    libmpich-dev mpich faketime gfortran golang-go sccache python3-wheel
  install_cuda12
  install_conda_gcc
  install_pythons
  install_readers
}

install_fuzz_packages() {
  install_build_packages
  install_packages "clang-$LLVM_VERSION" "libclang-rt-$LLVM_VERSION-dev" python3
}

install_aarch64_packages() {
  install_build_packages
  install_packages "llvm-$LLVM_VERSION-tools" python3 googletest \
    g++-aarch64-linux-gnu qemu-user
}

install_wheel_packages() {
  install_build_packages
  install_packages python3-wheel
}

install_packaging_packages() {
  if ! command -v micromamba >/dev/null || [ "$(uname -m)" != x86_64 ]; then
    echo "dev: this needs x86-64, and micromamba to get glibc 2.28 from" \
      "conda-forge; cpack makes a package for this system alone" >&2
    exit 1
  fi
  install_aarch64_packages
  install_packages patchelf xz-utils python3-wheel
  install_conda_gcc
  install_sysroots
}

install_lint_packages() {
  choose_llvm
  install_packages "clang-format-$LLVM_VERSION" "clang-tidy-$LLVM_VERSION" \
    shellcheck flake8 mypy git eslint node-typescript
}

# A second toolkit, for the tests that compile with CUDA 12 and with Clang.
cuda12_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpuinstr/cuda12

cuda12_folder() { [ ! -x "$cuda12_home/bin/nvcc" ] || echo "$cuda12_home"; }

install_cuda12() {
  [ -z "$(cuda12_folder)" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "No micromamba, so the tests that need CUDA 12 will be skipped."
    return
  fi
  echo "Installing CUDA 12's compiler from conda-forge in $cuda12_home"
  micromamba create -y -q -p "$cuda12_home" -c conda-forge \
    cuda-nvcc-impl=12 cuda-nvcc-tools=12 cuda-nvvm-tools=12 cuda-cudart-dev=12 \
    cuda-cudart-static=12 cuda-cccl=12 libcurand-dev cuda-profiler-api=12 \
    cuda-nvtx-dev=12 cuda-cupti-dev=12 'cuda-version=12'
}

# Conda's compiler, with the glibc that most of conda-forge is built for.
conda_gcc_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpuinstr/conda-gcc

conda_gcc() {
  local compiler=$conda_gcc_home/bin/x86_64-conda-linux-gnu-gcc
  [ ! -x "$compiler" ] || echo "$compiler"
}

install_conda_gcc() {
  [ -z "$(conda_gcc)" ] || return 0
  if ! command -v micromamba >/dev/null || [ "$(uname -m)" != x86_64 ]; then
    echo "No micromamba for x86-64, so conda's compiler will not be tested."
    return
  fi
  echo "Installing GCC from conda-forge in $conda_gcc_home"
  micromamba create -y -q -p "$conda_gcc_home" -c conda-forge \
    gxx_impl_linux-64=14 sysroot_linux-64=2.17
}

# The glibc of RHEL 8 and of manylinux_2_28, and a cross compiler that uses it.
sysroots_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpuinstr/glibc-2.28

# Usage: old_sysroot PROCESSOR
old_sysroot() { echo "$sysroots_home/$1-conda-linux-gnu/sysroot"; }

old_aarch64_gcc=$sysroots_home/bin/aarch64-conda-linux-gnu-gcc

install_sysroots() {
  [ ! -x "$old_aarch64_gcc" ] || return 0
  echo "Installing glibc 2.28 from conda-forge in $sysroots_home"
  micromamba create -y -q -p "$sysroots_home" -c conda-forge \
    sysroot_linux-64=2.28 sysroot_linux-aarch64=2.28 gcc_impl_linux-aarch64=14
}

# Each release of CPython whose frames the runtime reads, and one that it cannot.
pythons_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpuinstr/pythons

pythons_folder() { [ ! -x "$pythons_home/3.14t/bin/python3" ] || echo "$pythons_home"; }

install_pythons() {
  local release
  [ -z "$(pythons_folder)" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "No micromamba, so only this system's Python will be tested."
    return
  fi
  echo "Installing Python 3.10 to 3.14 from conda-forge in $pythons_home"
  for release in 3.10 3.11 3.12 3.13 3.14; do
    micromamba create -y -q -p "$pythons_home/$release" -c conda-forge "python=$release"
  done
  micromamba create -y -q -p "$pythons_home/3.14t" -c conda-forge 'python=3.14=*_cp314t'
}

# Other projects' readers of our exports, the browser's driver, PyOpenCL, and
# the CUDA toolkit's OpenCL loader.
readers_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpuinstr/readers

install_readers() {
  ! cmp -s test/readers.txt "$readers_home/readers.txt" || return 0
  echo "Installing test/readers.txt with pip in $readers_home"
  /usr/bin/python3 -m venv "$readers_home"
  "$readers_home/bin/pip" install -q -r test/readers.txt
  cp test/readers.txt "$readers_home"
}
