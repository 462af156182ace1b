"""Prints the matrix of a job's collectives on one line, for FileCheck.

Usage: collectives.py [REPORT OPTIONS]
"""

import json
import subprocess
import sys

command = ["gpuinstr", "report", "--format", "json", *sys.argv[1:]]
report = json.loads(subprocess.check_output(command))
pairs = ("{from}>{to}:{bytes}".format(**pair) for pair in report["collective_traffic"])
print("matrix", *pairs, "end")
for part in report["collectives_left_out"]:
    print("left out: {calls} calls: {reason}".format(**part))
