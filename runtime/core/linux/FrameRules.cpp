// Reads DWARF's call frame information, as the Linux Standard Base describes it
// for .eh_frame. Only the rules that compilers use for ordinary functions are
// understood.
#include "core/Os.h"

#include <cstring>

#ifdef __x86_64__

struct UnwindBases {
  void *Text;
  void *Data;
  void *Function;
};
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const uint8_t *_Unwind_Find_FDE(void *Address, UnwindBases *Bases);

namespace gpuinstr::os {
namespace {

/// One common information entry, or one function's entry.
class FrameEntry {
public:
  explicit FrameEntry(const uint8_t *Start) : Next(Start) {
    const auto Length = fixed<uint32_t>();
    End = Next + Length;
  }

  bool isDone() const { return Next >= End; }
  const uint8_t *position() const { return Next; }
  void skip(size_t Bytes) { Next += Bytes; }
  uint8_t byte() { return *Next++; }

  template <typename Word> Word fixed() {
    Word Value;
    std::memcpy(&Value, Next, sizeof Value);
    Next += sizeof Value;
    return Value;
  }

  int64_t leb128(bool IsSigned = false) {
    uint64_t Value = 0;
    unsigned Shift = 0;
    uint8_t Part = 0x80;
    for (; (Part & 0x80) && Shift < 64; Shift += 7)
      Value |= uint64_t{(Part = byte()) & 0x7fU} << Shift;
    const bool IsNegative = IsSigned && (Part & 0x40) && Shift < 64;
    return static_cast<int64_t>(IsNegative ? Value | ~uint64_t{0} << Shift
                                           : Value);
  }

private:
  const uint8_t *Next;
  const uint8_t *End;
};

/// The size of a pointer in a DW_EH_PE encoding; 0 if that varies.
size_t encodedSize(uint8_t Encoding) {
  constexpr uint8_t Sizes[] = {8, 0, 2, 4, 8, 0, 0, 0};
  return Sizes[Encoding & 7];
}

/// Runs the instructions that describe a function, up to one address in it.
class FrameProgram {
public:
  explicit FrameProgram(uint64_t WantedOffset) : WantedOffset(WantedOffset) {}

  FrameRule run(const uint8_t *FunctionsEntry) {
    FrameEntry Own(FunctionsEntry);
    const uint8_t *Link = Own.position();
    FrameEntry Common(Link - Own.fixed<uint32_t>());
    if (!readHeaders(Common, Own) || !execute(Common))
      return {FrameRule::Complex};
    Initial = Now;
    if (!execute(Own))
      return {FrameRule::Complex};
    if (Now.HasNoCaller)
      return {FrameRule::Outermost};
    if (Now.BaseIsStored && Now.RbpPointsAtCallers)
      return {FrameRule::Realigned, static_cast<int32_t>(Now.Offset)};
    if (Now.BaseIsStored || Now.RbpPointsAtCallers ||
        (Now.Register != Rsp && Now.Register != Rbp))
      return {FrameRule::Complex};
    return {Now.Register == Rsp ? FrameRule::StackPointer
                                : FrameRule::FramePointer,
            static_cast<int32_t>(Now.Offset), Now.SavedRbp};
  }

private:
  enum : uint8_t { Rbp = 6, Rsp = 7, ReturnAddress = 16 };
  static constexpr int64_t WordStep = -8;

  struct Row {
    int64_t Register = Rsp;
    int64_t Offset = 0;
    int16_t SavedRbp = 0;
    bool HasNoCaller = false;
    bool BaseIsStored = false;
    bool RbpPointsAtCallers = false;
  };

  static bool readHeaders(FrameEntry &Common, FrameEntry &Own) {
    Common.skip(sizeof(uint32_t) + 1);
    const std::string_view Extras =
        reinterpret_cast<const char *>(Common.position());
    Common.skip(Extras.size() + 1);
    if ((Extras != "zR" && Extras != "zPLR" && Extras != "zPR") ||
        Common.leb128() != 1 || Common.leb128(true) != WordStep ||
        Common.byte() != ReturnAddress)
      return false;
    // The encoding of addresses is the last of the extra bytes.
    Common.skip(Common.leb128() - 1);
    const size_t AddressSize = encodedSize(Common.byte());
    if (!AddressSize)
      return false;
    Own.skip(2 * AddressSize);
    Own.skip(Own.leb128());
    return true;
  }

  static bool isNeeded(int64_t Register) {
    return Register == Rbp || Register == Rsp || Register == ReturnAddress;
  }

