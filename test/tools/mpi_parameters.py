"""Checks the number of parameters in each MPI row of Apis.def.

Usage: mpi_parameters.py APIS.DEF < preprocessed mpi.h
"""

import re
import sys

header = sys.stdin.read()
declared = {
    name: 0 if parameters.strip() == "void" else parameters.count(",") + 1
    for name, parameters in re.findall(r"int\s+(MPIX?_\w+)\(([^)]*)\)", header)
}
with open(sys.argv[1]) as table:
    rows = re.findall(r"^MPI\((\w+), (\d+),", table.read(), re.M)
known = [(name, int(count)) for name, count in rows if name in declared]
assert len(known) > 150, len(known)
for name, count in known:
    assert declared[name] == count, f"{name} has {declared[name]} parameters"
