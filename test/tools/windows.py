"""Drives a program like Inputs/steps.c through each kind of window.

Usage: windows.py CHECK,... PROGRAM [ARGUMENT]
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def tool(*words, status=0):
    command = ["gpuinstr", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, (words, done)
    return done.stdout + done.stderr


class Program:
    def __init__(self, *options, under=".", **variables):
        self.folder = tempfile.mkdtemp(dir=under)
        self.process = subprocess.Popen(
            ["gpuinstr", "run", "-o", self.folder, "--log-file", "/dev/null"]
            + [*map(str, options), "--", *sys.argv[2:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **variables},
        )
        self.pid = self.process.pid
        self.step(0)

    def step(self, count):
        print(count, file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())

    def end(self):
        self.process.stdin.close()
        assert self.process.wait() == 0
        return self.report()

    def report(self, *options):
        return json.loads(tool("report", "--format", "json", *options, self.folder))


def launches(report):
    rows = [row for row in report["rows"] if row["kind"] == "kernel" and row["calls"]]
    assert all(row["line"] and row["untimed"] == 0 for row in rows), rows
    assert report["lost"] == 0
    return sum(row["calls"] for row in rows)


def remote():
    late = ["sh", "-c", 'sleep 0.5; exec "$@"', "sh", *sys.argv[2:]]
    words = ["gpuinstr", "run", "--wait", "--log-file", "/dev/null", "--", *late]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as early:
        assert "Started recording 1 process" in tool("start", early.pid)
    program = Program("--delay", 600)
    program.step(3)
    assert any("fell inside a window" in note for note in program.end()["notes"])
    program = Program("--delay", 600)
    tool("stop", program.pid)
    program.step(3)
    assert any("'gpuinstr stop' was run" in note for note in program.end()["notes"])
    program = Program("--duration", 0.001)
    time.sleep(0.1)
    tool("start", program.pid)
    program.step(0)
    time.sleep(0.1)
    program.step(7)
    assert launches(program.end()) == 7
    program = Program("--wait")
    program.step(1)
    assert "steps.c" not in tool("top", "-n", 1, program.pid)
    opened = time.time()
    assert "Started recording 1 process" in tool("start", program.pid)
    program.step(2)
    tool("stop", program.folder)
    program.step(4)
    pause = 0.7 + 3 * (time.time() - opened)
    time.sleep(pause)
    program.step(8)
    assert program.report()["processes"][0]["stopped"]
    tool("start", program.folder)
    program.step(16)
    tool("start", "--duration", "0.001", program.pid)
    program.step(0)
    time.sleep(0.1)
    program.step(32)
    report = program.end()
    assert launches(report) == 18
    paused = report["wall_ns"] - report["recorded_ns"]
    assert paused >= 0.8e9, report
    path = program.report("--critical-path")["critical_path"]
    assert sum(share["wall_ns"] for share in path) == report["wall_ns"]
    unknown = sum(share["wall_ns"] for share in path if share["kind"] == "unknown")
    assert unknown >= 0.8e9, path
    advice = json.loads(tool("advise", "--format", "json", program.folder))
    rules = ("idle-gap", "host-code")
    gaps = [one for one in advice["findings"] if one["rule"] in rules]
    assert all(one["at_stake_ns"] < pause * 0.9e9 for one in gaps), gaps
    assert "has ended" in tool("stop", program.folder, status=1)
    assert "has ended" in tool("top", program.folder, status=1)
    assert "has ended" in tool("start", program.pid, status=1)
    assert "is not recording" in tool("start", os.getpid(), status=1)


def clock():
    """A step counts as surely inside only if it is well clear of both ends."""
    idle = Program("--delay", 3)
    opens = time.time() + 2
    program = Program("--delay", 2, "--duration", 2)
    started = time.time()
    surely = maybe = 0
    while (before := time.time()) < max(started, opens) + 4:
        program.step(1)
        after = time.time()
        surely += before > opens + 1 and after < opens + 2
        maybe += after > opens and before < opens + 3
        time.sleep(0.02)
    assert surely <= launches(program.end()) <= maybe < 250
    assert not any("ended before the delay" in note for note in idle.end()["notes"])


def ranges():
    program = Program("--capture-range", 'step "#"', "--instances", "3,10-12,99-")
    program.step(50)
    time.sleep(0.7)
    program.step(50)
    assert launches(program.end()) == 6
    program = Program("--capture-range", 'step "7"')
    program.step(20)
    assert launches(program.end()) == 1
    program = Program("--capture-range", "step")
    program.step(20)
    assert any("no range was named 'step'" in note for note in program.end()["notes"])
    program = Program("--capture-range", 'step "#"')
    program.step(3)
    tool("stop", program.pid)
    program.step(20)
    assert launches(program.end()) == 3
    program = Program("--capture-range", 'step "#"', "--instances", "2")
    tool("start", "--duration", 600, program.pid)
    program.step(20)
    assert launches(program.end()) == 20


def read_metrics(text):
    quoted = r'"(?:[^"\\\n]|\\["\\])*"'
    samples = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            form = rf"(gpuinstr_\w+{{\w+={quoted}(?:,\w+={quoted})*}}) (\S+)"
            series, value = re.fullmatch(form, line).groups()
            assert series not in samples
            samples[series] = float(value)
    return samples


def top():
    program = Program()
    program.step(30)
    time.sleep(1.4)
    screen = tool("top", "-n", 2, "--interval", 0.1, program.pid)
    print(screen)
    assert "1 process, recording, no GPU call for" in screen and "In the last" in screen
    assert re.search(r"steps\.cu?:\d+ +add", screen)
    assert "steps.c" in tool("annotate", program.pid)
    file = Path(program.folder) / "job.prom"
    words = ["gpuinstr", "top", "--format", "prometheus", "--interval", "0.05"]
    for _ in range(3):
        command = [*words, program.folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
            reader.stdout.readline()
            reader.kill()
    exporter = subprocess.Popen([*words, "-o", file, program.folder])
    while not file.exists():
        program.step(0)
    program.step(12)
    report = program.end()
    assert exporter.wait() == 0 and launches(report) == 42
    print(file.read_text())
    samples = read_metrics(file.read_text())

    def total(name, label):
        return sum(v for key, v in samples.items() if name in key and label in key)

    assert total("_calls_total", 'kind="kernel"') == 42
    assert total("_calls_total", 'name="step \\"#\\""') == 42
    assert abs(total("device_seconds", "kernel") * 1e9 - report["kernel_ns"]) < 10
    assert total("running_processes", "") == 0


def flight():
    program = Program("--keep-last", 0.3, GPUINSTR_TRACE_LIMIT="2")
    size = 0
    for turn in range(40):
        steps = program.step(4000)
        [file] = Path(program.folder).glob("*.gpuinstr")
        size = max(size, file.stat().st_size)
        if turn % 10 == 9:
            print(4000, file=program.process.stdin, flush=True)
            assert "damaged" not in tool("report", "--events", program.folder)
            program.process.stdout.readline()
    time.sleep(1)
    steps = program.step(5)
    time.sleep(0.6)
    os.kill(program.report()["processes"][0]["pid"], signal.SIGKILL)
    program.process.wait()
    assert size < 2.5 * 2**20, size
    report = program.report()
    assert launches(report) == steps and report["lost_events"] == 0
    assert any("only the events of the last 300 ms" in n for n in report["notes"])
    tool("merge", "-o", "merged.gpuinstr", program.folder)
    for run in (program.folder, "merged.gpuinstr"):
        listed = tool("report", "--events", "--format", "csv", run)
        assert listed.count("\nkernel,") == 5, listed[:2000]
    tool("html", "-o", "flight.html", program.folder)


def other_user():
    # The other user must get as far as the folder, wherever the tests run.
    with tempfile.TemporaryDirectory(dir="/tmp") as public:
        program = Program(under=public)
        for folder in (public, program.folder):
            os.chmod(folder, 0o755)
        for target in (program.pid, program.folder):
            for command in ("stop", "top"):
                done = subprocess.run(
                    ["setpriv", "--reuid=65534", "--inh-caps=+dac_override"]
                    + ["--ambient-caps=+dac_override", "gpuinstr", command]
                    + [str(target)],
                    capture_output=True,
                    text=True,
                )
                assert done.returncode == 1 and "another user" in done.stderr, done
        program.step(3)
        assert launches(program.end()) == 3


for check in sys.argv[1].split(","):
    globals()[check]()
