"""The Python case of run_time.py: a small transformer, which its launches limit.

It answers on two named pipes, as the programs built on worker.h do. With a third
argument, every round runs under torch.profiler with stacks.
"""

import contextlib
import os
import sys
import time
from pathlib import Path

import torch  # type: ignore

WORDS, WIDTH, STEPS = 8192, 192, 8

embed = torch.nn.Embedding(WORDS, WIDTH, device="cuda")
layer = torch.nn.TransformerEncoderLayer(WIDTH, 2, WIDTH, device="cuda")
layers = torch.nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
model = torch.nn.Sequential(embed, layers, torch.nn.Linear(WIDTH, WORDS, device="cuda"))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, foreach=False)
tokens = torch.randint(WORDS, (32, 16), device="cuda")


def train(steps: int) -> None:
    for _ in range(steps):
        optimizer.zero_grad()
        guesses = model(tokens).flatten(0, 1)
        loss = torch.nn.functional.cross_entropy(guesses, tokens.flatten())
        loss.backward()
        optimizer.step()
        loss.item()


def move_to_last_core() -> None:
    """As in worker.h. The autograd thread runs while the main one waits for it."""
    last = {max(os.sched_getaffinity(0))}
    for task in Path("/proc/self/task").iterdir():
        if (task / "comm").read_text().startswith("pt_autograd"):
            os.sched_setaffinity(int(task.name), last)
    os.sched_setaffinity(0, last)


def main() -> None:
    train(STEPS)
    move_to_last_core()
    profiler = torch.profiler.profile if sys.argv[3:] else None
    with open(sys.argv[1], encoding="ascii") as requests:
        with open(sys.argv[2], "w", encoding="ascii") as answers:
            for _ in requests:
                idle = contextlib.nullcontext()
                with profiler(with_stack=True) if profiler else idle:
                    train(1)
                    start = time.perf_counter_ns()
                    train(STEPS)
                    ns = time.perf_counter_ns() - start
                print(ns / STEPS, file=answers, flush=True)


if __name__ == "__main__":
    main()
