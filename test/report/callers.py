"""Works out the figures of callers.test's views from the run's events."""

import csv
import json
import math
import statistics
import subprocess


def output(*options):
    return subprocess.check_output(["gpuinstr", "report", *options], text=True)


def report(*options):
    return json.loads(output("--format=json", *options))


def row_of(name, *options):
    (row,) = (row for row in report(*options)["rows"] if row["name"] == name)
    return row


events = report("--events")["events"]
spins = [event["device_ns"] for event in events if event["name"] == "spin"]
adds = sum(event["device_ns"] for event in events if event["name"] == "add")
# The queue is in order, and each step has four launches forward and one back.
backward = sum(spins[4::5]) + spins[-1]
forward = sum(spins) - backward

spin = row_of("spin", "--spread")
callers = {(of["level"], of["line"]): of["device_ns"] for of in spin["callers"]}
assert callers == {
    (1, 20): forward,
    (1, 24): backward,
    (2, 37): backward - spins[-1],
    (2, 41): spins[-1],
}, callers
assert "callers" not in row_of("add")
assert spin["device_first_ns"] == spins[0]
assert math.isclose(spin["device_median_ns"], statistics.median(spins), rel_tol=0.001)
p95 = sorted(spins)[math.ceil(0.95 * len(spins)) - 1]
assert math.isclose(spin["device_p95_ns"], p95, rel_tol=0.001)

functions = {row["function"]: row for row in report("--by=function")["rows"]}
assert functions["multiply"]["device_ns"] == sum(spins)
assert functions["forward"]["device_ns"] == adds
assert functions["forward"]["inclusive_device_ns"] == forward + adds
assert functions["backward"]["inclusive_device_ns"] == backward
assert functions["main"]["inclusive_device_ns"] == sum(spins) + adds
files = {row["file"]: row["device_ns"] for row in report("--by=file")["rows"]}
assert files["layers.c"] == sum(spins) + adds, files

for order, name, ns in (
    ("top-down", "forward", forward + adds),
    ("bottom-up", "spin", sum(spins)),
):
    in_csv = csv.DictReader(output("--format=csv", "--tree", order).splitlines())
    for nodes in report("--tree", order)["tree"], in_csv:
        found = [int(node["device_ns"]) for node in nodes if node["name"] == name]
        assert found == [ns], (order, found, ns)
