#include "object/Recursion.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

namespace gpuinstr {
namespace {

using namespace llvm::ELF;
using llvm::support::endian::read32le;

/// A section's number and an offset in it.
using Address = std::pair<uint32_t, uint64_t>;

/// An epilogue, with the sum or product that an optimiser can accumulate.
constexpr unsigned LongestEpilogue = 16;

/// The length of an x86 operand: its ModRM byte and what that brings with it.
size_t operandLength(llvm::StringRef Code) {
  if (Code.size() < 2)
    return Code.size();
  const unsigned Mode = static_cast<uint8_t>(Code[0]) >> 6;
  const bool HasIndex = Mode != 3 && (Code[0] & 7) == 4;
  const bool IsAbsolute = Mode == 0 && (Code[HasIndex] & 7) == 5;
  return 1 + HasIndex + (Mode == 1 ? 1 : Mode == 2 || IsAbsolute ? 4 : 0);
}

/// Whether an x86 operand is the memory at a register plus Offset.
bool hasDisplacement(llvm::StringRef Operand, uint64_t Offset) {
  switch (static_cast<uint8_t>(Operand[0]) >> 6) {
  case 0:
    return Offset == 0;
  case 1:
    return Offset == static_cast<uint8_t>(Operand[1]);
  case 2:
    return Operand.size() > 4 && Offset == read32le(Operand.data() + 1);
  default:
    return false;
  }
}

/// The length of a pop, a move or plain arithmetic; 0 for anything else.
size_t epilogueStepOnX86(llvm::StringRef Code) {
  const size_t Prefix = (Code[0] & 0xf0) == 0x40;
  Code = Code.drop_front(Prefix);
  const auto IsOneOf = [&](llvm::StringRef Opcodes) {
    return Opcodes.contains(Code.take_front());
  };
  if (IsOneOf("\x58\x59\x5a\x5b\x5d\x5e\x5f\xc9\x90") ||
      (Prefix && IsOneOf("\x5c")))
    return Prefix + 1;
  if (IsOneOf("\xb0\xb8"))
    return Prefix + (IsOneOf("\xb0") ? 2 : 5);
  if (Code.starts_with("\x0f\xaf"))
    return Prefix + 2 + operandLength(Code.substr(2));
  const size_t Constant = IsOneOf("\x81") ? 4 : IsOneOf("\x83") ? 1 : 0;
  return Constant || IsOneOf("\x01\x03\x09\x0b\x21\x23\x31\x33\x89\x8b\x8d") ||
                 (IsOneOf("\xff") && Code.size() > 1 && !(Code[1] & 0x30))
             ? Prefix + 1 + operandLength(Code.substr(1)) + Constant
             : 0;
}

bool returnsOnX86(llvm::StringRef Code, uint64_t At) {
  for (unsigned Step = 0; Step < LongestEpilogue && At < Code.size(); ++Step) {
    const llvm::StringRef Next = Code.substr(At);
    if (Next.starts_with("\xc3"))
      return true;
    if (Next.starts_with("\xeb") && Next.size() >= 2)
      At += 2 + static_cast<int8_t>(Next[1]);
    else if (Next.starts_with("\xe9") && Next.size() >= 5)
      At += 5 + static_cast<int32_t>(read32le(Next.data() + 1));
    else if (const size_t Length = epilogueStepOnX86(Next))
      At += Length;
    else
      return false;
  }
  return false;
}

int64_t branchDistanceOnArm(uint32_t Word) {
  return llvm::SignExtend64<26>(Word) * 4;
}

bool returnsOnArm(llvm::StringRef Code, uint64_t At) {
  for (unsigned Step = 0; Step < LongestEpilogue && At < Code.size(); ++Step) {
    const uint32_t Word = read32le(Code.data() + At);
    const bool IsHint = (Word & 0xfffff01f) == 0xd503201f;
    if ((Word & 0xfffff000) == 0xd65f0000)
      return true;
    if (Word >> 26 == 5)
      At += branchDistanceOnArm(Word);
    else if ((Word >> 26 & 7) == 5 && !IsHint)
      return false;
    else
      At += 4;
  }
  return false;
}

/// The calls that come last in each function. There is no disassembler: a byte
/// that looks like a call is one if it leads to the start of a function.
class LastCalls {
public:
  explicit LastCalls(const ElfObject &Object) : Object(Object) {
    for (const Section &Table : Object.Sections)
      for (const Relocation &Next : Table.Relocations) {
        const Section &Home = Object.Sections[Table.Header.sh_info];
        if (Home.isLoaded())
          Relocated[{Table.Header.sh_info, Next.Offset}] = &Next;
        noteRelocation(Home, Next);
      }
    for (const Symbol &Next : Object.Symbols)
      if (isUsersFunction(Next))
        Callees[{Next.Home, Next.Entry.st_value}];
      else if (Next.Home && llvm::StringRef(Next.Name).starts_with("_ZTV"))
        noteSlots(Next);
    for (const Symbol &Next : Object.Symbols)
      if (isUsersFunction(Next))
        scan(Next);
  }

