"""Checks that each stage of the analyzer can include only the stages before it.

Usage: stage_order.py COMPILE_COMMANDS STAGE...
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

commands = json.loads(Path(sys.argv[1]).read_text())
stages = sys.argv[2:]
analyzer = Path(__file__).resolve().parents[2] / "analyzer"


def can_include(command, header):
    words = shlex.split(command["command"])
    options = [word for word in words if word.startswith(("-I", "-D", "-std"))]
    test = f'#if !__has_include("{header}")\n#error\n#endif\n'
    if header.startswith("contract/"):
        test = f'#include "{header}"\n'
    return not subprocess.run(
        ["g++", *options, "-E", "-x", "c++", "-"],
        input=test.encode(),
        cwd=command["directory"],
        capture_output=True,
        check=False,
    ).returncode


for number, stage in enumerate(stages):
    command = next(c for c in commands if c["file"].startswith(f"{analyzer / stage}/"))
    for other_number, other in enumerate(stages):
        header = min((analyzer / other).glob("*.h")).relative_to(analyzer)
        expected = other_number <= number
        assert can_include(command, str(header)) == expected, (stage, header)
    assert can_include(command, "contract/RecordingLayout.h") == (number == 0), stage
