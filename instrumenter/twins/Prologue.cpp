#include "twins/Prologue.h"

namespace gpuinstr::twins {
namespace {

using llvm::Twine;

/// Sets Result to the position of Index in a space of Size, x first.
void flatten(const char *Result, const char *Index, const char *Size,
             WarpCode &Code) {
  Code.emit(Twine("mov.u32 ") + Result + ", " + Index + ".z");
  for (const char *Axis : {".y", ".x"}) {
    Code.emit(Twine("mov.u32 #a, ") + Size + Axis);
    Code.emit(Twine("mov.u32 #b, ") + Index + Axis);
    Code.emit(Twine("mad.lo.u32 ") + Result + ", " + Result + ", #a, #b");
  }
}

/// Each thread of the grid takes one counter. #n is its place in its block.
void writeGathering(uint32_t Counters, WarpCode &Code) {
  Code.emit(".reg .b64 #results, #at, #sum");
  Code.emit("mov.u32 #left, %ctaid.x");
  for (const char *Axis : {"x", "y", "z"}) {
    Code.emit(Twine("mov.u32 #a, %ntid.") + Axis);
    Code.emit("mul.lo.u32 #left, #left, #a");
  }
  Code.emit("add.u32 #n, #n, #left");
  Code.emit("setp.ge.u32 #p, #n, " + Twine(Counters));
  Code.emit("@#p ret");
  Code.emit("mad.wide.u32 #at, #n, 8, #table");
  Code.emit("mov.u64 #sum, 1");
  const auto Address = [&](uint64_t Copy) {
    return "[#at+" + std::to_string(Copy * Counters * sizeof(uint64_t)) + "]";
  };
  for (uint64_t Copy = 0; Copy < TableCopies; ++Copy) {
    Code.emit("ld.global.u64 #wide, " + Address(Copy));
    Code.emit("add.u64 #sum, #sum, #wide");
  }
  for (uint64_t Copy = 0; Copy < TableCopies; ++Copy)
    Code.emit("st.global.u64 " + Address(Copy) + ", 0");
  Code.emit("ld.param.u64 #results, [gpuinstr_results]");
  Code.emit("setp.eq.u64 #p, #results, 0");
  Code.emit("@#p ret");
  // Another stream may use the table as soon as the host has the results.
  Code.emit("membar.gl");
  Code.emit("mad.wide.u32 #at, #n, 8, #results");
  Code.emit("st.volatile.global.u64 [#at], #sum");
  Code.emit("ret");
}

/// A hash chooses one block in each run, so that no period of the grid is
/// missed.
void writeChoiceOfBlock(WarpCode &Code) {
  flatten("#address", "%ctaid", "%nctaid", Code);
  Code.emit("shr.u32 #key, #address, #group");
  Code.emit("mad.lo.u32 #key, #key, 0x9E3779B1, 0x7F4A7C15");
  Code.emit("shr.u32 #a, #key, 15");
  Code.emit("xor.b32 #key, #key, #a");
  Code.emit("mul.lo.u32 #key, #key, 0x85EBCA6B");
  Code.emit("shr.u32 #key, #key, 8");
  Code.emit("xor.b32 #key, #key, #address");
  Code.emit("bfe.u32 #key, #key, 0, #group");
  Code.emit("setp.ne.b32 #p, #key, 0");
  Code.emit("@#p bra.uni " + PlainLabel);
}

} // namespace

void writePrologue(uint32_t Counters, WarpCode &Code, llvm::raw_ostream &Out) {
  Code.emit("ld.param.u64 #table, [gpuinstr_table]");
  Code.emit("ld.param.u32 #group, [gpuinstr_shift]");
  Code.emit("setp.ne.u32 #p, #group, " + Twine(Gather));
  Code.emit("@#p bra.uni $gpuinstr_run");
  flatten("#n", "%tid", "%ntid", Code);
  writeGathering(Counters, Code);
  Out << "$gpuinstr_run:\n";
  writeChoiceOfBlock(Code);
  // Were the address the same in all lanes, ptxas would wrap each addition in
  // code that combines the lanes' values.
  Code.emit("mov.u32 #a, %smid");
  Code.emit("mov.u32 #b, %laneid");
  Code.emit("add.u32 #a, #a, #b");
  Code.emit("and.b32 #a, #a, " + Twine(TableCopies - 1));
  Code.emit("mad.wide.u32 #table, #a, " + Twine(Counters * sizeof(uint64_t)) +
            ", #table");
  flatten("#n", "%tid", "%ntid", Code);
  Code.emit("setp.eq.b32 #p, #n, 0");
  Code.emit("@#p red.global.add.u64 [#table+" +
            Twine(SampledBlocks * sizeof(uint64_t)) + "], 1");
}

} // namespace gpuinstr::twins
