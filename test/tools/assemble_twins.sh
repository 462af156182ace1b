#!/usr/bin/env bash
# Usage: assemble_twins.sh NVCC SOURCE KERNELS
# For the oldest and the newest architecture that NVCC knows, each of the source's
# KERNELS must get a twin, in the machine code and in the embedded PTX.
set -euo pipefail
nvcc=$1

for architecture in $("$nvcc" --list-gpu-code | sort -V | sed -n '1p;$p'); do
  for code in "$architecture" "${architecture/sm/compute}"; do
    gpuinstr-cc --strict --kernel-probes "$nvcc" -c "$2" -o twins.o -Xfatbin -compress=false \
      -Wno-deprecated-gpu-targets -gencode "arch=${architecture/sm/compute},code=$code"
    found=$(grep -aoE '[A-Za-z0-9_]+__gpuinstr_twin_[0-9]+' twins.o |
      sed 's/__gpuinstr.*//' | sort -u | wc -l)
    echo "$code: $found twins"
    [ "$found" = "$3" ]
  done
done