  size_t countCycles() const {
    size_t Count = ThroughPointers;
    for (const auto &[Caller, List] : Callees)
      Count += llvm::count_if(List, [&, &Caller = Caller](const Address &To) {
        return leadsTo(To, Caller);
      });
    return Count;
  }

private:
  /// The C++ library's recursion is as deep as a balanced tree. NVTX and
  /// Thrust have functions that look like handlers, and do not recurse.
  static bool isUsersFunction(const Symbol &Next) {
    return Next.Home && Next.Entry.getType() == STT_FUNC &&
           llvm::none_of(std::array{"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx",
                                    "nvtx", "_ZN6thrust", "_ZNK6thrust"},
                         [&](const char *Start) {
                           return Next.Name.rfind(Start, 0) == 0;
                         });
  }

  void scan(const Symbol &Function) {
    const llvm::StringRef Code = Object.Sections[Function.Home].Bytes;
    const uint64_t Begin = Function.Entry.st_value;
    const uint64_t End =
        std::min<uint64_t>(Begin + Function.Entry.st_size, Code.size());
    const bool IsArm = Object.isForArm();
    // Most of C++'s virtual functions would pass for handlers.
    const bool IsHandler = Function.Name.rfind("_Z", 0) != 0 &&
                           AddressesTaken.contains({Function.Home, Begin});
    const auto Slot = Slots.find({Function.Home, Begin});
    for (uint64_t At = Begin; At + 4 <= End; At += IsArm ? 4 : 1)
      if (const std::optional<Address> Callee = calleeAt({Function.Home, At});
          Callee && Callees.contains(*Callee) &&
          (IsArm ? returnsOnArm(Code, At + 4) : returnsOnX86(Code, At + 5)))
        Callees[{Function.Home, Begin}].push_back(*Callee);
      else if (endsInPointerCall(Code, At, IsHandler) ||
               (Slot != Slots.end() && endsInPointerCall(Code, At, true) &&
                callsSlot(Code.slice(Begin, End), At - Begin, Slot->second)))
        ++ThroughPointers;
    // GCC hands control from one coroutine to the next by a tail call.
    ThroughPointers +=
        llvm::StringRef(Function.Name).ends_with(CoroutineSuffix);
  }

  /// An interpreter's handlers chain through a table, by `call *(base, index,
  /// 8)`, or through any pointer if they are themselves called by one.
  bool endsInPointerCall(llvm::StringRef Code, uint64_t At,
                         bool IsHandler) const {
    if (Object.isForArm())
      return IsHandler &&
             (read32le(Code.data() + At) & 0xfffffc1f) == 0xd63f0000 &&
             returnsOnArm(Code, At + 4);
    if (Code[At] != '\xff' || (Code[At + 1] & 0x38) != 0x10 ||
        Code[At + 1] == 0x15)
      return false;
    const bool IsTable =
        (Code[At + 1] & 7) == 4 && (Code[At + 2] & 0xc0) == 0xc0;
    return (IsTable || IsHandler) &&
           returnsOnX86(Code, At + 1 + operandLength(Code.substr(At + 1)));
  }

