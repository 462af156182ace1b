#!/usr/bin/env bash
# Usage: fake_work.sh [GPUINSTR_CC_OPTION...] -- COMPILER [OPTION...]
# Builds Inputs/fake_work.c as ./a.out, with the fake OpenCL that it needs.
set -euo pipefail
inputs=$(dirname "$0")/../Inputs
options=()
while [ "$1" != -- ]; do
  options+=("$1")
  shift
done
shift
# Not every compiler looks where the OpenCL headers are.
ln -sfn /usr/include/CL CL
rm -rf gpuinstr.out
"$@" -I. -shared -fPIC "$inputs/fake_opencl.c" -Wl,-soname,libOpenCL.so.1 -o libOpenCL.so.1
"$@" -g -O2 -fomit-frame-pointer "-I$inputs/../../include" -c "$inputs/unwound.c"
gpuinstr-cc --strict "${options[@]}" "$@" -I. -O2 -pthread "$inputs/fake_work.c" \
  unwound.o libOpenCL.so.1 "-Wl,-rpath,$PWD"
