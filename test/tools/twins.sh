#!/usr/bin/env bash
# Usage: twins.sh RULE...
# Prints the advice on each case of ./a.out, and
# fails if its mended twin gets any.
set -euo pipefail
export GPUINSTR_QUIET=1
for rule; do
  GPUINSTR_OUTPUT=$rule ./a.out "$rule" >/dev/null
  GPUINSTR_OUTPUT=$rule.mended ./a.out "$rule" mended >/dev/null
  gpuinstr advise "$rule"
  advice=$(gpuinstr advise "$rule.mended")
  if [[ $advice == *": advice: "* || $advice == *": warning: "* ]]; then
    echo "$rule, mended: $advice" >&2
    exit 1
  fi
done
