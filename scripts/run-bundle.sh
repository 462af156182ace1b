#!/usr/bin/env bash
# Runs the tests that need a GPU: CUDA's, then OpenCL's on each platform.
# Arguments go to lit.
set -euo pipefail
cd "$(dirname "$0")"
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD/tools/lib

run_lit() {
  python3 tools/lit.py -sv --no-progress-bar -Dprefix=gpuinstr \
    -Dllvm_tools=tools -Dscratch=scratch "$@"
}

report=$(gpuinstr/bin/gpuinstr doctor) || true
echo "$report"
if [[ $report != *"CUDA programs can be"* ]]; then
  echo "run-tests: CUDA does not work here, so its tests cannot run" >&2
  exit 1
fi
status=0
# These need the GPU to themselves: one process at a time can have its counters,
# advice and estimates rest on times, and the driver can hang when several processes fault.
alone='advice|blame|bursts|counters|roofline|transpose'
run_lit "$@" --filter-out "$alone" test/gpu test/cuda || status=1
run_lit "$@" --filter "$alone" -j1 test/gpu || status=1
while read -r platform; do
  echo "OpenCL on $platform"
  run_lit "$@" "-Dopencl=$platform" test/opencl </dev/null || status=1
done < <(sed -nE 's/^ok +OpenCL [0-9]+\.0 +([A-Za-z]+).*/\1/p' <<<"$report")
exit $status
