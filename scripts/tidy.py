"""Runs clang-tidy on one file, unless it has passed with the same inputs before.

Usage: tidy.py CLANG_TIDY FILE ARGUMENTS...
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = str(Path.cwd())
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpuinstr"


def digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return "missing"


def compile_commands(source: str, arguments: list[str]) -> list[str]:
    if "-p" not in arguments:
        return []
    database = Path(arguments[arguments.index("-p") + 1]) / "compile_commands.json"
    entries = json.loads(database.read_text())
    return [entry["command"] for entry in entries if entry["file"] == source]


def entry_for(tidy: str, source: str, arguments: list[str]) -> Path:
    """The same in every checkout."""
    facts = [source, digest(source), digest(".clang-tidy"), *arguments]
    facts += [tidy, str(os.stat(tidy).st_mtime), *compile_commands(source, arguments)]
    key = "\0".join(facts).replace(ROOT, ".")
    return CACHE / "tidy" / hashlib.sha256(key.encode()).hexdigest()


def has_passed(entry: Path) -> bool:
    try:
        headers = json.loads(entry.read_text())
    except (OSError, ValueError):
        return False
    return all(digest(path) == known for path, known in headers.items())


def main(tidy: str, source: str, arguments: list[str]) -> int:
    entry = entry_for(tidy, source, arguments)
    if has_passed(entry):
        return 0
    command = [tidy, "--quiet", "--extra-arg=-H", source, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    included = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
    if done.returncode:
        print(done.stdout, included.sub("", done.stderr), end="")
        return 1
    headers = {path.replace(ROOT, ".") for path in included.findall(done.stderr)}
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(json.dumps({path: digest(path) for path in headers}))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
