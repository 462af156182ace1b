"""Checks the one kernel row of a JSON report against the program's own times.

Usage: exact_times.py FILE_OF_TIMES < REPORT
"""

import json
import statistics
import sys

with open(sys.argv[1]) as lines:
    own = [int(line) for line in lines]
report = json.load(sys.stdin)
(row,) = [row for row in report["rows"] if row["kind"] == "kernel"]
assert row["calls"] == len(own), row

if row["device_estimated"]:
    # However the samples fell, their weighted mean lies between their extremes.
    assert row["timed"] < len(own) / 2, row
    mean = row["device_ns"] / len(own)
    assert row["device_min_ns"] - 1 <= mean <= row["device_max_ns"] + 1, row
    sys.exit()

assert row["device_ns"] == sum(own), row
assert (row["device_min_ns"], row["device_max_ns"]) == (min(own), max(own)), row
# The median is known only to the power of two that it lies under.
median = statistics.median(own)
assert row["device_median_ns"].bit_length() == median.bit_length(), (row, median)

calls = [call for call in report["calls"] if call["kind"] == "kernel"]
waits = [call for call in report["calls"] if call["kind"] == "sync"]
assert len(report["events"]) == len(own), report["events"]
for call, work, wait in zip(calls, report["events"], waits):
    assert call["start_ns"] <= work["start_ns"], (call, work)
    assert work["start_ns"] <= wait["start_ns"] + wait["host_ns"], (work, wait)
