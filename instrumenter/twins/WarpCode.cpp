#include "twins/WarpCode.h"

#include "llvm/ADT/SmallString.h"

namespace gpuinstr::twins {

using llvm::StringRef;
using llvm::Twine;

void WarpCode::emit(const Twine &Statement) {
  llvm::SmallString<128> Storage;
  Out << '\t';
  for (const char Next : Statement.toStringRef(Storage))
    Next == '#' ? Out << "%gpuinstr_" : Out << Next;
  Out << ";\n";
}

void WarpCode::declareRegisters() {
  emit(".reg .b64 #table, #wide, #added<4>");
  emit(".reg .b32 #lane, #lower, #active, #live, #before, #peers, #firsts, #n");
  emit(".reg .b32 #address, #key, #group, #mates, #left, #a, #b");
  emit(".reg .pred #on, #leads, #first, #p, #q, #isRow");
}

void WarpCode::begin(llvm::ArrayRef<std::string> Conditions) {
  emit("activemask.b32 #active");
  emit("mov.pred #on, 1");
  for (const std::string &Next : Conditions) {
    StringRef Name = Next;
    const bool IsNegated = Name.consume_front("!");
    emit(Twine(IsNegated ? "not" : "mov") + ".pred #p, " + Name);
    emit("and.pred #on, #on, #p");
  }
  emit(Conditions.empty() ? "mov.b32 #live, #active"
                          : "vote.sync.ballot.b32 #live, #on, #active");
  emit("and.b32 #before, #live, #lower");
  emit("setp.eq.and.b32 #leads, #before, 0, #on");
}

void WarpCode::match(StringRef Result, StringRef Key) {
  if (HasMatch)
    return emit("match.any.sync.b32 " + Result + ", " + Key + ", #active");
  // Each turn settles the lanes that share the highest remaining lane's key.
  emit("mov.b32 #left, #active");
  Out << "\t{\n$gpuinstr_match:\n";
  emit("bfind.u32 #b, #left");
  emit("shfl.sync.idx.b32 #b, " + Key + ", #b, 31, #active");
  emit("setp.eq.b32 #p, #b, " + Key);
  emit("vote.sync.ballot.b32 #b, #p, #active");
  emit("@#p mov.b32 " + Result + ", #b");
  emit("xor.b32 #left, #left, #b");
  emit("setp.ne.b32 #p, #left, 0");
  emit("@#p bra.uni $gpuinstr_match");
  Out << "\t}\n";
}

void WarpCode::countFirsts(StringRef Lanes) {
  emit("setp.eq.and.b32 #first, " + Lanes + ", 0, #on");
  emit("vote.sync.ballot.b32 #firsts, #first, #active");
  emit("popc.b32 #n, #firsts");
}

void WarpCode::matchUnlessPlain(StringRef Result, StringRef Key) {
  emit("setp.ne.or.b32 #p, #live, -1, #p");
  emit("vote.sync.any.pred #q, #p, #active");
  Out << "\t{\n";
  emit("@!#q bra.uni $gpuinstr_matched");
  match(Result, Key);
  Out << "$gpuinstr_matched:\n\t}\n";
}

// If the keys never fall, a lane is first unless its neighbour has its key.
void WarpCode::countDistinct(StringRef Key) {
  emit("shfl.sync.up.b32 #a, " + Key + ", 1, 0, #active");
  emit("setp.eq.b32 #p, #a, " + Key);
  emit("selp.b32 #peers, -1, 0, #p");
  emit("setp.gt.u32 #p, #a, " + Key);
  matchUnlessPlain("#peers", Key);
  emit("and.b32 #a, #peers, #before");
  countFirsts("#a");
}

uint32_t WarpCode::addNumber() {
  const std::string Register = "#added" + std::to_string(Additions.size());
  emit("cvt.u64.u32 " + Register + ", #n");
  return Additions.emplace_back(Figures.newCounter(), Register).first;
}

uint32_t WarpCode::addOne() {
  return Additions.emplace_back(Figures.newCounter(), "1").first;
}

void WarpCode::end() {
  for (const auto &[Counter, Value] : std::exchange(Additions, {}))
    emit("@#leads red.global.add.u64 [#table+" +
         Twine(Counter * sizeof(uint64_t)) + "], " + Value);
}

} // namespace gpuinstr::twins
