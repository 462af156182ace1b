"""Measures what gpuinstr costs a running program, beside Nsight Systems.

Usage: run_time.py PREFIX [--nsys PATH] [--platform NAME] [--short FILE.cu]
                   [--copies N] [PART...]

The parts are cuda, library, python, light, estimates, opencl and short.
By default, all of them run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from programs import HERE, NSYS_OPTIONS, build, build_bare_cupti, measure, workspace
from workers import Rounds, Variant, print_rounds, take_turns

MODES = ("trace", "profile", "light", "off")
WITHOUT_CUPTI = {"GPUINSTR_LIGHT_TIMER": "events"}
IDLE = {"BARE_CUPTI_IDLE": "1"}
UNDER_RUN = ["gpuinstr", "run", "--log-file", "/dev/null", "--"]


def in_each_mode(wrapped: str, arguments: list[str]) -> list[Variant]:
    return [Variant(m, wrapped, {"GPUINSTR_MODE": m}, [], arguments) for m in MODES]


def compare(
    variants: list[Variant], rounds: dict[str, int], peer: str, copies: int
) -> Rounds:
    # Light mode earns its budget by the clock, and here it runs only in its own turns.
    os.environ["GPUINSTR_LIGHT_BUDGET"] = f"{max(1 / len(variants) / copies, 0.01):.4f}"
    times = take_turns(variants, rounds, copies)
    del os.environ["GPUINSTR_LIGHT_BUDGET"]
    print_rounds(times, peer, copies)
    return times


def beside_nsys(source: str, options: argparse.Namespace, *flags: str) -> list[Variant]:
    plain, wrapped = build(HERE / source, *flags)
    return [
        Variant("plain", plain),
        Variant("trace", wrapped),
        Variant("light", wrapped, {"GPUINSTR_MODE": "light"}),
        Variant("waiting", wrapped, {"GPUINSTR_WAIT": "1"}),
        Variant("nsys", plain, {}, [options.nsys, *NSYS_OPTIONS]),
    ]


def cuda(options: argparse.Namespace) -> None:
    variants = beside_nsys("launches.cu", options)
    by_events = {"GPUINSTR_MODE": "light", **WITHOUT_CUPTI}
    variants.append(Variant("events", variants[1].program, by_events))
    bare = build_bare_cupti()
    variants.append(Variant("cupti", variants[0].program, bare))
    variants.append(Variant("idle", variants[0].program, {**bare, **IDLE}))
    rounds = {"empty": 10, "10us": 2, "copy": 2, "threads": 3, "graph": 10, "steps": 10}
    compare(variants, rounds, "nsys", options.copies)


def library(options: argparse.Namespace) -> None:
    variants = beside_nsys("library.cu", options, "-lcublas")
    compare(variants, {"library": 4}, "nsys", options.copies)


def python(options: argparse.Namespace) -> None:
    def under(name: str, *launcher: str) -> Variant:
        arguments = ["profile"] if name == "torch" else []
        model = str(HERE / "model.py")
        return Variant(name, model, {}, [*launcher, sys.executable], arguments)

    *run, end = UNDER_RUN
    variants = [
        under("plain"),
        under("trace", *run, end),
        under("nolines", *run, "--no-python-lines", end),
        under("light", *run, "--mode", "light", end),
        under("waiting", *run, "--wait", end),
        under("nsys", options.nsys, *NSYS_OPTIONS),
        under("torch"),
        under("idle")._replace(environment={**build_bare_cupti(), **IDLE}),
    ]
    times = compare(variants, {"step": 8}, "nsys", options.copies)["step"]
    against_torch = {name: times[name] for name in ("plain", "trace", "torch")}
    print_rounds({"step": against_torch}, "torch", options.copies)


def light(options: argparse.Namespace) -> None:
    """Without CUPTI. A difference of 1% takes more copies and rounds to see."""
    plain, wrapped = build(HERE / "launches.cu")
    variants = [
        Variant("plain", plain),
        Variant("light", wrapped, {"GPUINSTR_MODE": "light", **WITHOUT_CUPTI}),
    ]
    rounds = {"empty": 24, "10us": 6}
    copies = 3 * options.copies
    print_rounds(take_turns(variants, rounds, copies), "", copies)


def opencl(options: argparse.Namespace) -> None:
    plain, wrapped = build(HERE / "enqueues.c")
    variants = [
        Variant("plain", plain, arguments=[options.platform]),
        *in_each_mode(wrapped, [options.platform]),
        Variant("unprobed", plain, {}, UNDER_RUN, [options.platform]),
        Variant("events", plain, arguments=[options.platform, "events"]),
    ]
    rounds = {"enqueue": 8, "probe": 4}
    print_rounds(take_turns(variants, rounds, options.copies), "events", options.copies)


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
    every = (cuda, library, python, light, estimates, opencl, short)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--nsys", default="nsys")
    parser.add_argument("--platform", default="NVIDIA")
    parser.add_argument("--copies", type=int, default=5)
    parser.add_argument("--short", type=Path, default=HERE / "../examples/heat.cu")
    options = parser.parse_intermixed_args()
    options.short = options.short.resolve()
    with workspace(options.prefix):
        for name in options.parts:
            parts[name](options)


if __name__ == "__main__":
    main()
