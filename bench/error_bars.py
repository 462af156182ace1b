"""Counts how often light mode's error bars hold the true time of the same run.

It uses OpenCL, and needs no GPU.

Usage: error_bars.py PREFIX
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from programs import HERE, build, workspace

KINDS = "constant", "evenly spread", "1 in 20 is long"
BUDGETS = "0.1%", "1%"
RUNS = 50


class Estimate(NamedTuple):
    """Both figures are fractions of the true time."""

    error: float
    bar: float


def estimates(program: str, budget: str, seed: int) -> Iterator[Estimate]:
    light = ["--mode=light", f"--light-budget={budget}"]
    report = ["--format=json", "--log-file=report"]
    truths = subprocess.check_output(
        ["gpuinstr", "run", *light, *report, "--", program, str(seed)],
        stderr=subprocess.DEVNULL,
    )
    rows = json.loads(Path("report").read_text())["rows"]
    by_line = {row["line"]: row for row in rows if row["kind"] == "kernel"}
    for line, true_ns in zip(sorted(by_line), map(int, truths.split()), strict=True):
        row = by_line[line]
        yield Estimate(row["device_ns"] / true_ns - 1, row["device_error_ns"] / true_ns)


def main() -> None:
    wrapped = build(HERE / "error_bars.c", f"-I{HERE.parent}/test/Inputs")[1]
    for budget in BUDGETS:
        runs = [list(estimates(wrapped, budget, seed)) for seed in range(RUNS)]
        for kind, found in zip(KINDS, zip(*runs)):
            held = sum(abs(error) <= bar for error, bar in found)
            usual = statistics.median(bar for _, bar in found)
            print(f"{budget:>5} {kind:16} held {held} of {RUNS}; median {usual:.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main()
