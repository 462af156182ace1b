#include "driver/TwinAssembly.h"

#include "contract/Twins.h"
#include "twins/Twins.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/DataExtractor.h"

namespace gpuinstr {
namespace {

using llvm::StringRef;

struct MachineCode {
  /// By function.
  llvm::StringMap<StringRef> Instructions;
  llvm::StringMap<unsigned> Registers;
};

/// .nv.info is a list of attributes, each a form, a kind and a 16-bit size.
std::map<uint32_t, unsigned> registersBySymbol(StringRef Info) {
  constexpr uint8_t SizedForm = 4;
  constexpr uint8_t RegisterCount = 0x2f;
  std::map<uint32_t, unsigned> Counts;
  const llvm::DataExtractor Fields(Info, true, 8);
  for (uint64_t At = 0; Fields.isValidOffsetForDataOfSize(At, 4);) {
    const uint8_t Form = Fields.getU8(&At);
    const uint8_t Kind = Fields.getU8(&At);
    const uint16_t Size = Fields.getU16(&At);
    if (uint64_t Value = At; Form == SizedForm && Kind == RegisterCount) {
      const uint32_t Symbol = Fields.getU32(&Value);
      Counts[Symbol] = Fields.getU32(&Value);
    }
    At += Form == SizedForm ? Size : 0;
  }
  return Counts;
}

template <typename Value> Value orEmpty(llvm::Expected<Value> Read) {
  return llvm::expectedToStdOptional(std::move(Read)).value_or(Value());
}

MachineCode readCubin(StringRef Bytes) {
  MachineCode Read;
  const auto File =
      llvm::expectedToStdOptional(llvm::object::ELF64LEFile::create(Bytes));
  if (!File)
    return Read;
  std::map<uint32_t, unsigned> Registers;
  for (const auto &Section : orEmpty(File->sections())) {
    StringRef Name = orEmpty(File->getSectionName(Section));
    const StringRef Contents =
        llvm::toStringRef(orEmpty(File->getSectionContents(Section)));
    if (Name.consume_front(".text."))
      Read.Instructions[Name] = Contents;
    else if (Name == ".nv.info")
      Registers = registersBySymbol(Contents);
  }
  for (const auto &Section : orEmpty(File->sections())) {
    if (Section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    const StringRef Names = orEmpty(File->getStringTableForSymtab(Section));
    const auto Symbols = orEmpty(File->symbols(&Section));
    for (const auto &[Index, Count] : Registers)
      if (Index < Symbols.size())
        Read.Registers[orEmpty(Symbols[Index].getName(Names))] = Count;
  }
  return Read;
}

bool keepsInstructions(const MachineCode &Before, const MachineCode &After) {
  return !Before.Instructions.empty() &&
         llvm::all_of(Before.Instructions, [&](const auto &Own) {
           return After.Instructions.lookup(Own.first()) == Own.second;
         });
}

/// Refuses the twins that ptxas's errors point to, by name or by line. Returns
/// whether there was one.
bool blame(StringRef Messages, StringRef Source, const twins::Additions &Added,
           twins::Circumstances &Given) {
  const size_t Before = Given.Refusals.size();
  const size_t PlainLines = Source.count('\n');
  for (const StringRef Message : llvm::split(Messages, '\n')) {
    if (!Message.contains("error") && !Message.contains("fatal"))
      continue;
    size_t Line = 0;
    Message.split(", line ").second.consumeInteger(10, Line);
    size_t FirstLine = PlainLines + 2;
    for (const auto &Kernel : Added.Kernels) {
      const size_t Lines =
          StringRef(Added.Text).slice(Kernel.Start, Kernel.End).count('\n');
      if (Line - FirstLine < Lines ||
          Message.contains(("'" + Kernel.Name + twins::Mark).str()))
        Given.Refusals.try_emplace(
            Kernel.Name, "ptxas refuses its twin (" +
                             Message.split(" : ").second.trim().str() + ")");
      FirstLine += Lines;
    }
  }
  return Given.Refusals.size() > Before;
}

} // namespace

Assembly assembleWithTwins(const ptx::Module &Code, Assembly Plain,
                           Command Ptxas, Scratch &Files) {
  const MachineCode Original = readCubin(Plain.Cubin);
  twins::Circumstances Given{llvm::is_contained(Ptxas, "--compile-only"),
                             Original.Registers};
  llvm::erase_if(Ptxas, [](StringRef Word) {
    return Word == "-Werror" || Word == "--warning-as-error";
  });
  const std::string Input = Files.path("twins.ptx");
  const std::string Output = Files.path("twins.cubin");
  const std::string Log = Files.path("twins.log");
  Ptxas.insert(Ptxas.end(), {Input, "-o", Output});
  // The last attempt adds only the manifests, which give the reasons.
  constexpr int Attempts = 4;
  for (int Attempt = 1;; ++Attempt) {
    const twins::Additions Added = twins::writeTwins(Code, Given);
    Assembly Made{Added.joinedWith(Code, Plain.Ptx), ""};
    for (const auto &Kernel : Added.Kernels)
      if (!Kernel.Refusal.empty())
        Made.Refused[Kernel.Refusal].push_back(Kernel.Name.str());
    const bool IsAssembled =
        !llvm::errorToBool(replaceFile(Input, Made.Ptx)) &&
        runAndWait(Ptxas, {NullDevice, NullDevice, Log}).succeeded();
    Made.Cubin = readFile(Output);
    if (IsAssembled && keepsInstructions(Original, readCubin(Made.Cubin)))
      return Made;
    if (Given.Refusals.size() == Added.Kernels.size()) {
      Plain.Refused = std::move(Made.Refused);
      return Plain;
    }
    if (IsAssembled || Attempt + 1 >= Attempts ||
        !blame(readFile(Log), Plain.Ptx, Added, Given))
      for (const auto &Kernel : Added.Kernels)
        Given.Refusals.try_emplace(
            Kernel.Name,
            IsAssembled
                ? "twins would change the machine code of its file's kernels"
                : "ptxas refuses the twins of its file");
  }
}

} // namespace gpuinstr
