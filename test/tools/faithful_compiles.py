"""Crosses constructs that preprocessing would change with options that change how
a unit is compiled. Each program must build and run as it does plain, and have each
call recorded at its own line.

Usage: faithful_compiles.py ROUNDS C_COMPILER CXX_COMPILER
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys

# Each is some declarations, and statements that print what they came to.
CONSTRUCTS = [
    (
        "#define PACKING 1\n#pragma pack(push, PACKING)\n"
        "struct wire { char tag; double value; };\n#pragma pack(pop)",
        'printf("%zu\\n", sizeof(struct wire));',
    ),
    (
        "#define TILE 4",
        "int sum = 0;\n#ifdef __clang__\n#pragma unroll TILE\n#endif\n"
        'for (int i = 0; i < 64; ++i) sum += i;\nprintf("%d\\n", sum);',
    ),
    (
        "#if defined(__x86_64__) && !defined(__clang__)\n#pragma GCC push_options\n"
        '#pragma GCC target("sse4.2")\n#ifdef __SSE4_2__\n#define WIDE 2\n#endif\n'
        "#pragma GCC pop_options\n#endif\n#ifndef WIDE\n#define WIDE 1\n#endif",
        'printf("%d\\n", WIDE);',
    ),
    (
        '__asm__(".pushsection .rodata\\n.globl blob\\nblob: .incbin \\"blob.txt\\"\\n'
        '.byte 0\\n.popsection");\nextern const char blob[] __asm__("blob");',
        "puts(blob);",
    ),
    (
        '#define LEVEL 1\n#pragma push_macro("LEVEL")\n#undef LEVEL\n'
        '#define LEVEL 2\n#pragma pop_macro("LEVEL")',
        'printf("%d %d %d %s\\n", LEVEL, __COUNTER__, __INCLUDE_LEVEL__, '
        "__BASE_FILE__);",
    ),
    (
        '#ifdef __cplusplus\nconst char *kernel = R"(\na\n\nb\n)";\n#endif',
        'printf("%d\\n", __builtin_LINE());',
    ),
    (
        "#define SHOW(call) (puts(#call), call)",
        "SHOW(clFinish( 0 )); /* counted */",
    ),
    (
        "#define TIMED(...) do { __VA_ARGS__ } while (0)\n#define FLUSH() clFlush(0)",
        "TIMED({\nclFinish(0); /* counted */\nFLUSH(); /* counted */\n});",
    ),
    (
        "static int passed(int status, int more) { return status + more; }",
        'printf("%d\\n", passed(\nclFinish(0), /* counted */\n1));',
    ),
    (
        "static volatile int choice;",
        "if (choice)\nclFinish(0);\nelse\nclFinish(0); /* counted */",
    ),
    (
        "__attribute__((noinline)) int last(void) {\n"
        "return clFlush(0); /* counted */\n}",
        'printf("%d\\n", last());',
    ),
    (
        "#ifdef __cplusplus\n#include <source_location>\nstatic void where(int, "
        "std::source_location at = std::source_location::current()) {\n"
        'printf("%u\\n", (unsigned)at.column());\n}\n#else\n'
        "#define where(status) (void)(status)\n#endif",
        "if   (1)    where(clFinish(0)); /* counted */",
    ),
    (
        "int unix_like(int value) {\n#undef unix\nint unix = value;\nreturn unix;\n}",
        'printf("%d %d\\n", unix_like(3), FROM_LIST);',
    ),
]
OPTIONS = [
    ["-O0", "-O1", "-O2", "-O3", "-Os"],
    ["", "-g", "-g3", "-g -gsplit-dwarf", "-gdwarf-4 -gz", "-g0"],
    [
        "",
        "-fPIC",
        "-fno-pic -no-pie",
        "-ffunction-sections -Wl,--gc-sections",
        "-flto",
        "-foptimize-sibling-calls",
        "-fcf-protection -fstack-protector-all",
        "-finstrument-functions",
        "-ffile-prefix-map=/=/elsewhere/",
        "-save-temps=obj -pipe",
    ],
]


def program(chosen):
    lines = ["#define CL_TARGET_OPENCL_VERSION 120", "#include <CL/cl.h>"]
    lines += ["#include <stdio.h>", *(declared for declared, _ in chosen)]
    lines += ["int main(void) {", *(f"{{\n{code}\n}}" for _, code in chosen)]
    return "\n".join([*lines, "clFinish(0); /* counted */", "return 0;", "}", ""])


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def build_and_run(compiler, source, options, in_two_steps):
    if in_two_steps:
        steps = [run(*compiler, *options, "-c", source, "-o", "unit.o")]
        steps.append(run(*compiler, *options, "unit.o", "-lOpenCL"))
    else:
        steps = [run(*compiler, *options, source, "-lOpenCL")]
    return [*steps, run("./a.out")] if steps[-1][0] == 0 else steps


def check(seed, compilers):
    dice = random.Random(seed)
    is_cxx = seed % 2
    source = "unit.cpp" if is_cxx else "unit.c"
    text = program(dice.sample(CONSTRUCTS, 8))
    with open(source, "w", encoding="ascii") as file:
        file.write(text)
    options = " ".join(map(dice.choice, OPTIONS)).split()
    options += ["-Idata", "-Wa,-Idata", "-Wp,-DFROM_LIST=7", "-w"]
    options += ["-std=c++20"] * is_cxx
    build = source, options, dice.random() < 0.5
    plain = build_and_run([compilers[is_cxx]], *build)
    if plain[-1][0] != 0:
        return 0
    shutil.rmtree("run", ignore_errors=True)
    wrapped = build_and_run(["gpuinstr-cc", "--strict", compilers[is_cxx]], *build)
    assert wrapped == plain, (seed, options, plain, wrapped)
    rows = json.loads(run("gpuinstr", "report", "--format=json", "run")[1])["rows"]
    recorded = sorted((row["line"], row["calls"]) for row in rows)
    lines = enumerate(text.splitlines(), 1)
    marked = [(number, 1) for number, line in lines if re.search("counted", line)]
    assert recorded == marked, (seed, options, recorded, marked)
    return 1


os.environ.update(GPUINSTR_OUTPUT="run", GPUINSTR_QUIET="1")
os.makedirs("data", exist_ok=True)
with open("data/blob.txt", "w", encoding="ascii") as blob:
    blob.write("from the include path")
rounds = int(sys.argv[1])
compared = sum(check(each_seed, sys.argv[2:]) for each_seed in range(rounds))
assert compared > rounds * 2 / 3, f"only {compared} of {rounds} build plain"
