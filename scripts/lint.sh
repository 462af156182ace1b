#!/usr/bin/env bash
# Usage: lint.sh BUILD LLVM_TOOLS [CUDA12]
set -euo pipefail
build=$1
tools=$2
cuda12=${3:-}

files() { git ls-files -z --cached --others --exclude-standard "$@"; }
tidy() {
  xargs -0 -r -P "$(nproc)" -I{} /usr/bin/python3 scripts/tidy.py \
    "$tools/clang-tidy" {} "$@" || status=1
}
status=0
shopt -s lastpipe

echo "clang-format"
files '*.c' '*.cpp' '*.cu' '*.h' '*.js' '*.ts' |
  xargs -0 "$tools/clang-format" --dry-run -Werror

echo "shellcheck, flake8, mypy"
files '*.sh' dev .ci/run | xargs -0 shellcheck
files '*.py' | xargs -0 /usr/bin/python3 -m flake8
files '*.py' ':!test' | xargs -0 -r /usr/bin/python3 -m mypy --strict \
  --cache-dir "$build/mypy"

echo "eslint, tsc"
# Debian's modules, which another build of Node.js does not look for.
NODE_PATH=/usr/share/nodejs /usr/bin/eslint -f unix analyzer/output/html/page
/usr/bin/tsc -p analyzer/output/html/page

# -w: the build has already applied the compiler's warnings.
echo "clang-tidy: what CMake builds"
sed -nE 's/^ *"file": "(.*)",?$/\1/p' "$build/compile_commands.json" | sort -u |
  tr '\n' '\0' | tidy -p "$build" --extra-arg=-w

echo "clang-tidy: examples, and the programs that tests build"
programs=(-Itest/Inputs -Iinclude -Iinclude/gpuinstr -Iinclude/contract -DOMPI_SKIP_MPICXX)
for folder in $(mpicc.openmpi --showme:incdirs); do
  programs+=(-isystem "$folder")
done
files 'bench/*.c' 'examples/*.c' 'test/*.c' | tidy -- "${programs[@]}"
files 'test/*.cpp' ':!test/unit' ':!test/fuzz' ':!test/cuda' runtime/cuda/NoTracer.cpp |
  tidy -- -std=c++20 -Iruntime "${programs[@]}"
if [ -z "$cuda12" ]; then
  echo "No CUDA 12, which Clang needs to parse them: CUDA tests are left out."
  exit $status
fi
# launches.cu is left out: it tests forms that nvcc accepts and Clang does not.
nccl=$(dirname "$(command -v nvcc || echo /usr/bin/nvcc)")/../include
without_nccl=()
if [ ! -e "$nccl/nccl.h" ]; then
  echo "No nccl.h: its test is left out."
  without_nccl=(':!test/gpu/nccl.cu')
fi
toolkit=$(echo "$cuda12"/targets/*)
files '*.cu' 'test/cuda/*.cpp' ':!test/cuda/launches.cu' "${without_nccl[@]}" |
  tidy -- -x cuda --cuda-host-only \
  -nocudalib -std=c++17 "--cuda-path=$toolkit" -Wno-unknown-cuda-version \
  -isystem "$toolkit/include" -idirafter "$nccl" "${programs[@]}"
exit $status
