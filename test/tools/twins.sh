#!/usr/bin/env bash
# Usage: twins.sh [--own] CASE...
# Prints the advice on each case of ./a.out, and fails if its mended twin gets
# any; with --own, any of the rule that the case is named after. A case that has
# a recording already is not run again.
set -euo pipefail
export GPUINSTR_QUIET=1
own=
if [ "$1" = --own ]; then
  own=1
  shift
fi
for name; do
  [ -d "$name" ] || GPUINSTR_OUTPUT=$name ./a.out "$name" >/dev/null
  [ -d "$name.mended" ] || GPUINSTR_OUTPUT=$name.mended ./a.out "$name" mended >/dev/null
  gpuinstr advise "$name"
  advice=$(gpuinstr advise "$name.mended")
  if [[ $own && $advice == *"[$name]"* || ! $own && $advice != "No advice."* ]]; then
    echo "$name, mended: $advice" >&2
    exit 1
  fi
done
