"""Configures lit. Parameters: prefix, llvm_tools, scratch and, optionally,
opencl (part of a platform's name), cuda12 (a second toolkit's folder), kills (how
many), readers (a Python that has readers.txt), pythons (a folder with a folder for
each release of Python), sanitizer (asan or tsan: the runtime that is built with it)
and mpi (the suffix of an MPI's commands, as .mpich)."""

import glob
import importlib.util
import os
import platform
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
# Open MPI 5 does not start without one.
config.environment["HOME"] = scratch
config.environment["CCACHE_DIR"] = f"{scratch}/ccache"
config.environment["TEST_OPENCL_PLATFORM"] = params.get("opencl", "Portable")
PASSED_ON = "CUDA_VISIBLE_DEVICES OCL_ICD_VENDORS OCL_ICD_FILENAMES CPATH LIBRARY_PATH"
for name in [*PASSED_ON.split(), "OMPI_CC", "OMPI_CXX"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]


def find(program):
    return shutil.which(program, path=config.environment["PATH"])


TOOLS = "nvcc nsys clang ccache cmake ninja make mpicc meson autoconf dpkg-deb"
OTHERS = "go sccache faketime gfortran ncu nvfortran valgrind"
for tool in [*TOOLS.split(), "chromedriver", "otf2-print", "sqlite3", *OTHERS.split()]:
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
config.available_features.update(filter(params.get, ["cuda12", "readers", "pythons"]))
if importlib.util.find_spec("torch"):
    config.available_features.add("torch")
pythons = params.get("pythons", here)
readers_home = os.path.dirname(os.path.dirname(params.get("readers", "")))
toolkit_loader = glob.glob(f"{readers_home}/lib/*/site-packages/nvidia/cuda_opencl/lib")
for feature, header in (
    ("opencl-hpp", "CL/opencl.hpp"),
    ("boost-compute", "boost/compute.hpp"),
    ("viennacl", "viennacl/vector.hpp"),
):
    if os.path.exists(f"/usr/include/{header}"):
        config.available_features.add(feature)

config.available_features.add(platform.machine())
if [*map(int, re.findall(r"\d+", platform.libc_ver()[1]))] >= [2, 34]:
    config.available_features.add("glibc-2.34")

flags = nvcc_flags = f"-I{here}/Inputs"
sanitize = ""
if sanitizer := params.get("sanitizer"):
    config.available_features.add("sanitizer")
    for check in {"asan": ["address", "undefined"], "tsan": ["thread"]}[sanitizer]:
        flags += f" -fsanitize={check}"
        sanitize += f" -fsanitize={check}"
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


def output_of(*command):
    """None if it is missing, or fails."""
    if not find(command[0]):
        return None
    done = subprocess.run(
        command, env=config.environment, capture_output=True, text=True, check=False
    )
    return None if done.returncode else done.stdout


if output_of("unshare", "-rm", "mount", "-t", "tmpfs", "none", here) is not None:
    config.available_features.add("mounts")
as_nobody = [
    "--reuid=65534",
    "--inh-caps=+dac_override",
    "--ambient-caps=+dac_override",
]
if os.getuid() == 0 and output_of("setpriv", *as_nobody, "true") is not None:
    config.available_features.add("other-users")
if output_of("unshare", "-r", "true") is not None:
    config.available_features.add("user-namespaces")
if output_of("/usr/bin/python3", "-c", "import ensurepip, wheel") is not None:
    config.available_features.add("wheel")
sanitizing_clang = ""
for name in ["/usr/bin/clang", "clang"]:
    resources = (output_of(name, "-print-resource-dir") or "").strip()
    if resources and glob.glob(f"{resources}/lib/*/libclang_rt.msan*"):
        sanitizing_clang = name
        config.available_features.add("clang-sanitizers")
if len((output_of("nvidia-smi", "-L") or "").splitlines()) > 1:
    config.available_features.add("two-gpus")
