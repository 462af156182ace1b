"""Measures what an MPI probe costs, and the merging and reporting of large jobs.

Usage: jobs.py PREFIX [MPI_SUFFIX]
"""

import os
import subprocess
import sys
from pathlib import Path

from programs import HERE, Cost, folder_bytes, measure, workspace

EVENTS = 10_000


def probe_cost(suffix: str) -> None:
    source = str(HERE / "mpi_calls.c")
    compiler = ["gpuinstr-cc", "--strict", f"mpicc{suffix}"]
    subprocess.check_call([*compiler, "-O2", "-w", source])
    for mode in "trace", "profile":
        print(f"for each probed call, in {mode} mode:", flush=True)
        settings = {"GPUINSTR_MODE": mode, "GPUINSTR_QUIET": "1"}
        subprocess.check_call(["./a.out"], env=os.environ | settings)


def record_job(ranks: int) -> str:
    folder = f"job{ranks}"
    settings = {"GPUINSTR_OUTPUT": folder, "GPUINSTR_QUIET": "1"}
    settings |= {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": str(ranks)}
    for rank in range(ranks):
        settings["SLURM_PROCID"] = str(rank)
        command = ["./one_rank", str(rank), str(ranks), str(EVENTS)]
        subprocess.check_call(command, env=os.environ | settings)
    return folder


def large_jobs() -> None:
    source = [f"-I{HERE}/../include/contract", str(HERE / "one_rank.c")]
    subprocess.check_call(["gpuinstr-cc", "gcc", "-O2", *source, "-o", "one_rank"])
    first: dict[str, Cost] = {}
    for ranks in 128, 256, 512, 1024:
        folder = record_job(ranks)
        for name, words in {
            "merge": ["merge", "-o", "merged", folder],
            "report": ["report", "merged"],
            "merge --no-events": ["merge", "--no-events", "-o", "totals", folder],
            "advise": ["advise", "merged"],
        }.items():
            cost = measure(["gpuinstr", *words])
            ratio = cost.wall_seconds / first.setdefault(name, cost).wall_seconds
            figures = f"{cost.wall_seconds:6.2f} s{cost.peak_mib:6.0f} MiB"
            print(f"{ranks:5} ranks  {name:18}{figures}{ratio:6.1f}x of 128 ranks")
        merged, totals = (Path(name).stat().st_size for name in ("merged", "totals"))
        sizes = [size // ranks for size in (folder_bytes(folder), merged, totals)]
        print("  bytes a rank: {:,} recorded, {:,} merged, {:,} totals".format(*sizes))


def main(prefix: str, suffix: str = "") -> None:
    with workspace(prefix):
        probe_cost(suffix)
        large_jobs()


if __name__ == "__main__":
    main(*sys.argv[1:])
