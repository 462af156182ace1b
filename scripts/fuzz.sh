#!/usr/bin/env bash
# Usage: fuzz.sh FUZZ_BUILD [SECONDS [FUZZER...]]
# With no time given, each fuzzer makes the same short run from its seeds.
set -euo pipefail
build=$1
fuzzers=("${@:3}")
[ ${#fuzzers[@]} -gt 0 ] || fuzzers=(options ptx reader selection)
length=(-seed=1 -runs=4000)
[ -z "${2:-}" ] || length=("-max_total_time=$2")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 test/fuzz/seeds.py "$work"
mkdir "$work/empty"
cd "$work/empty"
# LLVM's own libraries are not instrumented, and share containers with our code.
export ASAN_OPTIONS=detect_container_overflow=0:allow_user_poisoning=0
for name in "${fuzzers[@]}"; do
  if ! "$build/bin/fuzz_$name" "${length[@]}" -timeout=10 -malloc_limit_mb=256 \
    "-artifact_prefix=$build/$name-" "$work/$name" 2>"$work/log"; then
    tail -n 60 "$work/log"
    exit 1
  fi
  echo "fuzz $name: $(tail -n 1 "$work/log")"
done
