"""Writes each fuzzer's first inputs. Usage: seeds.py FOLDER"""

import re
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

OPTIONS = [
    "--strict\n--select\nf\ngcc\n-x\nc++\na.c\n-o\nb\n-Wl,-r\n-g3\n@g",
    "-arch=sm_35\n-gencode\narch=compute_50,code=[sm_50,sm_80]\n-code=sm_37\n-optf\ng",
    "GPUINSTR_MODE=light\nGPUINSTR_EXIT_WAIT=10\nGPUINSTR_API=both",
]
SELECTION = """# a comment
BEGIN_EXCLUDE_LIST
void space::run#(int *) C
"#run#" [{a.cu} {1,2}]
END_EXCLUDE_LIST
BEGIN_FILE_INCLUDE_LIST
src/*.c?
END_FILE_INCLUDE_LIST
BEGIN_INSTRUMENT_SECTION
loops routine="#"
END_INSTRUMENT_SECTION
"""
PTX = """.version 9.0
.target sm_90a
.address_size 64
.extern .func (.param .b32 r) far(.param .b32 a);
.shared .align 16 .b8 held[64];
.entry k(.param .align 8 .b8 p[16]) .maxntid 64, 1, 1 {
.reg .b32 %r<9>; .reg .pred %p<2>; .local .align 4 .b8 depot[8];
.loc 1 2 3, function_name $L, inlined_at 1 4 5
mov.u32 %r1, held; shl.b32 %r2, %r3, 4; mad.lo.s32 %r1, %r2, 16, %r1;
top: ld.shared.f32 %r4, [%r1]; ld.shared.f32 %r5, [%r1+4]; st.local.v2.u32 [depot], {};
cp.async.ca.shared.global [%r1], [%r2+-8], 16; atom.add.u32 %r6, [%r2], 1;
ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4}, [%r1]; /* a comment */
mma.sync.aligned.m16n8k16.f32 {%r4}, {%r5}; rem.u32 %r4, %r5, %r6;
{ .param .b32 a; call (r), far, (a); } @%p1 bra top; brx.idx %r1, list; }
.file 1 "a\\"b.cu"
.section .debug_str { $L: .b8 107,0 }
"""


def without_padding(recording):
    """Mutations would mostly land in the chunks' unused space."""
    if recording.startswith(b"GPUINMRG"):
        return recording.replace(b"/lib", b"/lic")
    header = bytearray(recording[:512])
    (offset,) = struct.unpack_from("I", header, 12)
    chunks = b""
    while offset < len(recording):
        magic, kind, size, thread, used = struct.unpack_from("4IQ", recording, offset)
        chunks += struct.pack("4IQ", magic, kind, 24 + used, thread, used)
        chunks += recording[offset + 24 : offset + 24 + used]
        offset += size
    struct.pack_into("I", header, 12, 512)
    struct.pack_into("Q", header, 120, 512 + len(chunks))
    # No real library is to be found and symbolised.
    return bytes(header) + chunks.replace(b"/lib", b"/lic")


def main(folder):
    tables = "".join(p.read_text() for p in ROOT.glob("instrumenter/driver/*.def"))
    known = re.findall(r'"(-[^"]*)"', tables)
    samples = sorted(ROOT.glob("test/Inputs/format-*/**/*.gpuinstr"))
    groups = ["\n".join(known[i : i + 8]) for i in range(0, len(known), 8)]
    hand_written = (ROOT / "test/ptx/twins.test").read_text().split("--- a.ptx")[1]
    seeds = {
        "options": [text.encode() for text in OPTIONS + groups],
        "ptx": [hand_written.encode(), PTX.encode(), b"1_0_1_0_1_0_1__a$2e_0_0_0_1_"],
        "selection": [SELECTION.encode(), SELECTION.encode("utf-16")],
        "reader": [without_padding(path.read_bytes()) for path in samples],
    }
    for name, inputs in seeds.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / name / f"seed{number}").write_bytes(data)


main(Path(sys.argv[1]))
