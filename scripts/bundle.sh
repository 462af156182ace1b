#!/usr/bin/env bash
# Usage: bundle.sh BUILD LLVM_TOOLS
# Packs the installed tree, the tests, and the LLVM tools that run them.
set -euo pipefail
build=$1
tools=$2
stage=$build/gpuinstr-bundle

rm -rf "$stage"
cmake --install "$build" --prefix "$stage/gpuinstr" --strip >/dev/null
mkdir -p "$stage/tools/lib"
# With every other folder that the bundled tests name.
{
  printf '%s\n' test examples bench
  grep -rhoP '%root/\K[a-z]+' test/cuda test/gpu test/opencl
} | sort -u | xargs cp -r -t "$stage"
cp scripts/run-bundle.sh "$stage/run-tests"
cp -r "$tools/../build/utils/lit/"{lit,lit.py} "$stage/tools"
for tool in FileCheck not count split-file; do
  cp "$tools/$tool" "$stage/tools"
  # A GPU host has the C and C++ libraries, but may lack the rest.
  ldd "$tools/$tool" | awk '$1 ~ /^lib(z3|LLVM|edit|tinfo|xml2)/ { print $3 }' |
    xargs -r cp -L -t "$stage/tools/lib"
done
XZ_OPT='-1 -T0' tar -C "$build" --exclude __pycache__ -cJf "$stage.tar.xz" \
  gpuinstr-bundle
echo "On the GPU host: tar xf $(basename "$stage").tar.xz &&" \
  "gpuinstr-bundle/run-tests"
echo "$stage.tar.xz"