  bool save(int64_t Register, int64_t Steps) {
    if (Register != Rbp)
      return !isNeeded(Register) || (Register == ReturnAddress && Steps == 1);
    Now.RbpPointsAtCallers = false;
    Now.SavedRbp = static_cast<int16_t>(Steps * WordStep);
    return Now.SavedRbp == Steps * WordStep;
  }

  void restore(int64_t Register) {
    if (Register != Rbp)
      return;
    Now.SavedRbp = Initial.SavedRbp;
    Now.RbpPointsAtCallers = false;
  }

  // The only expressions that are understood are those that GCC writes for a
  // function that aligns its stack. cuBLAS has thousands of those.
  enum : uint8_t { RbpPlus = 0x76, Load = 0x06 };

  bool defineBaseByExpression(FrameEntry &In) {
    const int64_t Length = In.leb128();
    const uint8_t *End = In.position() + Length;
    if (In.byte() != RbpPlus)
      return false;
    Now.Offset = In.leb128(true);
    return Now.BaseIsStored = In.byte() == Load && In.position() == End;
  }

  bool saveByExpression(FrameEntry &In) {
    const int64_t Register = In.leb128();
    const int64_t Length = In.leb128();
    if (!isNeeded(Register)) {
      In.skip(Length);
      return true;
    }
    return Now.RbpPointsAtCallers = Register == Rbp && Length == 2 &&
                                    In.byte() == RbpPlus && In.byte() == 0;
  }

  bool restoreState() {
    if (Remembered.empty())
      return false;
    Now = Remembered.back();
    Remembered.pop_back();
    return true;
  }

  bool execute(FrameEntry &In) {
    while (!In.isDone() && Reached <= WantedOffset)
      if (!step(In))
        return false;
    return true;
  }

  enum : uint8_t {
    Nop = 0x00,
    Advance1 = 0x02,
    Advance2 = 0x03,
    Advance4 = 0x04,
    Undefined = 0x07,
    RememberState = 0x0a,
    RestoreState = 0x0b,
    DefineBase = 0x0c,
    DefineBaseRegister = 0x0d,
    DefineBaseOffset = 0x0e,
    DefineBaseByExpression = 0x0f,
    SaveByExpression = 0x10,
    ArgumentsSize = 0x2e,
    // These three have their first operand in the low six bits.
    Advance = 0x40,
    Save = 0x80,
    Restore = 0xc0,
  };

  bool step(FrameEntry &In) {
    const uint8_t Code = In.byte();
    const uint8_t Operand = Code & 0x3f;
    switch (Code < Advance ? Code : Code - Operand) {
    case Nop:
      return true;
    case Advance:
      Reached += Operand;
      return true;
    case Advance1:
      Reached += In.byte();
      return true;
    case Advance2:
      Reached += In.fixed<uint16_t>();
      return true;
    case Advance4:
      Reached += In.fixed<uint32_t>();
      return true;
    case Save:
      return save(Operand, In.leb128());
    case Restore:
      restore(Operand);
      return true;
    case Undefined:
      return Now.HasNoCaller = In.leb128() == ReturnAddress;
    case RememberState:
      Remembered.push_back(Now);
      return true;
    case RestoreState:
      return restoreState();
    case DefineBaseByExpression:
      return defineBaseByExpression(In);
    case SaveByExpression:
      return saveByExpression(In);
    case DefineBase:
      Now.BaseIsStored = false;
      Now.Register = In.leb128();
      [[fallthrough]];
    case DefineBaseOffset:
      Now.Offset = In.leb128();
      return true;
    case DefineBaseRegister:
      Now.Register = In.leb128();
      return true;
    case ArgumentsSize:
      In.leb128();
      return true;
    default:
      return false;
    }
  }

  const uint64_t WantedOffset;
  uint64_t Reached = 0;
  Row Now;
  Row Initial;
  std::vector<Row> Remembered;
};

} // namespace

FrameRule frameRuleAt(uintptr_t ReturnAddress) {
  // The call may be its function's last instruction.
  const uintptr_t InCall = ReturnAddress - 1;
  UnwindBases Bases{};
  const uint8_t *Entry =
      _Unwind_Find_FDE(reinterpret_cast<void *>(InCall), &Bases);
  if (!Entry)
    return {FrameRule::Outermost};
  return FrameProgram(InCall - reinterpret_cast<uintptr_t>(Bases.Function))
      .run(Entry);
}

} // namespace gpuinstr::os

#else

gpuinstr::os::FrameRule gpuinstr::os::frameRuleAt(uintptr_t) {
  return {FrameRule::Complex};
}

#endif
