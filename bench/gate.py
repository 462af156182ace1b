"""Does `gpuinstr diff --fail-above 10%` flicker, and does it catch a real change?

Usage: gate.py PREFIX [PAIRS]

Each side is a single run. The changed program has lines inserted above its calls,
and one of its kernels does a fifth more work.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from programs import HERE, workspace

SOURCE = (HERE / "gate.cu").read_text()
SLOWER = "// moved\n" * 7 + SOURCE.replace("Rounds = 1000", "Rounds = 1200")


def record(version: str, number: int) -> str:
    folder = f"{version}/run{number}"
    settings = {**os.environ, "GPUINSTR_QUIET": "1", "GPUINSTR_OUTPUT": folder}
    subprocess.check_call([f"{version}/a.out"], env=settings)
    return folder


def regressions(before: str, after: str) -> tuple[int, list[tuple[int, str]]]:
    command = ["gpuinstr", "diff", "--fail-above", "10%", "--format", "json"]
    done = subprocess.run([*command, before, after], stdout=subprocess.PIPE)
    lines = json.loads(done.stdout)["lines"]
    found = [(at["line"], at["name"]) for at in lines if at["regressed"]]
    return done.returncode, found


def main(pairs: int) -> None:
    for version, text in ("same", SOURCE), ("slower", SLOWER):
        Path(version).mkdir()
        Path(version, "gate.cu").write_text(text)
        nvcc = ["gpuinstr-cc", "nvcc", "-O2", "-arch=native", f"-I{HERE}", "gate.cu"]
        subprocess.check_call(nvcc, cwd=version)
    line = SLOWER[: SLOWER.index("iterate<<<")].count("\n") + 1
    passed = caught = 0
    for pair in range(pairs):
        first, second = record("same", 2 * pair), record("same", 2 * pair + 1)
        status, found = regressions(first, second)
        passed += status == 0
        if status:
            print("  a false alarm:", found)
        status, found = regressions(first, record("slower", pair))
        caught += status == 1 and [at for at, _ in found] == [line]
    print(f"unchanged: {passed} of {pairs} passed")
    print(f"slower: {caught} of {pairs} failed, naming line {line} and no other")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with workspace(sys.argv[1]):
        main(int(sys.argv[2]) if len(sys.argv) > 2 else 20)
