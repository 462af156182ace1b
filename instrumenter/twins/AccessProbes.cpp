#include "twins/AccessProbes.h"

#include "llvm/Support/MathExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using llvm::Twine;
using Kind = Access::Kind;
using Space = Access::Space;

constexpr unsigned WordBytes = 4;
/// A round of shared memory serves one word from each of 32 banks.
constexpr unsigned RoundBytes = 128;

/// Turns #n, a number of values, into the sectors of 32 bytes that they fill.
uint32_t addFilledSectors(unsigned Bytes, WarpCode &Code) {
  Code.emit("mad.lo.u32 #n, #n, " + Twine(Bytes) + ", 31");
  Code.emit("shr.u32 #n, #n, 5");
  return Code.addNumber();
}

void probeGlobal(const Access &Own, uint32_t Requests, WarpCode &Code) {
  const bool Loads = Own.Is == Kind::Load;
  FigureTable &Into = Code.Figures;
  Into.add(Loads ? Figure::GlobalLoads : Figure::GlobalStores, Requests);
  if (Own.Bytes == 8)
    Into.add(Figure::WideAccesses, Requests);
  Code.countDistinct("#address");
  Into.add(Loads ? Figure::GlobalLoadBytes : Figure::GlobalStoreBytes,
           Code.addNumber(), Own.Bytes);
  Into.add(Figure::IdealSectors, addFilledSectors(Own.Bytes, Code));
  Code.emit("shr.u32 #key, #address, 5");
  Code.countDistinct("#key");
  Into.add(Loads ? Figure::GlobalLoadSectors : Figure::GlobalStoreSectors,
           Code.addNumber());
}

// Local memory is interleaved: a sector holds one word of each of eight lanes.
void probeLocal(const Access &Own, uint32_t Requests, WarpCode &Code) {
  const unsigned Words = std::max(Own.Bytes / WordBytes, 1U);
  Code.Figures.add(Figure::LocalRequests, Requests);
  Code.emit("popc.b32 #n, #live");
  Code.Figures.add(Figure::IdealLocalSectors, addFilledSectors(WordBytes, Code),
                   Words);
  Code.emit("shr.u32 #a, #lane, 3");
  Code.emit("bfi.b32 #key, #a, #address, 0, 2");
  Code.countDistinct("#key");
  Code.Figures.add(Figure::LocalSectors, Code.addNumber(), Words);
}

void probeAtomic(bool IsShared, uint32_t Requests, WarpCode &Code) {
  Code.Figures.add(IsShared ? Figure::SharedAtomics : Figure::GlobalAtomics,
                   Requests);
  Code.emit("popc.b32 #n, #live");
  Code.Figures.add(Figure::AtomicLanes, Code.addNumber());
  Code.countDistinct("#address");
  Code.Figures.add(Figure::AtomicAddresses, Code.addNumber());
}

/// A wide access is served for a half or a quarter of the warp at a time. A
/// load serves twice as many if each lane shares its address with the lane next
/// to it, or each with the lane two away. Sets #group to the first lane of this
/// lane's part, and #mates to the part's live lanes below this one.
void findPartOfWarp(const Access &Own, WarpCode &Code) {
  const auto Lanes = static_cast<int>(RoundBytes / Own.Bytes);
  Code.emit("mov.b32 #group, " + Twine(-Lanes));
  if (Own.Is == Kind::Load && !Own.MatrixRows) {
    Code.emit("not.b32 #mates, #live");
    Code.emit("or.b32 #mates, #mates, #peers");
    for (const unsigned Distance : {1, 2}) {
      Code.emit("xor.b32 #a, #lane, " + Twine(Distance));
      Code.emit("bfe.u32 #a, #mates, #a, 1");
      Code.emit("setp.eq.and.b32 #p, #a, 0, #on");
      Code.emit("vote.sync.any.pred #q, #p, #active");
      Code.emit("@!#q mov.b32 #group, " + Twine(-2 * Lanes));
    }
  }
  Code.emit("and.b32 #group, #group, #lane");
  Code.emit("shl.b32 #mates, -1, #group");
  Code.emit("and.b32 #mates, #mates, #before");
}

