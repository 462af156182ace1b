"""Runs programs built on worker.h in turns, and sums up their rounds."""

import os
import random
import statistics
import subprocess
import tempfile
from typing import NamedTuple


class Variant(NamedTuple):
    """One way to run a program: `launcher program PIPE PIPE arguments`."""

    name: str
    program: str
    environment: dict[str, str] = {}
    launcher: list[str] = []
    arguments: list[str] = []


class Worker:
    def __init__(self, variant: Variant) -> None:
        self.name = variant.name
        self.folder = tempfile.TemporaryDirectory()
        self.pipes = [f"{self.folder.name}/{name}" for name in ("in", "out")]
        for pipe in self.pipes:
            os.mkfifo(pipe)
        self.process = subprocess.Popen(
            [*variant.launcher, variant.program, *self.pipes, *variant.arguments],
            env={**os.environ, "GPUINSTR_QUIET": "1", **variant.environment},
            cwd=self.folder.name,
            stdout=subprocess.DEVNULL,
        )

    def connect(self) -> None:
        self.requests = open(self.pipes[0], "w", encoding="ascii")
        self.answers = open(self.pipes[1], encoding="ascii")

    def run_round(self, case: str) -> float:
        print(case, file=self.requests, flush=True)
        return float(self.answers.readline())

    def stop(self) -> None:
        self.process.wait()
        self.answers.close()
        self.folder.cleanup()


Rounds = dict[str, dict[str, list[float]]]


def take_turns(variants: list[Variant], rounds: dict[str, int], copies: int) -> Rounds:
    """Nanoseconds per operation, by case and variant.

    A process keeps its own pace for life, so each variant has several copies.
    """
    workers = [Worker(variant) for variant in variants for _ in range(copies)]
    for worker in workers:
        worker.connect()
    times: Rounds = {case: {v.name: [] for v in variants} for case in rounds}
    order = random.Random(1)
    for case, count in rounds.items():
        for worker in workers:
            worker.run_round(case)
        for turn in range(count * copies):
            one_of_each = workers[turn % copies :: copies]
            order.shuffle(one_of_each)
            for worker in one_of_each:
                times[case][worker.name].append(worker.run_round(case))
    for worker in workers:
        worker.requests.close()
    for worker in workers:
        worker.stop()
    return times


def print_rounds(times: Rounds, peer: str) -> None:
    """The first variant is the plain program.

    The machine's pace drifts, so what a variant adds is taken turn by turn.
    """
    print(
        f"{'case':9}{'':9}{'median ns':>10}{'added':>9}{'quartiles':>18}"
        f"{'slowdown':>10}  against {peer}: added, whole"
    )
    for case, variants in times.items():
        plain = next(iter(variants.values()))
        base = statistics.median(plain)
        added = {
            name: statistics.quantiles(own - other for own, other in zip(ns, plain))
            for name, ns in variants.items()
        }
        theirs = added[peer][1]
        for name, (low, median, high) in added.items():
            line = f"{case:9}{name:9}{statistics.median(variants[name]):10.1f}"
            line += f"{median:9.1f}{low:9.1f}{high:9.1f}{median / base:10.2%}"
            if theirs > base / 20:
                whole = (base + median) / (base + theirs)
                line += f"{median / theirs:8.2f}x{whole:8.2f}x"
            print(line, flush=True)
