"""Prints valid OpenCL kernels of random shape, for run_kernels.c.

Usage: random_kernels.py SEED COUNT

They mix barriers under conditions and in loops, with branches that part a group.
"""

import random
import sys

UNIFORM = ["gid < n", "n > 5", "n < 5", "get_group_id(0) % 2", "in[3] == 3"]
DIVERGENT = ["lid == 0", "lid % 3", "x & 4", "lid < 7", "in[gid] % 5 > 1"]
HELPERS = """
uint pass(local uint *t, uint x) {
  t[get_local_id(0)] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  x += t[get_local_size(0) - 1 - get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return x;
}
uint odd(global const uint *in, uint x) {
  if (x & 1)
    return in[x % 99];
  return x * 3;
}
"""
# Capitals stand for parts that are chosen later. A TOGETHER is run by the whole
# group, and an ALONE has no barrier.
SIMPLE = [
    "x = x * 5 + in[gid + 1];",
    "out[gid] += x;",
    "out[gid + n] = x + 1;",
    "((global uchar *)out)[8 * n + gid] = x;",
    "x = odd(in, x);",
    "x += x & 2 ? in[lid] : 7;",
]
ALONE = [
    "if (DIVERGENT) { ALONE }",
    "if (DIVERGENT) { ALONE } else { ALONE }",
    "for (int i = 0; i < lid % 4; ++i) { ALONE if (x % 7 == 0) break; }",
    "switch (x % 3) { case 0: ALONE case 1: ALONE break; default: ALONE }",
    "for (int i = 0; i < n / 128; ++i) { ALONE }",
    "ALONE ALONE",
]
EXCHANGE = (
    "t[lid] = x; barrier(CLK_LOCAL_MEM_FENCE); x ^= t[(lid + 1) % 16];"
    " barrier(CLK_LOCAL_MEM_FENCE); TAIL"
)
TOGETHER = [
    "if (UNIFORM) { TOGETHER }",
    "if (UNIFORM) { TOGETHER } else { ALONE }",
    "for (int s = 0; s < n % 3 + 2; ++s) { TOGETHER }",
    "for (int s = 0; s < 3; ++s) { TOGETHER if (UNIFORM) break; TAIL }",
    "for (int s = 0; s < n % 3; ++s) { TOGETHER if (DIVERGENT) continue; TAIL }",
    "TOGETHER TOGETHER",
    "x = pass(t, x); TAIL",
    EXCHANGE,
]
TAIL = [
    "ALONE",
    "ALONE if (DIVERGENT) out[gid] += x;",
    "for (int i = 0; i < n / 32; ++i) x += in[gid + i]; if (DIVERGENT) out[gid] ^= x;",
]
BODIES = [
    "ALONE TAIL",
    "TOGETHER",
    "ALONE TOGETHER",
    "if (gid >= n) return; TOGETHER",
    "TOGETHER if (DIVERGENT) return; TAIL",
    "if (gid >= n) return; TOGETHER if (DIVERGENT) return; TAIL",
    "if (UNIFORM) { TOGETHER if (DIVERGENT) return; TAIL }",
]


def body(rng):
    text = rng.choice(BODIES)
    for depth in range(5):
        choices = {
            "TOGETHER": TOGETHER if depth < 2 else [EXCHANGE],
            "TAIL": TAIL,
            "ALONE": ALONE + SIMPLE if depth < 3 else SIMPLE,
        }
        words = text.split()
        text = " ".join(rng.choice(choices.get(word, [word])) for word in words)
    for name, tests in ("UNIFORM", UNIFORM), ("DIVERGENT", DIVERGENT):
        while name in text:
            text = text.replace(name, rng.choice(tests), 1)
    return text


def main(seed, count):
    rng = random.Random(seed)
    print(HELPERS)
    for index in range(count):
        print(f"kernel void k{index}(global const uint *in, global uint *out, int n)")
        print("{")
        print("  local uint t[16];")
        print("  uint gid = get_global_id(0), lid = get_local_id(0), x = in[gid];")
        print(f"  {body(rng)}\n}}")


main(*map(int, sys.argv[1:]))
