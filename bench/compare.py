"""Measures what gpuinstr adds to any command, beside Nsight Systems.

Usage: compare.py PREFIX [--rounds N] [--wrapped PROGRAM] [--variants LIST]
                  [--figure REGEX [--skip N]] [--nsys PATH] -- COMMAND...

Each round runs the command once in each way, in a random order. A run's time is
its wall time; or, with --figure, the mean of the numbers that the pattern's group
finds in its output, without the first N. --wrapped names a build of the command's
program with probes. The variant cupti is the floor: a client of CUPTI that throws
its records away.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from intervals import print_pairs
from programs import NSYS_OPTIONS, build_bare_cupti

OPTIONS: dict[str, list[str]] = {
    "trace": [],
    "nolines": ["--no-python-lines"],
    "profile": ["--mode", "profile"],
    "light": ["--mode", "light"],
    "waiting": ["--wait"],
}


def command_for(variant: str, options: argparse.Namespace, folder: str) -> list[str]:
    program, arguments = options.command[0], options.command[1:]
    if variant == "plain":
        return [program, *arguments]
    if variant == "cupti":
        return ["env", *options.bare, program, *arguments]
    if variant == "nsys":
        output = ["-o", f"{folder}/nsys"]
        return [options.nsys, *NSYS_OPTIONS, *output, program, *arguments]
    run = ["gpuinstr", "run", "-o", folder, "--log-file", os.devnull]
    return [*run, *OPTIONS[variant], "--", options.wrapped or program, *arguments]


def time_of(variant: str, options: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        output = subprocess.check_output(
            command_for(variant, options, folder), stderr=subprocess.STDOUT, text=True
        )
        seconds = time.perf_counter() - start
    if not options.figure:
        return seconds
    figures = re.findall(options.figure, output)[options.skip :]
    if not figures:
        raise SystemExit(f"{output}\n--figure found nothing in that output")
    return statistics.mean(map(float, figures))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("prefix")
    parser.add_argument("command", nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--wrapped")
    parser.add_argument("--variants", default="trace,light,waiting,nsys")
    parser.add_argument("--figure")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--nsys", default="nsys")
    options = parser.parse_args()
    names = ["plain", *options.variants.split(",")]
    if unknown := set(names) - {"plain", "nsys", "cupti", *OPTIONS}:
        parser.error(f"{unknown.pop()} is not one of nsys, cupti, {', '.join(OPTIONS)}")
    os.environ["PATH"] = f"{Path(options.prefix).resolve()}/bin:{os.environ['PATH']}"
    times: dict[str, list[float]] = {name: [] for name in names}
    order = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        bare = build_bare_cupti(Path(folder)) if "cupti" in names else {}
        options.bare = [f"{name}={value}" for name, value in bare.items()]
        for _ in range(options.rounds):
            for name in order.sample(names, len(names)):
                times[name].append(time_of(name, options))
    print_pairs("the figure" if options.figure else "seconds", times, "nsys")


if __name__ == "__main__":
    main()
