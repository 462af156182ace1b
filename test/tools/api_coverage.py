"""Compares the API table with the installed headers.

Usage: api_coverage.py DECIDED_FILE FAMILY... -- COMPILER ARGUMENTS...

Each function of the families must be in the table or be listed as left out,
and a call of each one in the table must compile with its probe.
"""

import re
import subprocess
import sys

split = sys.argv.index("--")
decided_path, *families = sys.argv[1:split]
compile_command = sys.argv[split + 1 :]

with open(decided_path, encoding="utf-8") as decided_file:
    left_out = [word for line in decided_file for word in line.split("#")[0].split()]
page = subprocess.check_output(["gpuinstr-rewrite", "--apis"], text=True)
table = set(re.findall(r"`(c[lu]\w+)`", page))
text = subprocess.check_output([*compile_command, "-E", "-P", "headers.c"], text=True)

DECLARATION = r"[\s*](c[lu](?:da)?[A-Z]\w+)\s*(\(.*?\))[\s\w()]*;"
calls, unnoticed = [], []
for name, parameters in re.findall(DECLARATION, text, re.S):
    base = re.sub(r"(_v\d)?(_pt[sd][sz])?$", "", name)
    if base in table:
        # Commas inside a callback's own parameters do not count.
        inner = parameters[1:]
        while re.search(r"\([^()]*\)", inner):
            inner = re.sub(r"\([^()]*\)", "", inner)
        count = 0 if re.match(r"\s*void\s*\)", inner) else inner.count(",") + 1
        calls.append(f"  {name}({', '.join(['Any()'] * count)});")
    elif any(re.match(family, base) for family in families):
        if not any(re.fullmatch(pattern, base) for pattern in left_out):
            unnoticed.append(name)
assert not unnoticed, f"neither probed nor left out on purpose: {unnoticed}"

with open("calls.cpp", "w", encoding="utf-8") as source:
    source.write('extern "C" {\n#include "headers.c"\n}\n')
    source.write("struct Any { template <typename T> operator T(); };\n")
    source.write("void callAll() {\n" + "\n".join(calls) + "\n}\n")
strict = ["gpuinstr-cc", "--strict", *compile_command]
subprocess.check_call([*strict, "-w", "-c", "calls.cpp"])
print(len(calls), "functions are probed")
