"""Prints what a job's report says of its ranks, as lines for FileCheck.

Usage: job.py [FIELD...] [-- REPORT OPTIONS]
"""

import json
import subprocess
import sys


def peers(row, side):
    parts = (f"{p['peer']}:{p['messages']}:{p['bytes']}" for p in row.get(side, []))
    return [f"{side}={part}" for part in parts]


def main(words):
    split = words.index("--") if "--" in words else len(words)
    command = ["gpuinstr", "report", "--format", "json", *words[split + 1 :]]
    report = json.loads(subprocess.check_output(command))
    ranks = (f"{p['rank']}{'' if p['complete'] else '!'}" for p in report["processes"])
    print(f"ranks={','.join(ranks)} missing={report['missing_ranks']}")
    for row in sorted(report["rows"], key=lambda r: (r["line"] or 0, r["rank"] or 0)):
        what = f"rank {row['rank']}" if report["by"] == "rank" else row["name"]
        figures = (f"{field}={row[field]}" for field in words[:split])
        place = [] if report["by"] == "rank" else [f"{row['line']}:"]
        print(*place, what, *figures, *peers(row, "sent"), *peers(row, "received"))
    for pair in report["rank_traffic"]:
        print("from {from} to {to}: {messages} messages, {bytes} bytes".format(**pair))
    for note in report["notes"]:
        print("note:", note)
    print("end")


main(sys.argv[1:])
