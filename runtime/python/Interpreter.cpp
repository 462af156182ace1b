#include "python/Interpreter.h"

#include "core/Hash.h"
#include "core/Utf8.h"

#include <array>

namespace gpuinstr::python {

struct Layout {
  std::string_view Release;
  /// In a PyThreadState: the innermost frame, or the _PyCFrame that has it.
  unsigned Innermost;
  std::optional<unsigned> InCFrame;
  /// These three are in a frame.
  unsigned Code;
  unsigned Caller;
  unsigned Instruction;
  /// These four are in a PyCodeObject. Without Instructions, a frame holds the
  /// index of its instruction instead of a pointer to it.
  unsigned File;
  unsigned Function;
  unsigned LineTable;
  std::optional<unsigned> Instructions;
  /// In a str object that is all ASCII: its characters.
  unsigned Characters;
  /// In a PyCodeObject: a number that the interpreter never gives to other
  /// code.
  std::optional<unsigned> Version = {};
};

namespace {

// For 64-bit builds with the GIL, from each release's headers.
constexpr std::array<Layout, 5> Layouts = {{
    {"3.10.", 24, {}, 32, 24, 96, 104, 112, 120, {}, 48},
    {"3.11.", 56, 8, 32, 48, 56, 112, 128, 136, 184, 48},
    {"3.12.", 56, 0, 0, 8, 56, 112, 128, 136, 192, 40, 92},
    {"3.13.", 72, {}, 0, 8, 56, 112, 128, 136, 200, 40, 92},
    {"3.14.", 72, {}, 0, 8, 56, 112, 128, 136, 208, 40, 92},
}};
constexpr unsigned TypeInObject = 8;
constexpr unsigned LengthInString = 16;
/// From 3.14 on, a frame keeps flags in the low bits of its code's address.
constexpr uintptr_t TagBits = 3;

template <typename Word = uintptr_t> Word fieldAt(uintptr_t Address) {
  return *reinterpret_cast<const Word *>(Address);
}

/// 0 if the object has gone.
uintptr_t fieldIfMapped(uintptr_t Object, unsigned Offset) {
  uintptr_t Word = 0;
  return Object && os::copyIfMapped(&Word, Object + Offset, sizeof Word) ? Word
                                                                         : 0;
}

template <typename Pointer>
bool bindIn(const os::ModuleTables &Module, const char *Name, Pointer &Into) {
  Into = reinterpret_cast<Pointer>(Module.definition(Name));
  return Into != Pointer();
}

} // namespace

bool Interpreter::bind(const os::ModuleTables &Module) {
  constexpr int HashSlot = 59;
  void *(*GetSlot)(void *Type, int Slot) = nullptr;
  // A program that embeds Python may have its own copies of the types.
  void *StringType = os::firstDefinition("PyUnicode_Type");
  void *BytesType = os::firstDefinition("PyBytes_Type");
  CodeType = reinterpret_cast<uintptr_t>(os::firstDefinition("PyCode_Type"));
  if (!StringType || !BytesType || !CodeType ||
      !bindIn(Module, "PyType_GetSlot", GetSlot))
    return false;
  Code = Module.code();
  HashString =
      reinterpret_cast<decltype(HashString)>(GetSlot(StringType, HashSlot));
  HashBytes =
      reinterpret_cast<decltype(HashBytes)>(GetSlot(BytesType, HashSlot));
  return (bindIn(Module, "Py_IsFinalizing", IsFinalizing) ||
          bindIn(Module, "_Py_IsFinalizing", IsFinalizing)) &&
         bindIn(Module, "PyGILState_GetThisThreadState", GetThisThreadState) &&
         bindIn(Module, "PyCode_Addr2Line", AddressToLine) &&
         bindIn(Module, "PyUnicode_GetLength", GetLength) &&
         bindIn(Module, "PyUnicode_ReadChar", ReadCharacter);
}

const Interpreter *Interpreter::find(std::string &Unknown) {
  Interpreter Found;
  std::string Release;
  os::forEachModule([&](const os::ModuleTables &Module) {
    const char *(*GetVersion)() = nullptr;
    if (!Release.empty() || !bindIn(Module, "Py_GetVersion", GetVersion))
      return;
    const std::string_view Text = GetVersion();
    Release = Text.substr(0, Text.find(' '));
    if (Module.definition("_Py_DecRefShared"))
      Release += " without the GIL";
    else if (Module.definition("PyModule_Create2TraceRefs"))
      Release += " with reference tracing";
    else
      for (const Layout &Known : Layouts)
        if (Release.rfind(Known.Release, 0) == 0 && Found.bind(Module))
          Found.At = &Known;
  });
  if (Found.At)
    return new Interpreter(Found);
  Unknown = Release;
  return nullptr;
}

uintptr_t Interpreter::currentThread() const {
  return IsFinalizing() ? 0 : GetThisThreadState();
}

uintptr_t Interpreter::innermostFrame(uintptr_t Thread) const {
  const uintptr_t Found = fieldAt(Thread + At->Innermost);
  return Found && At->InCFrame ? fieldAt(Found + *At->InCFrame) : Found;
}

Interpreter::Position Interpreter::positionOf(uintptr_t Thread) const {
  const uintptr_t Innermost = innermostFrame(Thread);
  return {Innermost, Innermost ? fieldAt(Innermost + At->Code) : 0};
}

bool Interpreter::isAt(uintptr_t Thread, Position Before) const {
  return Before.Innermost && !IsFinalizing() &&
         innermostFrame(Thread) == Before.Innermost &&
         fieldAt(Before.Innermost + At->Code) == Before.Code;
}

void Interpreter::readFrames(uintptr_t Thread, std::vector<Frame> &Into) const {
  for (uintptr_t Next = innermostFrame(Thread); Next;
       Next = fieldAt(Next + At->Caller)) {
    const uintptr_t Running = fieldAt(Next + At->Code) & ~TagBits;
    // A frame that marks a call from C has no code.
    if (!Running || fieldAt(Running + TypeInObject) != CodeType)
      continue;
    constexpr int InstructionSize = 2;
    Into.push_back(
        {Running,
         At->Instructions
             ? static_cast<int>(fieldAt(Next + At->Instruction) -
                                (Running + *At->Instructions))
             : fieldAt<int>(Next + At->Instruction) * InstructionSize});
  }
}

bool Interpreter::isIn(uintptr_t Thread, std::string_view Function) const {
  uintptr_t Innermost = fieldIfMapped(Thread, At->Innermost);
  if (At->InCFrame)
    Innermost = fieldIfMapped(Innermost, *At->InCFrame);
  const uintptr_t Running = fieldIfMapped(Innermost, At->Code) & ~TagBits;
  const uintptr_t Name = fieldIfMapped(Running, At->Function);
  std::array<char, 128> Object{};
  size_t Length = 0;
  if (!Name || At->Characters + Function.size() > Object.size() ||
      !os::copyIfMapped(Object.data(), Name, At->Characters + Function.size()))
    return false;
  std::memcpy(&Length, &Object[LengthInString], sizeof Length);
  return Length == Function.size() && Function == &Object[At->Characters];
}

uint64_t Interpreter::hashOf(Frame Place) const {
  // Each interpreter numbers its own code, and gives 0 once it has run out.
  if (const uint32_t Version =
          At->Version ? fieldAt<uint32_t>(Place.Code + *At->Version) : 0)
    return sumHash(Place.Code, Version, Place.Offset);
  // The line table counts from the first line, which a negative offset gives.
  return sumHash(HashString(fieldAt(Place.Code + At->File)),
                 HashString(fieldAt(Place.Code + At->Function)),
                 HashBytes(fieldAt(Place.Code + At->LineTable)),
                 AddressToLine(Place.Code, -1), Place.Offset);
}

std::string Interpreter::fileOf(Frame Place) const {
  return textOf(fieldAt(Place.Code + At->File));
}

std::string Interpreter::functionOf(Frame Place) const {
  return textOf(fieldAt(Place.Code + At->Function));
}

std::string Interpreter::textOf(uintptr_t String) const {
  // Python keeps each byte of a path that is not UTF-8 as one of these.
  constexpr uint32_t EscapedBytes = 0xdc80;
  std::string Text;
  for (ptrdiff_t I = 0, Length = GetLength(String); I < Length; ++I)
    if (const uint32_t Next = ReadCharacter(String, I);
        Next - EscapedBytes < 0x80)
      Text += static_cast<char>(Next);
    else
      appendUtf8(Next, Text);
  return Text;
}

} // namespace gpuinstr::python
