"""Measures what gpuinstr costs a running program, beside Nsight Systems.

Usage: run_time.py PREFIX [--nsys PATH] [--platform NAME] [--short FILE.cu]
                   [--copies N] [PART...]

The parts are cuda, light, estimates, opencl and short; by default, all.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path

from programs import HERE, build, build_bare_cupti, measure, workspace
from workers import Variant, print_rounds, take_turns

MODES = ("trace", "profile", "light", "off")
UNDER_RUN = ["gpuinstr", "run", "--log-file", "/dev/null", "--"]
NSYS_OPTIONS = ["profile", "-t", "cuda", "-s", "none", "--cuda-graph-trace=node"]


def in_each_mode(wrapped: str, arguments: list[str]) -> list[Variant]:
    return [Variant(m, wrapped, {"GPUINSTR_MODE": m}, [], arguments) for m in MODES]


def cuda(options: argparse.Namespace) -> None:
    plain, wrapped = build(HERE / "launches.cu")
    variants = [Variant("plain", plain), *in_each_mode(wrapped, [])]
    variants.append(Variant("cupti", plain, build_bare_cupti()))
    variants.append(Variant("nsys", plain, {}, [options.nsys, *NSYS_OPTIONS]))
    rounds = {"empty": 12, "default": 6, "10us": 4, "graph": 3, "copy": 2, "threads": 3}
    print_rounds(take_turns(variants, rounds, options.copies), "nsys")


def light(options: argparse.Namespace) -> None:
    """A difference of one per cent takes more copies and rounds to see."""
    plain, wrapped = build(HERE / "launches.cu")
    variants = [
        Variant("plain", plain),
        Variant("light", wrapped, {"GPUINSTR_MODE": "light"}),
    ]
    rounds = {"empty": 24, "10us": 6}
    print_rounds(take_turns(variants, rounds, 3 * options.copies), "plain")


def opencl(options: argparse.Namespace) -> None:
    plain, wrapped = build(HERE / "enqueues.c")
    variants = [
        Variant("plain", plain, arguments=[options.platform]),
        *in_each_mode(wrapped, [options.platform]),
        Variant("unprobed", plain, {}, UNDER_RUN, [options.platform]),
        Variant("events", plain, arguments=[options.platform, "events"]),
    ]
    rounds = {"enqueue": 8, "probe": 4}
    print_rounds(take_turns(variants, rounds, options.copies), "events")


def totals(program: str, mode: str) -> dict[str, int]:
    command = ["gpuinstr", "run", "--mode", mode, "--format", "json", "--log-file", "-"]
    output = subprocess.check_output(
        [*command, "--by", "path", program], stderr=subprocess.DEVNULL
    )
    # The line in main tells a template's instances apart.
    return {
        f"{row['line']:3} {row['path'][0]['line']} {row['function']}": row["device_ns"]
        for row in json.loads(output)["rows"]
        if row["kind"] in ("kernel", "copy")
    }


def estimates(_options: argparse.Namespace) -> None:
    wrapped = build(HERE / "estimates.cu")[1]
    exact = totals(wrapped, "profile")
    runs = [totals(wrapped, "light") for _ in range(3)]
    print(f"{'line':32}{'exact ms':>10}  error of light mode's total, in each run")
    for line, total in sorted(exact.items()):
        errors = "".join(f"{run[line] / total - 1:+8.1%}" for run in runs)
        print(f"{line:32}{total / 1e6:10.1f}{errors}")


def short(options: argparse.Namespace) -> None:
    plain, wrapped = build(options.short)
    commands = {
        "plain": [plain],
        "gpuinstr run": ["gpuinstr", "run", wrapped],
        "nsys --stats": [options.nsys, *NSYS_OPTIONS, "--stats=true", plain],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(5):
        for name, command in commands.items():
            times[name].append(measure(command).wall_seconds)
    peer = statistics.median(times["nsys --stats"])
    for name, seconds in times.items():
        median = statistics.median(seconds)
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"{name:14}{median:6.2f} s ({spread}){median / peer:6.2f}x")


def main() -> None:
    parts = {part.__name__: part for part in (cuda, light, estimates, opencl, short)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--nsys", default="nsys")
    parser.add_argument("--platform", default="NVIDIA")
    parser.add_argument("--copies", type=int, default=4)
    parser.add_argument("--short", type=Path, default=HERE / "../examples/heat.cu")
    options = parser.parse_intermixed_args()
    options.short = options.short.resolve()
    with workspace(options.prefix):
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
