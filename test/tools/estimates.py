"""Runs a command in profile mode, then in light mode, and compares their lines.

Each line with 5% of the device time must be within 5%, or within twice its bar
up to 25%.
"""

import collections
import json
import subprocess
import sys


def lines_of(mode):
    run = ["gpuinstr", "run", "--mode", mode, "--format", "json", "--log-file", "out"]
    subprocess.check_call([*run, "--", *sys.argv[1:]])
    with open("out", encoding="utf-8") as file:
        report = json.load(file)
    times, bars = collections.Counter(), collections.Counter()
    for row in report["rows"]:
        times[row["file"], row["line"]] += row["device_ns"] or 0
        bars[row["file"], row["line"]] += row["device_error_ns"] or 0
    return times, bars, report


exact, _, _ = lines_of("profile")
estimates, bars, light = lines_of("light")
assert sum(row["timed"] for row in light["rows"]) < 0.5 * sum(
    row["device_calls"] for row in light["rows"]
)
for line, ns in exact.items():
    if ns > 0.05 * sum(exact.values()):
        print(line, ns, estimates[line], bars[line])
        allowed = max(0.05 * ns, min(2 * bars[line], 0.25 * ns))
        assert abs(estimates[line] - ns) < allowed
