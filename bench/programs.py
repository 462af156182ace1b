"""Builds the benchmarks' programs, and measures commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
NSYS_OPTIONS = "profile -t cuda,nvtx -s none --cuda-graph-trace=node".split()


@contextmanager
def workspace(prefix: str) -> Iterator[None]:
    """Puts the installed commands on PATH, and works in a folder of its own."""
    os.environ["PATH"] = f"{Path(prefix).resolve()}/bin:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        yield


def build(source: Path, *options: str) -> tuple[str, str]:
    """Returns the plain program and the wrapped one."""
    if source.suffix == ".cu":
        command = ["nvcc", "-O2", "-arch=native", *options, str(source), "-o"]
    else:
        command = ["gcc", "-O2", *options, str(source), "-lOpenCL", "-o"]
    plain, wrapped = (f"{Path.cwd()}/{source.stem}.{kind}" for kind in "pw")
    commands = [[*command, plain], ["gpuinstr-cc", "--strict", *command, wrapped]]
    with ThreadPoolExecutor() as pool:
        list(pool.map(subprocess.check_call, commands))
    return plain, wrapped


def build_bare_cupti(folder: Path = Path()) -> dict[str, str]:
    """Returns the variable that puts it into a plain program."""
    library = f"{folder.resolve()}/bare_cupti.so"
    options = ["-O2", "-shared", "-Xcompiler", "-fPIC", "-lcupti", "-o", library]
    subprocess.check_call(["nvcc", str(HERE / "bare_cupti.cpp"), *options])
    return {"CUDA_INJECTION64_PATH": library}


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def measure(command: list[str]) -> Cost:
    """The peak is that of the largest process in the command's tree."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as said:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=said) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            said.seek(0)
            sys.exit(f"{said.read()}failed: {' '.join(command)}")
    wall = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def folder_bytes(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())
