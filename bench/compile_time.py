"""Measures what gpuinstr-cc adds to a compile, against the plain compiler.

Usage: compile_time.py PREFIX [REPEATS]

Plain and wrapped compiles take turns, and the medians of their CPU times (user
and system, children included) are compared.
"""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from programs import HERE, measure, workspace

EXAMPLES = HERE.parent / "examples"

THRUST = """
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
float sorted_sum(thrust::device_vector<float> &values) {
  thrust::sort(values.begin(), values.end());
  return thrust::reduce(values.begin(), values.end());
}
"""
PLAIN_CXX = """
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>
int main() {
  std::map<std::string, std::vector<int>> lines;
  int number = 0;
  for (std::string word; std::cin >> word;)
    lines[word].push_back(++number);
  for (const auto &entry : lines)
    std::cout << entry.first << std::count(entry.second.begin(), entry.second.end(), 1);
}
"""
PLAIN_C = '#include <stdio.h>\nint main(void) { return puts("hello"); }\n'


def many_sites(count: int, alike: bool = True) -> str:
    """GCC compiles identical functions once, unless it must keep their lines."""
    calls = "  status |= clFinish(queue);\n" * 10
    functions = (
        f"int f{i}(void *queue) {{\n  int status = {0 if alike else i};\n"
        f"{calls}  return status;\n}}\n"
        for i in range(count // 10)
    )
    return "int clFinish(void *);\n" + "".join(functions)


def compare(title: str, command: list[str], repeats: int) -> float:
    """Prints a row, and returns the wrapped compile's time."""
    plain, wrapped = [], []
    for _ in range(repeats):
        plain.append(measure(command).cpu_seconds)
        wrapped.append(measure(["gpuinstr-cc", "--strict", *command]).cpu_seconds)
    before, after = statistics.median(plain), statistics.median(wrapped)
    print(
        f"{title:28} {before * 1e3:8.0f} ms {after * 1e3:8.0f} ms "
        f"{after / before:6.2f}x {(after - before) * 1e3:+8.0f} ms"
    )
    return after


def compare_memory(source: str) -> None:
    """Both are given the host unit that nvcc would hand over."""
    subprocess.check_call(["nvcc", "-O2", "--cuda", source, "-o", "unit.ii"])
    host = ["g++", "-O2", "-w", "-c", "unit.ii"]
    ours, theirs = measure(["gpuinstr-rewrite", *host]), measure(host)
    print(
        f"peak memory for {source}: rewriter {ours.peak_mib:.0f} MiB, "
        f"host compiler {theirs.peak_mib:.0f} MiB"
    )


def main(repeats: int) -> None:
    cases = [
        ("C, no GPU call", "gcc", "plain.c", PLAIN_C),
        ("C++, no GPU call", "g++", "plain.cpp", PLAIN_CXX),
        ("C with OpenCL", "gcc", "smooth.c", (EXAMPLES / "smooth.c").read_text()),
        ("1,000 sites", "gcc", "few.c", many_sites(1000)),
        ("the same, functions differ", "gcc", "varied.c", many_sites(1000, False)),
        ("10,000 sites", "gcc", "many.c", many_sites(10000)),
    ]
    if shutil.which("nvcc"):
        cases += [
            ("CUDA", "nvcc", "heat.cu", (EXAMPLES / "heat.cu").read_text()),
            ("CUDA with Thrust", "nvcc", "thrust.cu", THRUST),
        ]
    print(f"{'':28} {'plain':>11} {'wrapped':>11} {'ratio':>7} {'added':>11}")
    times = {}
    for title, compiler, name, text in cases:
        Path(name).write_text(text, encoding="utf-8")
        times[name] = compare(title, [compiler, "-O2", "-c", name], repeats)
    growth = times["many.c"] / times["few.c"]
    print(f"ten times the sites take {growth:.1f} times as long")
    for _, compiler, name, _ in cases:
        if compiler == "nvcc":
            compare_memory(name)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main(int(sys.argv[2]) if len(sys.argv) > 2 else 5)
