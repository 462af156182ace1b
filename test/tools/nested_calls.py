"""Writes programs that nest GPU calls in macros, templates and lambdas at random.
Each counts its own calls by line. Wrapped, it must print what the plain one does,
and the report must agree with it.

Usage: nested_calls.py opencl|cuda SEEDS COMPILER...
"""

import collections
import json
import os
import random
import subprocess
import sys

PRELUDE = r"""
#include <cstdio>
#include <functional>
#include <map>
static std::map<int, int> calls;
static unsigned trail;
// The trail depends on the order of evaluation, and on each argument's value.
static int step(int value) { return (trail = trail * 31 + value) % 7; }
template <class T> static T counted(int line, int inner, T handle) {
  step(inner);
  ++calls[line];
  return handle;
}
#define CHECK(call) (step(sizeof(#call)), (call))
#define TWICE(call) ((call), (call))
#define PASTED(a, b, ...) a##b(__VA_ARGS__)
#define DEFERRED(f) f
"""
APIS = {
    "opencl": (
        '#include "opencl_setup.h"\nstatic cl_command_queue handle;',
        "Setup s = setUp(); handle = clCreateCommandQueue(s.Context, s.Device, 0, 0);",
        ("cl", "Flush"),
    ),
    "cuda": (
        "static cudaStream_t handle;\ntemplate <class T> __global__ void k(T) {}",
        "",
        ("cuda", "StreamSynchronize"),
    ),
}


class Program:
    def __init__(self, api, seed):
        self.api = api
        self.random = random.Random(seed)
        self.functions = []

    def call(self, inner):
        prefix, suffix = APIS[self.api][2]
        name, argument = prefix + suffix, f"counted(__LINE__, {inner}, handle)"
        forms = [
            f"{name}({argument})",
            f"::{name}({argument})",
            f"({name})({argument})",
            f"DEFERRED({name})({argument})",
            f"PASTED({prefix}, {suffix}, {argument})",
        ]
        if self.api == "cuda":
            forms += [
                f"(k<<<1, 1, 0, {argument}>>>(1), 0)",
                f"(k<<<1, 1>>>({argument}), 0)",
            ]
        return f"int({self.random.choice(forms)})"

    def expression(self, depth):
        if depth == 0:
            return self.random.choice([*self.functions[-3:], "step(1)", self.call(2)])
        a, b = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        return self.random.choice(
            [
                self.call(a),
                self.call(a),
                f"CHECK({a})",
                f"TWICE({a})",
                f"(step(3) % 2 ? {a} : {b})",
                f"({a}, {b})",
                f"int({a} && {b})",
                f"[&] {{ if (step(4) % 2) return {a}; else return {b}; }}()",
                f"[&](auto x) {{ for (; x; --x) {a}; return {b}; }}(2)",
                f"std::function<int()>([] {{ return {a}; }})()",
                f"(int(sizeof({self.call(0)})) + {a})",
            ]
        )

    def function(self, name):
        body = self.expression(self.random.randint(1, 3))
        text, uses = self.random.choice(
            [
                (f"static int {name}() {{ return {body}; }}", f"{name}()"),
                (
                    f"template <int N> int {name}() {{ return N + {body}; }}",
                    f"({name}<1>(), {name}<2>())",
                ),
                (
                    f"template <class T> struct {name} "
                    f"{{ T v; {name}() : v({body}) {{}} }};",
                    f"({name}<int>().v, int({name}<long>().v))",
                ),
                (
                    f"template <class... T> int {name}(T... t) "
                    f"{{ return ((step(t), {body}), ...); }}",
                    f"{name}(1, 'a')",
                ),
                (f"static auto {name} = [] {{ return {body}; }};", f"{name}()"),
            ]
        )
        self.functions.append(uses)
        return text

    def text(self):
        head, start, _ = APIS[self.api]
        lines = [head, PRELUDE, *(self.function(f"f{i}") for i in range(14))]
        lines.append(f"int main() {{\n{start}\nfor (int i = 0; i < 3; ++i) {{")
        lines += [f"step({uses});" for uses in self.functions]
        lines.append('}\nfor (auto c : calls) printf("%d %d\\n", c.first, c.second);')
        return "\n".join([*lines, 'printf("0 %u\\n", trail);\n}\n'])


def check(api, seed, wrapped):
    source = f"seed{seed}." + ("cu" if api == "cuda" else "cpp")
    with open(source, "w", encoding="ascii") as file:
        file.write(Program(api, seed).text())
    rest = ["-std=c++17", "-w", f"-O{seed % 2}", source]
    rest += ["-lOpenCL"] if api == "opencl" else []
    subprocess.check_call([*wrapped[2:], *rest, "-o", "plain"])
    subprocess.check_call([*wrapped, *rest, "-o", "wrapped"])
    expected = subprocess.check_output(["./plain"], text=True)
    *own, _ = (tuple(map(int, line.split())) for line in expected.splitlines())
    assert own, source
    for mode in ("trace", "light"):
        run = f"{mode}{seed}"
        settings = {**os.environ, "GPUINSTR_OUTPUT": run, "GPUINSTR_MODE": mode}
        output = subprocess.check_output(["./wrapped"], env=settings, text=True)
        assert output == expected, source
        report = subprocess.check_output(["gpuinstr", "report", "--format=json", run])
        counted = collections.Counter()
        for row in json.loads(report)["rows"]:
            if row["api"] in ("<<<>>>", "".join(APIS[api][2])):
                counted[row["line"]] += row["calls"]
        assert counted == dict(own), (source, mode, counted, own)


for each_seed in range(int(sys.argv[2])):
    check(sys.argv[1], each_seed, sys.argv[3:])
