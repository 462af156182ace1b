"""Runs programs built on worker.h in turns, and sums up their rounds."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from intervals import print_pairs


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
        # A plain open would wait for ever for a program that has failed to start.
        while True:
            try:
                pipe = os.open(self.pipes[0], os.O_WRONLY | os.O_NONBLOCK)
                break
            except OSError:
                if self.process.poll() is not None:
                    sys.exit(f"the {self.name} program ended before its first round")
                time.sleep(0.01)
        self.requests = open(pipe, "w", encoding="ascii")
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


def print_rounds(times: Rounds, peer: str, copies: int) -> None:
    """Each copy of the variants makes one pair, from the mean of its turns.

    A median would hide light mode's bursts, which fall in only a few turns.
    """
    for case, variants in times.items():
        pairs = {
            name: [statistics.mean(ns[copy::copies]) for copy in range(copies)]
            for name, ns in variants.items()
        }
        print_pairs(f"{case}, ns", pairs, peer)