if (output_of("gcc", "-print-prog-name=accel/nvptx-none/mkoffload") or " ")[0] == "/":
    config.available_features.add("gcc-offload")
toolkit = os.path.dirname(os.path.dirname(find("nvcc") or "/"))
folders = ["/usr/include", f"{toolkit}/include", *os.getenv("CPATH", "").split(":")]
if any(os.path.exists(f"{folder}/nccl.h") for folder in folders):
    config.available_features.add("nccl")
if os.path.exists(f"{toolkit}/include/nvtx3/nvToolsExtPayload.h"):
    config.available_features.add("nvtx-payloads")
# The parameter cuptis has paths of other releases of CUPTI, separated by colons.
cuptis = params.get("cuptis", f"{params.get('cuda12') or here}/lib/libcupti.so.12")
cuptis = [os.path.abspath(path) for path in cuptis.split(":") if os.path.exists(path)]
if cuptis:
    config.available_features.add("other-cuptis")
config.substitutions.append(("%cuptis", " ".join(cuptis)))

mpi = params.get("mpi", "")
if find(f"mpicc{mpi}") and find(f"mpirun{mpi}"):
    config.available_features.update(["mpi", *filter(None, [mpi.lstrip(".")])])
    if re.search("Open ?(MPI|RTE)", output_of(f"mpirun{mpi}", "--version") or ""):
        config.available_features.add("open-mpi")
if "release 13." in (output_of("nvcc", "--version") or ""):
    config.available_features.add("nvcc-13")
if "gpu" in config.available_features and re.search(
    "mca:btl:smcuda", output_of("ompi_info", "--parsable") or ""
):
    config.available_features.add("cuda-aware-mpi")
    config.environment["OMPI_MCA_opal_cuda_support"] = "true"
config.environment.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    # Open MPI 4 wants to find one, even for a job on this host.
    OMPI_MCA_plm_rsh_agent="false",
    OMPI_MCA_hwloc_base_binding_policy="none",
)

config.substitutions += [
    ("%sanitizing_clang", sanitizing_clang),
    ("%sanitize", sanitize),
    ("%kills", params.get("kills", "12")),
    ("%unpack", "rm -rf %t && split-file %s %t && cd %t"),
    ("%enter", "rm -rf %t && mkdir -p %t && cd %t"),
    ("%cc", f"gpuinstr-cc --strict gcc {flags}"),
    ("%cxx", f"gpuinstr-cc --strict g++ {flags}"),
    ("%nvcc", f"gpuinstr-cc --strict nvcc {nvcc_flags}"),
    ("%mpicc", f"gpuinstr-cc --strict mpicc{mpi} {flags}"),
    ("%mpicxx", f"gpuinstr-cc --strict mpicxx{mpi} {flags}"),
    ("%mpirun", f"timeout 100 mpirun{mpi}"),
    ("%mpi_suffix", mpi),
    ("%job", f"{sys.executable} {here}/tools/job.py"),
    ("%clang_or_gcc", "clang" if find("clang") else "gcc"),
    ("%inputs", f"{here}/Inputs"),
    ("%rows", f"{sys.executable} {here}/tools/rows.py"),
    ("%counted", f"{sys.executable} {here}/tools/counted.py"),
    ("%same", f"bash {here}/tools/same.sh"),
    ("%twins", f"bash {here}/tools/twins.sh"),
    ("%readers", f"env PYTHONPATH={here}/tools {params.get('readers')} -B"),
    ("%toolkit_loader", "".join(toolkit_loader)),
    ("%tools", f"{here}/tools"),
    ("%pythons", " ".join(sorted(glob.glob(f"{pythons}/3.??/bin/python3")))),
    ("%unknown_python", f"{pythons}/3.14t/bin/python3"),
    ("%python", sys.executable),
    ("%prefix", prefix),
    ("%root", os.path.dirname(here)),
    ("%cuda12", params.get("cuda12", "")),
]
