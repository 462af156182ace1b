#!/usr/bin/env bash
# Usage: same.sh COMMAND... ::: COMMAND...
# Fails unless both print the same on both streams and end with the same status.
# Prints the second one's output and status.
set -u
first=()
while [ "$1" != ::: ]; do
  first+=("$1")
  shift
done
shift
export GPUINSTR_QUIET=1
"${first[@]}" >first.out 2>first.err
echo "status $?" >>first.out
"$@" >second.out 2>second.err
echo "status $?" >>second.out
diff first.out second.out >&2 && diff first.err second.err >&2 &&
  cat second.err second.out
