"""Prints `gpuinstr report --format json` as lines for FileCheck, in source order.

Usage: rows.py [FIELD...] [-- REPORT OPTIONS]

It also checks what must hold in every report.
"""

import json
import os
import subprocess
import sys

USUAL = ["calls", "failed", "timed", "bytes"]


def place(frame):
    if frame["line"] is None:
        return f"?{frame['function'] or frame['module'] or ''}"
    return f"{os.path.basename(frame['file'])}:{frame['line']}"


def text(value):
    if isinstance(value, dict):
        return ",".join(f"{name}:{of['mean']:.10g}" for name, of in value.items())
    if isinstance(value, list):
        return "x".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def check(report):
    for row in report["rows"]:
        if row["kind"] != "range":
            assert row["failed"] + row["timed"] + row["profiled"] <= row["calls"], row
        assert row["timed"] == 0 or row["device_ns"] is not None, row
        if row["timed"] and not row["device_estimated"]:
            assert row["device_min_ns"] <= row["device_max_ns"] <= row["device_ns"], row
    total = sum(row["device_ns"] or 0 for row in report["rows"])
    assert (report["gpu_busy_ns"] or 0) <= total, report


def main(words):
    split = words.index("--") if "--" in words else len(words)
    fields = words[:split] or USUAL
    command = ["gpuinstr", "report", "--format", "json", *words[split + 1 :]]
    report = json.loads(subprocess.check_output(command))
    check(report)

    complete = ",".join(text(process["complete"]) for process in report["processes"])
    print(f"lost={report['lost']} untimed={report['untimed']} complete={complete}")

    def order(row):
        keys = ("file", "api", "name", "stream")
        callers = [frame["line"] or 0 for frame in row.get("path", [])]
        file, *rest = (str(row[key] or "") for key in keys)
        return os.path.basename(file), row["line"] or 0, rest, callers

    for row in sorted(report["rows"], key=order):
        what = [place(row), text(row["kind"]), text(row["api"])]
        if row["name"] != row["api"]:
            what.append(text(row["name"]))
        row.setdefault("counters", None)
        what += [f"{field}={text(row[field])}" for field in fields]
        if "path" in row:
            what.append("path=" + ">".join(map(place, row["path"])))
        print(*what)
    for row in report["unfinished"]:
        what = place(row), text(row["name"]), f"launches={row['launches']}"
        print("unfinished:", *what)
    for note in report["notes"]:
        print("note:", note)
    print("end")


main(sys.argv[1:])
