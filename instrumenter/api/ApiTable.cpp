#include "api/ApiTable.h"

#include "contract/ApiName.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpuinstr {
namespace {

/// Calls Visit(Word, Number) for each a0 or z1 in Code, and Copy for the rest.
template <typename ParameterVisitor, typename TextVisitor>
void forEachParameter(llvm::StringRef Code, ParameterVisitor Visit,
                      TextVisitor Copy) {
  const auto InWord = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  while (!Code.empty()) {
    const llvm::StringRef Word =
        InWord(Code.front()) ? Code.take_while(InWord) : Code.take_front();
    Code = Code.drop_front(Word.size());
    size_t Number = 0;
    if ((Word.front() == 'a' || Word.front() == 'z') &&
        !Word.drop_front().getAsInteger(10, Number))
      Visit(Word.front() == 'z', Number);
    else
      Copy(Word);
  }
}

} // namespace

std::string Api::code(Phase When, size_t Parameters) const {
  std::string Code;
  for (llvm::StringRef Rest = Facts; !Rest.empty();) {
    const bool Wanted = Rest.front() == static_cast<char>(When);
    const llvm::StringRef Statement =
        Rest.drop_front().take_until([](char C) { return C < ' '; });
    Rest = Rest.drop_front(1 + Statement.size());
    if (!Wanted)
      continue;
    Code += Code.empty() ? "" : " ";
    forEachParameter(
        Statement,
        [&](bool FromEnd, size_t Number) {
          Code += "a" + std::to_string(FromEnd ? Parameters - Number : Number);
        },
        [&](llvm::StringRef Text) { Code += Text; });
  }
  return Code;
}

size_t Api::parametersNeeded() const {
  size_t Needed = 0;
  forEachParameter(
      Facts,
      [&](bool FromEnd, size_t Number) {
        Needed = std::max(Needed, FromEnd ? Number : Number + 1);
      },
      [](llvm::StringRef) {});
  return Needed;
}

const Api *findApi(llvm::StringRef Identifier) {
  if (!Identifier.starts_with("cu") && !Identifier.starts_with("cl") &&
      !Identifier.starts_with("MPI") && !Identifier.starts_with("nccl"))
    return nullptr;
  static const llvm::StringMap<const Api *> ByName = [] {
    llvm::StringMap<const Api *> Map;
    for (const Api &Row : allApis())
      Map[Row.Name] = &Row;
    return Map;
  }();
  return ByName.lookup(splitApiName(Identifier).Base);
}

// Last in the file, because the facts' names are short.
#define TEXT_OF(...) #__VA_ARGS__
#define BEFORE(...) "\1" TEXT_OF(__VA_ARGS__)
#define BEGUN(...) "\5" TEXT_OF(__VA_ARGS__)
#define STATUS(...) "\2" TEXT_OF(__VA_ARGS__)
#define AFTER(...) "\3" TEXT_OF(__VA_ARGS__)
#define CORRECTED(Query) "\4GPUINSTR_QUERY_" #Query
#define MEANS(Trait)
#include "contract/ApiFacts.def"
#define CUDA(Name, Kind, Facts) {#Name, "CUDA", #Kind, "" Facts},
#define OPENCL(Name, Kind, Facts) {#Name, "OPENCL", #Kind, "" Facts},
#define MPI(Name, Parameters, Facts) {#Name, "MPI", "MPI", "" Facts},
#define NCCL(Name, Facts) {#Name, "NCCL", "MPI", FLAG(IS_NCCL) Facts},

llvm::ArrayRef<Api> allApis() {
  static const std::vector<Api> Rows = {
#include "contract/Apis.def"
  };
  return Rows;
}

} // namespace gpuinstr
