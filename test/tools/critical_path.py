"""Prints the critical path for FileCheck, and checks that it is the wall time."""

import json
import os
import subprocess
import sys

command = ["gpuinstr", "report", "--critical-path", "--format=json", *sys.argv[1:]]
report = json.loads(subprocess.check_output(command))
path = report["critical_path"]
assert sum(share["wall_ns"] for share in path) == report["wall_ns"], path
for share in path:
    place = f"{os.path.basename(share['file'] or '')}:{share['line']}"
    until = f"until={share['until_line']}" if share["kind"] == "host" else share["name"]
    print(place, share["kind"], until, f"ms={share['wall_ns'] // 10**6}")
