"""Prints some counters of each kernel, for FileCheck.

Usage: counted.py COUNTER...

A kernel has one line for all of it, and one for each device line that has the first
counter.
"""

import json
import os
import subprocess
import sys


def main(names):
    command = ["gpuinstr", "report", "--format=json"]
    report = json.loads(subprocess.check_output(command))
    kernels = [row for row in report["rows"] if row["kind"] == "kernel"]
    for row in sorted(kernels, key=lambda row: (row["line"] or 0, row["name"])):
        means = {name: of["mean"] for name, of in row.get("counters", {}).items()}
        fields = "calls timed profiled counter_source counters_are_estimates".split()
        facts = [f"{field}={row[field]}" for field in fields if field in row]
        figures = [f"{name}={means[name]:.10g}" for name in names if name in means]
        print(row["name"], *facts, *figures)
        for line in row.get("device_lines", []):
            if value := line["counters"].get(names[0]):
                print(f"  {os.path.basename(line['file'])}:{line['line']} {value:.10g}")
    for note in report["notes"]:
        print("note:", note)


main(sys.argv[1:])
