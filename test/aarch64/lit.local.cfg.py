"""These tests need a runtime for aarch64 in the prefix; ./dev aarch64 runs them.
Parameter: aarch64_gcc, another cross compiler than Debian's."""

import os
import subprocess

config = globals()["config"]
params = globals()["lit_config"].params
compiler = params.get("aarch64_gcc", "aarch64-linux-gnu-gcc")


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


# With qemu's -L, the root folder that the runtime opens would be the sysroot.
loader = os.path.realpath(output_of(compiler, "-print-file-name=ld-linux-aarch64.so.1"))
libgcc = os.path.realpath(output_of(compiler, "-print-file-name=libgcc_s.so.1"))
libraries = f"{os.path.dirname(loader)}:{os.path.dirname(libgcc)}"

# From release 9 on, qemu gives a program the host's page size whatever it is told.
# With large pages it cannot start any program that has conda's glibc.
release = int(output_of("qemu-aarch64", "--version").split()[2].split(".")[0])
if release < 9 and "aarch64_gcc" not in params:
    config.available_features.add("large-pages")

config.substitutions = [
    ("%cross_gcc", f"{compiler} -Wl,--dynamic-linker={loader}"),
    ("%qemu", f"timeout 100 qemu-aarch64 -E LD_LIBRARY_PATH={libraries}"),
    *config.substitutions,
]
