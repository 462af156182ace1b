"""Counters beside Nsight Compute's: the same values, and the time they take.

Usage: counters.py PREFIX PROGRAM.cu
"""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

from programs import measure, workspace

METRICS = ["smsp__inst_executed.sum", "dram__bytes_read.sum"]
ROUNDS = 3


def ours(cold: bool) -> list[str]:
    options = ["--metrics", ",".join(METRICS)] + ["--cold-cache"] * cold
    return ["gpuinstr", "run", *options, "--format", "json", "--log-file", "ours"]


def theirs(cold: bool) -> list[str]:
    options = ["--metrics", ",".join(METRICS), "--csv", "--print-units", "base"]
    cache = ["--cache-control", "all" if cold else "none"]
    return ["ncu", *options, *cache, "--log-file", "theirs"]


def values() -> dict[tuple[str, str], tuple[float, float]]:
    """By kernel and metric, from the last two runs."""
    rows = json.loads(Path("ours").read_text())["rows"]
    counted = {r["name"].split("(")[0]: r["counters"] for r in rows if r["profiled"]}
    lines = [line for line in Path("theirs").read_text().split("\n") if line[:1] == '"']
    found = {}
    for row in csv.DictReader(lines):
        kernel, metric = row["Kernel Name"].split("(")[0], row["Metric Name"]
        value = float(row["Metric Value"].replace(",", ""))
        found[kernel, metric] = counted[kernel][metric]["mean"], value
    return found


def compare(cold: bool) -> None:
    seconds: list[list[float]] = []
    results = []
    for _ in range(ROUNDS):
        commands = [*ours(cold), "./wrapped"], [*theirs(cold), "./plain"]
        seconds.append([measure(command).wall_seconds for command in commands])
        results.append(values())
    own, peer = (statistics.median(pair[i] for pair in seconds) for i in (0, 1))
    print("cold cache:" if cold else "cache as it is:", end=" ")
    print(f"gpuinstr {own:.2f} s, ncu {peer:.2f} s, ratio {own / peer:.2f}")
    for key in results[0]:
        own, peer = (statistics.median(of[key][i] for of in results) for i in (0, 1))
        print(f"  {key[0]:24} {key[1]:24} {own:12,.0f} {peer:12,.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    nvcc = ["nvcc", "-arch=native", str(Path(sys.argv[2]).resolve()), "-o"]
    with workspace(sys.argv[1]):
        subprocess.check_call([*nvcc, "plain"])
        subprocess.check_call(["gpuinstr-cc", *nvcc, "wrapped"])
        compare(cold=True)
        compare(cold=False)
