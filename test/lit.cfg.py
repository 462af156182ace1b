"""Configures lit. Parameters: prefix, llvm_tools, scratch and, optionally,
opencl (part of a platform's name), cuda12 (a second toolkit's folder), kills (how
many), readers (a Python that has readers.txt) and sanitizer (asan or tsan: the
runtime that is built with it)."""

import os
import re
import shutil
import subprocess
import sys

import lit.formats

config = globals()["config"]
params = globals()["lit_config"].params
here = os.path.dirname(os.path.abspath(__file__))
prefix = os.path.abspath(params["prefix"])
scratch = os.path.abspath(params["scratch"])

config.name = "gpuinstr"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".cu", ".test"]
config.excludes = ["Inputs", "fuzz", "unit"]
config.test_source_root = here
config.test_exec_root = scratch

path = [f"{prefix}/bin", os.path.abspath(params["llvm_tools"]), os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(path)
config.environment["POCL_CACHE_DIR"] = f"{scratch}/pocl"
config.environment["CCACHE_DIR"] = f"{scratch}/ccache"
config.environment["TEST_OPENCL_PLATFORM"] = params.get("opencl", "Portable")
for name in ("CUDA_VISIBLE_DEVICES", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]


def find(program):
    return shutil.which(program, path=config.environment["PATH"])


TOOLS = "nvcc nsys clang ccache cmake ninja make mpicc meson autoconf dpkg-deb"
for tool in [*TOOLS.split(), "chromedriver", "otf2-print", "sqlite3"]:
    if find(tool):
        config.available_features.add(tool)

doctor = subprocess.run(
    [f"{prefix}/bin/gpuinstr", "doctor"],
    env=config.environment,
    capture_output=True,
    text=True,
    check=False,
).stdout
if "CUDA programs can be" in doctor:
    config.available_features.add("gpu")
if re.search(r"^ok +CUPTI", doctor, re.MULTILINE):
    config.available_features.add("cupti")
if "no libcuda.so.1" in doctor:
    config.available_features.add("no-driver")
if config.environment["TEST_OPENCL_PLATFORM"] == "Portable":
    config.available_features.add("pocl")
config.available_features.update(filter(params.get, ["cuda12", "readers"]))
for feature, header in (
    ("opencl-hpp", "CL/opencl.hpp"),
    ("boost-compute", "boost/compute.hpp"),
    ("viennacl", "viennacl/vector.hpp"),
):
    if os.path.exists(f"/usr/include/{header}"):
        config.available_features.add(feature)

flags = nvcc_flags = f"-I{here}/Inputs"
if sanitizer := params.get("sanitizer"):
    config.available_features.add("sanitizer")
    for check in {"asan": ["address", "undefined"], "tsan": ["thread"]}[sanitizer]:
        flags += f" -fsanitize={check}"
        nvcc_flags += f" -Xcompiler -fsanitize={check}"
    config.environment["LD_LIBRARY_PATH"] = f"{prefix}/test/{sanitizer}"
    # The runtime's state lasts as long as the process, and so does PoCL's.
    config.environment["ASAN_OPTIONS"] = (
        "detect_leaks=0:handle_segv=0:protect_shadow_gap=0"
    )
    config.environment["TSAN_OPTIONS"] = (
        "halt_on_error=1:handle_segv=0:die_after_fork=0:atexit_sleep_ms=0:"
        "ignore_noninstrumented_modules=1:report_thread_leaks=0:"
        f"suppressions={here}/Inputs/tsan_suppressions.txt"
    )

mounts = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", here]
if find("unshare") and subprocess.call(mounts, stderr=subprocess.DEVNULL) == 0:
    config.available_features.add("mounts")

config.substitutions += [
    ("%kills", params.get("kills", "12")),
    ("%unpack", "rm -rf %t && split-file %s %t && cd %t"),
    ("%enter", "rm -rf %t && mkdir -p %t && cd %t"),
    ("%cc", f"gpuinstr-cc --strict gcc {flags}"),
    ("%cxx", f"gpuinstr-cc --strict g++ {flags}"),
    ("%nvcc", f"gpuinstr-cc --strict nvcc {nvcc_flags}"),
    ("%clang_or_gcc", "clang" if find("clang") else "gcc"),
    ("%inputs", f"{here}/Inputs"),
    ("%rows", f"{sys.executable} {here}/tools/rows.py"),
    ("%same", f"bash {here}/tools/same.sh"),
    ("%twins", f"bash {here}/tools/twins.sh"),
    ("%readers", f"env PYTHONPATH={here}/tools {params.get('readers')} -B"),
    ("%tools", f"{here}/tools"),
    ("%python", sys.executable),
    ("%prefix", prefix),
    ("%root", os.path.dirname(here)),
    ("%cuda12", params.get("cuda12", "")),
]