// Each different value in a bank takes a round of its own. So the lanes number
// their values within each bank, and each number that is used is one round.
void probeShared(const Access &Own, uint32_t Requests, WarpCode &Code) {
  const bool Loads = Own.Is == Kind::Load;
  const unsigned Width = std::max(Own.Bytes, WordBytes);
  FigureTable &Into = Code.Figures;
  Into.add(Loads ? Figure::SharedLoads : Figure::SharedStores, Requests);
  Code.emit("shr.u32 #key, #address, " + Twine(llvm::Log2_32(Width)));
  Code.countDistinct("#key");
  Into.add(Loads ? Figure::SharedLoadBytes : Figure::SharedStoreBytes,
           Code.addNumber(), Own.Bytes);
  if (Width == WordBytes) {
    Into.add(Figure::IdealRounds, Requests);
    Code.emit("mov.b32 #group, 0");
    Code.emit("mov.b32 #mates, #before");
  } else {
    Code.match("#peers", "#key");
    findPartOfWarp(Own, Code);
    Code.countFirsts("#mates");
    Into.add(Figure::IdealRounds, Code.addNumber());
    Code.emit("and.b32 #a, #peers, #mates");
    Code.countFirsts("#a");
  }
  // Values that lie within one round's bytes are all in different banks.
  Code.emit("shfl.sync.idx.b32 #a, #key, 0, 31, #active");
  Code.emit("sub.u32 #a, #key, #a");
  Code.emit("setp.ge.u32 #p, #a, " + Twine(RoundBytes / Width));
  Code.emit("mov.b32 #peers, 0");
  Code.emit("and.b32 #key, #key, " + Twine(RoundBytes / Width - 1));
  Code.matchUnlessPlain("#peers", "#key");
  Code.emit("and.b32 #a, #peers, #firsts");
  Code.emit("and.b32 #a, #a, #mates");
  Code.emit("popc.b32 #a, #a");
  Code.emit("selp.b32 #a, #a, 0, #first");
  Code.emit("mad.lo.u32 #key, #group, 32, #a");
  Code.countDistinct("#key");
  Into.add(Figure::Rounds, Code.addNumber());
}

void probeIn(Space In, const Access &Own,
             llvm::ArrayRef<std::string> Conditions, uint32_t Warps,
             WarpCode &Code) {
  Code.begin(Conditions);
  const uint32_t Requests = Conditions.empty() ? Warps : Code.addOne();
  if (Own.Is == Kind::Atomic)
    probeAtomic(In == Space::Shared, Requests, Code);
  else if (In == Space::Shared)
    probeShared(Own, Requests, Code);
  else if (In == Space::Local)
    probeLocal(Own, Requests, Code);
  else
    probeGlobal(Own, Requests, Code);
  Code.end();
}

constexpr std::pair<Space, const char *> Spaces[] = {{Space::Global, "global"},
                                                     {Space::Shared, "shared"},
                                                     {Space::Local, "local"}};

} // namespace

void declareHeldAccesses(size_t Count, WarpCode &Code) {
  const std::string Many = "<" + std::to_string(Count + 1) + ">";
  Code.emit(".reg .b32 #held" + Many);
  for (const char *Name : {"guard", "global", "shared", "local"})
    Code.emit(Twine(".reg .pred #") + Name + Many);
}

void holdAccess(const Access &Own, StringRef Guard, size_t Number,
                const ptx::Registers &Declared, WarpCode &Code) {
  const std::string Into = std::to_string(Number) + ", ";
  const StringRef Base = Own.At.Base;
  const bool HasRegister = Declared.contains(Base);
  // The low half of an address tells lanes apart. A variable's address is the
  // same in all of them.
  Code.emit(HasRegister ? "cvt.u32.u32 #held" + Into + Base.str()
                        : "mov.b32 #held" + Into + "0");
  if (const bool IsNegated = Guard.consume_front("!"); !Guard.empty())
    Code.emit(Twine(IsNegated ? "not" : "mov") + ".pred #guard" + Into + Guard);
  if (Own.In == Space::Generic)
    for (const auto &[In, Name] : Spaces)
      Code.emit(Twine("isspacep.") + Name + " #" + Name + Into + Base);
}

void probeAccess(const Access &Own, bool IsGuarded, size_t Number,
                 uint32_t Warps, WarpCode &Code) {
  const std::string Suffix = std::to_string(Number);
  Code.emit("add.s32 #address, #held" + Suffix + ", " +
            Twine(static_cast<int32_t>(Own.At.Offset)));
  llvm::SmallVector<std::string, 2> Conditions;
  if (IsGuarded)
    Conditions.push_back("#guard" + Suffix);
  if (Own.MatrixRows) {
    Code.emit("setp.lt.u32 #isRow, #lane, " + Twine(Own.MatrixRows));
    Conditions.emplace_back("#isRow");
  }
  if (Own.In != Space::Generic)
    return probeIn(Own.In, Own, Conditions, Warps, Code);
  Conditions.emplace_back();
  for (const auto &[In, Name] : Spaces) {
    Conditions.back() = "#" + (Name + Suffix);
    if (In != Space::Local || Own.Is != Kind::Atomic)
      probeIn(In, Own, Conditions, Warps, Code);
  }
}

} // namespace gpuinstr::twins
