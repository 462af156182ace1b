"""Measures the report on traces of 1 and 10 million events. It needs no GPU.

Usage: large_run.py PREFIX [OPENCL_PLATFORM]
"""

import os
import sys

from programs import HERE, build, folder_bytes, measure, workspace
from workers import Variant, Worker

# A command makes two events: its call, and its work.
EVENTS_PER_ROUND = 2 * 4500
REPORTS: list[list[str]] = [[], ["--events"], ["--events", "--format", "csv"]]


def record(program: str, platform: str, events: int) -> str:
    folder = f"{os.getcwd()}/{events}"
    worker = Worker(Variant("", program, {"GPUINSTR_OUTPUT": folder}, [], [platform]))
    worker.connect()
    for _ in range(events // EVENTS_PER_ROUND + 1):
        worker.run_round("enqueue")
    worker.requests.close()
    worker.stop()
    print(f"{events} events: {2 * folder_bytes(folder) / events:.1f} bytes a command")
    return folder


def main(platform: str) -> None:
    wrapped = build(HERE / "enqueues.c")[1]
    runs = [record(wrapped, platform, events) for events in (10**6, 10**7)]
    for options in REPORTS:
        small, large = (measure(["gpuinstr", "report", *options, run]) for run in runs)
        print(
            f"{' '.join(['report', *options]):30}"
            f"{small.wall_seconds:7.2f} s {small.peak_mib:5.0f} MiB"
            f"{large.wall_seconds:7.2f} s {large.peak_mib:5.0f} MiB"
            f"{large.cpu_seconds / small.cpu_seconds:6.1f}x the CPU time"
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main(sys.argv[2] if len(sys.argv) > 2 else "Portable")
