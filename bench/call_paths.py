"""Measures the reports of a run with 100,000 call paths. It needs no GPU.

Usage: call_paths.py PREFIX
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from programs import HERE, build, measure, workspace

LEVELS = 5
CALLS_IN_A_FUNCTION = 10
COMMANDS = [
    "report",
    "report --by function",
    "report --tree top-down",
    "report --tree bottom-up",
    "report --tree top-down --top 0",
    "report --tree bottom-up --top 0",
    "report --tree top-down --format json",
]
START = """
#include "opencl_setup.h"
static cl_command_queue Queue;
static cl_kernel Kernel;
static void level0(void) { MUST(clEnqueueTask(Queue, Kernel, 0, 0, 0)); }
"""
# A process keeps the paths of a limited number of operations, so each of the
# outermost calls gets a process of its own.
MAIN = """
int main(int Count, char **Words) {
  const struct Setup Made = setUp();
  Queue = clCreateCommandQueue(Made.Context, Made.Device, 0, NULL);
  Kernel = kernelOn(Made, "add", clCreateBuffer(Made.Context, 0, 4, 0, 0));
  const int Chosen = atoi(Words[1]);
"""


def source() -> str:
    text = START
    for level in range(1, LEVELS):
        calls = f"  level{level - 1}();\n" * CALLS_IN_A_FUNCTION
        text += f"static void level{level}(void) {{\n{calls}}}\n"
    text += MAIN
    for call in range(CALLS_IN_A_FUNCTION):
        text += f"  if (Chosen == {call}) level{LEVELS - 1}();\n"
    return text + "  return clFinish(Queue);\n}\n"


def main() -> None:
    Path("paths.c").write_text(source())
    wrapped = build(Path("paths.c"), "-O0", f"-I{HERE.parent}/test/Inputs")[1]
    each = f"for i in $(seq 0 {CALLS_IN_A_FUNCTION - 1}); do {wrapped} $i; done"
    subprocess.check_call(["gpuinstr", "run", "--log-file=log", "--", "sh", "-c", each])
    listing = ["gpuinstr", "report", "--by=path", "--kernel=add", "--format=json"]
    print(len(json.loads(subprocess.check_output(listing))["rows"]), "call paths")
    for command in COMMANDS:
        costs = [measure(["gpuinstr", *command.split()]) for _ in range(3)]
        seconds = statistics.median(cost.wall_seconds for cost in costs)
        print(f"{command:40}{seconds:6.2f} s")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main()