  /// A virtual function recurses through its own slot: by a call of it, or of
  /// a register that it was loaded into.
  bool callsSlot(llvm::StringRef Function, size_t Call, uint64_t Slot) const {
    if (Object.isForArm()) {
      for (size_t At = 0; At < Call; At += 4)
        if (read32le(Function.data() + At) >> 10 == (0x3e5000 | Slot / 8))
          return true;
      return false;
    }
    if (static_cast<uint8_t>(Function[Call + 1]) >> 6 != 3)
      return hasDisplacement(Function.substr(Call + 1), Slot);
    for (size_t At = 0; At < Call; ++At)
      if (Function[At] == '\x8b' &&
          hasDisplacement(Function.substr(At + 1), Slot))
        return true;
    return false;
  }

  void noteSlots(const Symbol &VirtualTable) {
    // The offset to the object's top and its type come before the functions.
    constexpr uint64_t FirstSlot = 16;
    const uint64_t Begin = VirtualTable.Entry.st_value;
    for (uint64_t At = FirstSlot; At < VirtualTable.Entry.st_size; At += 8)
      if (const Relocation *Next =
              Relocated.lookup({VirtualTable.Home, Begin + At})) {
        const Symbol &Target = Object.Symbols[Next->Symbol];
        Slots[{Target.Home, Target.Entry.st_value + Next->Addend}] =
            At - FirstSlot;
      }
  }

  void noteRelocation(const Section &Home, const Relocation &Next) {
    const Symbol &Target = Object.Symbols[Next.Symbol];
    const bool IsCall =
        Next.Type == (Object.isForArm() ? uint32_t{R_AARCH64_CALL26}
                                        : uint32_t{R_X86_64_PLT32});
    if (!Home.isLoaded() || Home.Name == ".eh_frame" || IsCall)
      return;
    // An x86 instruction's offset counts from its end.
    const int64_t Bias = Home.isCode() && !Object.isForArm() &&
                                 Next.Type != R_X86_64_32 &&
                                 Next.Type != R_X86_64_32S
                             ? 4
                             : 0;
    AddressesTaken.insert(
        {Target.Home, Target.Entry.st_value + Next.Addend + Bias});
  }

  std::optional<Address> calleeAt(const Address &Call) const {
    const auto [Home, At] = Call;
    const char *Bytes = Object.Sections[Home].Bytes.data() + At;
    const bool IsArm = Object.isForArm();
    if (IsArm ? read32le(Bytes) >> 26 != 0x25
              : *Bytes != '\xe8' || At + 5 > Object.Sections[Home].Bytes.size())
      return std::nullopt;
    if (const Relocation *Named = Relocated.lookup({Home, At + !IsArm})) {
      const Symbol &Target = Object.Symbols[Named->Symbol];
      return Address{Target.Home,
                     Target.Entry.st_value + Named->Addend + (IsArm ? 0 : 4)};
    }
    return Address{Home, At + (IsArm ? branchDistanceOnArm(read32le(Bytes))
                                     : int64_t{5} + static_cast<int32_t>(
                                                        read32le(Bytes + 1)))};
  }

  bool leadsTo(const Address &From, const Address &Goal) const {
    llvm::DenseSet<Address> Seen = {From};
    for (std::vector<Address> Open = {From}; !Open.empty();) {
      const Address Next = Open.back();
      Open.pop_back();
      if (Next == Goal)
        return true;
      for (const Address &Callee : Callees.at(Next))
        if (Seen.insert(Callee).second)
          Open.push_back(Callee);
    }
    return false;
  }

  const ElfObject &Object;
  llvm::DenseMap<Address, const Relocation *> Relocated;
  llvm::DenseMap<Address, std::vector<Address>> Callees;
  llvm::DenseSet<Address> AddressesTaken;
  /// For each virtual function, its offset in its class's table.
  llvm::DenseMap<Address, uint64_t> Slots;
  size_t ThroughPointers = 0;
};

} // namespace

size_t countTailRecursions(const ElfObject &Object) {
  return LastCalls(Object).countCycles();
}

} // namespace gpuinstr
