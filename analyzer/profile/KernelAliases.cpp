#include "profile/KernelAliases.h"

#include "symbols/Names.h"

namespace gpuinstr {
namespace {

/// Debug information may name a function without its scope.
bool isSameFunction(llvm::StringRef Home, llvm::StringRef Title) {
  Title.consume_front("lambda in ");
  return Home.consume_back(Title) && (Home.empty() || Home.ends_with("::"));
}

} // namespace

std::string lambdaAlias(const Subject &Kernel) {
  for (const std::string &Home : homesOfLambdas(Kernel.Name))
    for (const Location &Place : llvm::reverse(Kernel.From->Path))
      if (Place.IsUsers && isSameFunction(Home, Place.InFunction->Function))
        return "lambda in " + withoutNamespaces(Home) + ":" +
               std::to_string(Place.Line);
  return "";
}

llvm::StringRef algorithmOf(const Subject &Kernel) {
  const Location *Entry = Kernel.From ? Kernel.From->entry() : nullptr;
  // An OpenCL framework mostly launches kernels that someone named by hand.
  return Entry && Entry->IsFrameworks && Entry->Line && !Kernel.isOpenCL()
             ? llvm::StringRef(Entry->InFunction->Function)
             : "";
}

} // namespace gpuinstr
