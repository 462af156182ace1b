"""Kills a program at random moments, and compares each recording with its own counts.

Usage: kills.py PROGRAM KILLS

PROGRAM is built on own_counts.h. The modes take turns.
"""

import json
import os
import random
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

THREADS = 3


def kill_once(program, seed):
    mode = ("trace", "profile", "light")[seed % 3]
    run, counts = f"run{seed}", f"counts{seed}"
    settings = {**os.environ, "GPUINSTR_OUTPUT": run, "GPUINSTR_MODE": mode}
    command = [program, counts]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"started\n"
        time.sleep(random.Random(seed).random() ** 2 * 0.4)
        child.kill()
    assert child.returncode == -9, child.returncode
    with open(counts, "rb") as file:
        begun = sum(struct.unpack(f"{THREADS}Q", file.read()))
    output = subprocess.check_output(["gpuinstr", "report", "--format", "json", run])
    report = json.loads(output)
    rows = [row for row in report["rows"] if row["kind"] == "kernel"]
    counted = sum(row["calls"] for row in rows)
    what = f"seed {seed}, {mode}: {counted} of {begun}; {report['notes']}"
    assert begun - THREADS <= counted <= begun, what
    assert sum(row["timed"] for row in rows) <= counted, what
    assert [p["complete"] for p in report["processes"]] == [False], what
    assert report["lost"] == 0, what
    assert not any("could be read" in note for note in report["notes"]), what
    if mode == "trace":
        events = ["gpuinstr", "report", "--events", "--format", "csv", run]
        said = subprocess.run(events, capture_output=True, check=True).stderr
        assert b"damaged" not in said, what
    return begun


def main(program, kills):
    with ThreadPoolExecutor(max(1, os.cpu_count() // 2)) as pool:
        begun = list(pool.map(lambda seed: kill_once(program, seed), range(kills)))
    assert max(begun) > 0
    print(f"{kills} kills, after {min(begun)} to {max(begun)} launches")


main(sys.argv[1], int(sys.argv[2]))
