"""What `gpuinstr advise` expects each change to save, and what it does save.

Usage: savings.py PREFIX [CASE...]

The cases and their mended twins are the GPU tests'. The saving is measured on the
plain build, so none of it is the profiler's own cost.
"""

import json
import os
import statistics
import subprocess
import sys

from programs import HERE, build, workspace

TESTS = HERE.parent / "test"
ROUNDS = 3
HOST = """allocation-in-loop sync-in-loop needless-sync idle-gap pageable-copy
small-copies default-stream managed-thrashing tiny-kernels"""
KERNELS = "small-grid low-occupancy spills divergence below-peak"


def estimate_ms(wrapped: str, case: str, metrics: str) -> float:
    variables = {"OUTPUT": case, "METRICS": metrics, "QUIET": "1"}
    settings = {f"GPUINSTR_{name}": value for name, value in variables.items()}
    subprocess.check_output([wrapped, case], env={**os.environ, **settings})
    advice = subprocess.check_output(["gpuinstr", "advise", "--format", "json", case])
    rule = "no-overlap" if case == "default-stream" else case
    findings = json.loads(advice)["findings"]
    return float(sum(f["saving_ns"] for f in findings if f["rule"] == rule)) / 1e6


def saving_ms(plain: str, case: str) -> float:
    def took(*words: str) -> int:
        return int(subprocess.check_output([plain, case, *words]))

    return statistics.median(took() - took("mended") for _ in range(ROUNDS)) / 1e6


def main(chosen: list[str]) -> None:
    print(f"{'case':20} {'estimate':>10} {'measured':>10} {'ratio':>6}")
    for name, cases, metrics in ("host", HOST, ""), ("kernels", KERNELS, "advice"):
        source = TESTS / "gpu" / f"advice_{name}.cu"
        plain, wrapped = build(source, f"-I{TESTS}/Inputs")
        for case in cases.split():
            if not chosen or case in chosen:
                hoped = estimate_ms(wrapped, case, metrics)
                saved = saving_ms(plain, case)
                print(f"{case:20} {hoped:7.2f} ms {saved:7.2f} ms {hoped / saved:6.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main(sys.argv[2:])
