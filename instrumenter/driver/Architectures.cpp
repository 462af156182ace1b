#include "driver/Architectures.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

using Names = std::vector<std::string>;

/// The words of a value, however it is bracketed or quoted.
Names namesIn(llvm::StringRef Value) {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Value, Words, ",=[]\"\\ \r\n");
  return {Words.begin(), Words.end()};
}

/// 35 for sm_35, compute_35 and lto_35; 0 for anything else.
unsigned numberOf(llvm::StringRef Name) {
  const auto [Prefix, Digits] = Name.split('_');
  unsigned Number = 0;
  if (!llvm::is_contained({"sm", "compute", "lto"}, Prefix) ||
      Digits.getAsInteger(10, Number))
    return 0;
  return Number;
}

/// A number that never was an architecture is a mistake, for nvcc to report.
bool isDropped(llvm::StringRef Name, unsigned Oldest) {
  const unsigned Number = numberOf(Name);
  return Number < Oldest &&
         llvm::is_contained({10U, 11U, 12U, 13U, 20U, 21U, 30U, 32U, 35U, 37U,
                             50U, 52U, 53U, 60U, 61U, 62U, 70U, 72U, 75U},
                            Number);
}

void addOnce(Names &List, const std::string &Name) {
  if (!llvm::is_contained(List, Name))
    List.push_back(Name);
}

class Replacer {
public:
  explicit Replacer(unsigned Oldest) : Oldest(Oldest) {}

  bool changes(llvm::StringRef Value) const {
    return llvm::any_of(namesIn(Value), [&](const std::string &Name) {
      return isDropped(Name, Oldest);
    });
  }

  std::string replace(llvm::StringRef Name) {
    if (!isDropped(Name, Oldest))
      return Name.str();
    addOnce(Replaced, Name.str());
    return Name.split('_').first.str() + "_" + std::to_string(Oldest);
  }

  /// With PTX, which the driver compiles for whatever GPU is there.
  std::string replaceCodes(llvm::ArrayRef<std::string> Codes,
                           const std::string &Virtual) {
    Names Result;
    for (const std::string &Code : Codes)
      addOnce(Result, replace(Code));
    addOnce(Result, Virtual);
    return llvm::join(Result, ",");
  }

  std::string oldestVirtual() const {
    return "compute_" + std::to_string(Oldest);
  }
  const Names &replaced() const { return Replaced; }

private:
  unsigned Oldest;
  Names Replaced;
};

/// Value is "arch=A,code=C" or "code=C,arch=A", where C may be a list.
std::string replaceGenerateCode(llvm::StringRef Value, Replacer &Table) {
  Names Words = namesIn(Value);
  const auto Key = llvm::find(Words, "arch");
  if (Key == Words.end() || Key + 1 == Words.end())
    return Value.str();
  const std::string Virtual = Table.replace(Key[1]);
  Words.erase(Key, Key + 2);
  llvm::erase(Words, "code");
  return "arch=" + Virtual + ",code=[" + Table.replaceCodes(Words, Virtual) +
         "]";
}

} // namespace

bool namesOldArchitecture(const NvccCommand &Nvcc) {
  const Replacer Table(UINT_MAX);
  for (const NvccRole Role :
       {NvccRole::Architecture, NvccRole::Code, NvccRole::GenerateCode})
    for (const NvccCommand::Option &Option : Nvcc.options(Role))
      if (Table.changes(Option.Value))
        return true;
  return false;
}

unsigned oldestArchitecture(llvm::StringRef Listing) {
  unsigned Oldest = 0;
  for (const std::string &Name : namesIn(Listing))
    if (const unsigned Number = numberOf(Name))
      Oldest = Oldest ? std::min(Oldest, Number) : Number;
  return Oldest;
}

Names replaceDroppedArchitectures(NvccCommand &Nvcc, unsigned Oldest) {
  Replacer Table(Oldest);
  const auto Codes = Nvcc.options(NvccRole::Code);
  bool ChangedArchitecture = false;
  for (const NvccCommand::Option &Option : Nvcc.options(NvccRole::Architecture))
    if (Table.changes(Option.Value)) {
      // Alone, -arch=sm_N gives both machine code and PTX.
      NvccCommand::setValue(Option, Table.replace(namesIn(Option.Value)[0]));
      ChangedArchitecture = true;
    }
  for (const NvccCommand::Option &Option : Codes)
    if (ChangedArchitecture || Table.changes(Option.Value))
      NvccCommand::setValue(Option, Table.replaceCodes(namesIn(Option.Value),
                                                       Table.oldestVirtual()));
  for (const NvccCommand::Option &Option : Nvcc.options(NvccRole::GenerateCode))
    if (Table.changes(Option.Value))
      NvccCommand::setValue(Option, replaceGenerateCode(Option.Value, Table));
  return Table.replaced();
}

} // namespace gpuinstr
