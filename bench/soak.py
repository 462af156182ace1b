"""A long CUDA run: are the counts exact, is memory flat, how large is the trace?

Usage: soak.py PREFIX [LAUNCHES]
"""

import json
import os
import subprocess
import sys

from programs import HERE, build, build_bare_cupti, folder_bytes, measure, workspace


def run(title: str, program: str, launches: int, variables: dict[str, str]) -> None:
    settings = {**os.environ, "GPUINSTR_QUIET": "1", **variables}
    output = subprocess.check_output([program, str(launches)], env=settings, text=True)
    ran, host, device = zip(*(line.split() for line in output.splitlines()))
    print(f"{title}: the GPU counted {ran[-1]} launches")
    print("  host MiB after each tenth:  ", *host)
    print("  device MiB after each tenth:", *device, flush=True)


def main(launches: int) -> None:
    plain, wrapped = build(HERE / "soak.cu")
    run("CUPTI alone", plain, launches // 10, build_bare_cupti())
    run("trace", wrapped, launches, {"GPUINSTR_OUTPUT": "trace"})
    command = ["gpuinstr", "report", "--format", "json", "trace"]
    cost = measure(command)
    report = json.loads(subprocess.check_output(command))
    kernels = [row for row in report["rows"] if row["kind"] == "kernel"]
    calls, timed = (sum(row[field] for row in kernels) for field in ("calls", "timed"))
    print(f"  counted {calls}, timed {timed}, lost {report['lost']}", end=", ")
    print(f"events lost {report['lost_events']}", *report["notes"], sep="\n  ")
    print(f"  {folder_bytes('trace') / launches:.1f} bytes a launch; ", end="")
    print(f"the report took {cost.wall_seconds:.2f} s and {cost.peak_mib:.0f} MiB")
    if not calls == timed == launches or report["lost"]:
        sys.exit("the counts are wrong")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main(int(sys.argv[2]) if len(sys.argv) > 2 else 30_000_000)
