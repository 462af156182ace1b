#include "object/ApiUses.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ObjectFile.h"

namespace gpuinstr {
namespace {

using namespace llvm::ELF;
using Form = ApiUse::Form;

Form formOnArm(const Relocation &Use) {
  return Use.Type == R_AARCH64_CALL26   ? Form::Call
         : Use.Type == R_AARCH64_JUMP26 ? Form::TailCall
                                        : Form::Address;
}

/// The relocation's type does not tell, so this reads the opcode before it.
Form formOnX86(const Relocation &Use, llvm::StringRef Code) {
  const llvm::StringRef Before = Code.take_front(Use.Offset);
  if (Use.Type == R_X86_64_GOTPCREL || Use.Type == R_X86_64_GOTPCRELX)
    return Before.ends_with("\xff\x15")   ? Form::Call
           : Before.ends_with("\xff\x25") ? Form::TailCall
                                          : Form::Address;
  if (Use.Type != R_X86_64_PLT32 && Use.Type != R_X86_64_PC32)
    return Form::Address;
  const bool IsConditionalJump = Before.size() > 1 &&
                                 Before.drop_back().back() == '\x0f' &&
                                 (Before.back() & 0xf0) == 0x80;
  return Before.ends_with("\xe8")                        ? Form::Call
         : Before.ends_with("\xe9") || IsConditionalJump ? Form::TailCall
                                                         : Form::Address;
}

} // namespace

std::vector<ApiUse> findApiUses(const ElfObject &Object) {
  std::vector<ApiUse> Uses;
  for (const auto &[Number, Table] : llvm::enumerate(Object.Sections))
    for (const auto &[Entry, Use] : llvm::enumerate(Table.Relocations)) {
      const Symbol &Target = Object.Symbols[Use.Symbol];
      const Section &Home = Object.Sections[Table.Header.sh_info];
      if (!Target.isUndefined() || !Home.isLoaded())
        continue;
      const Api *Row = findApi(Target.Name);
      if (!Row && Target.Name != LaunchConfiguration)
        continue;
      const Form Is = !Home.isCode()      ? Form::Address
                      : Object.isForArm() ? formOnArm(Use)
                                          : formOnX86(Use, Home.Bytes);
      Uses.push_back({Target.Name, Row, Is, Table.Header.sh_info, Use.Offset,
                      static_cast<uint32_t>(Number), Entry});
    }
  return Uses;
}

std::string entryName(const ApiUse &Use, size_t Number) {
  return "__gpuinstr_" + Use.Name + ".use" + std::to_string(Number);
}

bool isLinkTimeCode(llvm::StringRef Bytes) {
  if (llvm::identify_magic(Bytes) == llvm::file_magic::bitcode)
    return true;
  const auto Object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({Bytes, ""}));
  return Object && llvm::any_of((*Object)->sections(), [](const auto &Next) {
           const llvm::StringRef Name =
               llvm::expectedToOptional(Next.getName()).value_or("");
           return Name.starts_with(".gnu.lto_") || Name == ".llvm.lto";
         });
}

bool mentionsApi(llvm::StringRef Bytes, llvm::StringRef Backend) {
  constexpr size_t StemLength = 6;
  llvm::StringMap<std::vector<llvm::StringRef>> NamesByStem;
  for (const Api &Row : allApis())
    if (Backend.empty() || Row.Backend == Backend)
      NamesByStem[Row.Name.take_front(StemLength)].push_back(Row.Name);
  // Bitcode has nothing between one name and the next.
  const bool IsBitcode =
      llvm::identify_magic(Bytes) == llvm::file_magic::bitcode;
  const auto StartsName = [&](size_t At) {
    if (!IsBitcode && At &&
        (llvm::isAlnum(Bytes[At - 1]) || Bytes[At - 1] == '_'))
      return false;
    const auto Names = NamesByStem.find(Bytes.substr(At, StemLength));
    return Names != NamesByStem.end() &&
           llvm::any_of(Names->second, [&](llvm::StringRef Name) {
             return Bytes.substr(At).starts_with(Name);
           });
  };
  for (size_t At = 0; At < Bytes.size(); ++At)
    if ((Bytes[At] == 'c' || Bytes[At] == 'M' || Bytes[At] == 'n') &&
        StartsName(At))
      return true;
  return Backend.empty() && Bytes.contains(LaunchConfiguration);
}

bool hasProbes(llvm::StringRef Bytes) {
  return Bytes.contains("gpuinstr_probe_begin") ||
         Bytes.contains("gpuinstr_message_begin") ||
         Bytes.contains("gpuinstr: warning: nothing is recorded");
}

} // namespace gpuinstr
