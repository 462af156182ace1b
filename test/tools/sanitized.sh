#!/usr/bin/env bash
# Usage: sanitized.sh COMPILER SANITIZER...
# Builds Inputs/sanitized.c with each sanitizer and each kind of runtime. Fails
# if any mode prints a report, or does not record.
set -euo pipefail
inputs=$(dirname "$0")/../Inputs
compiler=$1
shift
export GPUINSTR_QUIET=1 TSAN_OPTIONS=atexit_sleep_ms=0
run() {
  # Older sanitizers cannot start where addresses are very random.
  setarch -R true 2>/dev/null && set -- setarch -R "$@"
  rm -rf gpuinstr.out
  "$@" 2>&1 | diff - <(echo "done")
  [ "$GPUINSTR_MODE" = off ] || gpuinstr report | grep -c clFinish
}
for sanitizer; do
  gpuinstr-cc "$compiler" "-fsanitize=$sanitizer" -I"$inputs" -c "$inputs/sanitized.c"
  for link in "" --static-runtime; do
    gpuinstr-cc $link "$compiler" "-fsanitize=$sanitizer" sanitized.o -lOpenCL -pthread
    for mode in trace profile light off; do
      echo "$sanitizer $link $mode"
      GPUINSTR_MODE=$mode run ./a.out no-driver
    done
    # PoCL leaks, and has no instrumentation for MemorySanitizer.
    [[ $sanitizer == memory || $sanitizer == leak ]] ||
      GPUINSTR_MODE=trace ASAN_OPTIONS=detect_leaks=0 run ./a.out
  done
done
