"""Compares the machine code of each function in one cubin with that in another.

Usage: same_kernels.py PLAIN OTHER
"""

import struct
import sys
from pathlib import Path


def functions(image):
    (table,) = struct.unpack_from("Q", image, 0x28)
    size, count, names = struct.unpack_from("3H", image, 0x3A)
    sections = [
        struct.unpack_from("=I20xQQ", image, table + size * at) for at in range(count)
    ]
    found = {}
    for name, offset, length in sections:
        start = sections[names][1] + name
        name = image[start : image.index(0, start)]
        if name.startswith(b".text."):
            found[name] = image[offset : offset + length]
    return found


if __name__ == "__main__":
    plain, other = (functions(Path(path).read_bytes()) for path in sys.argv[1:])
    same = sum(other.get(name) == code for name, code in plain.items())
    print(f"{same} are the same, {len(plain) - same} differ")
