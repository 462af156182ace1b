#include "output/KernelTitles.h"

#include "output/Text.h"
#include "symbols/Names.h"

namespace gpuinstr {
namespace {

/// Debug information may name a function without its scope.
bool isSameFunction(llvm::StringRef Home, llvm::StringRef Title) {
  Title.consume_front("lambda in ");
  return Home.consume_back(Title) && (Home.empty() || Home.ends_with("::"));
}

/// A kernel that runs a lambda of the user's is named by the line that passes
/// the lambda on. Returns "" for any other kernel.
std::string lambdaTitle(const Subject &Kernel) {
  for (const std::string &Home : homesOfLambdas(Kernel.Name))
    for (const Location &Place : llvm::reverse(Kernel.From->Path))
      if (Place.IsUsers && isSameFunction(Home, Place.InFunction->Function))
        return printable("lambda in " + withoutNamespaces(Home) + ":" +
                         std::to_string(Place.Line));
  return "";
}

} // namespace

std::map<std::string, std::string>
withoutSignatures(const std::set<std::string> &Names) {
  std::map<std::string, std::string> Forms;
  std::map<std::string, size_t> Uses;
  for (const std::string &Name : Names)
    ++Uses[Forms[Name] = printable(withoutSignature(Name))];
  for (auto &[Name, Form] : Forms)
    if (Uses[Form] > 1)
      Form = printable(Name);
  return Forms;
}

KernelTitles::KernelTitles(const Profile &Run) {
  std::set<std::string> Names;
  for (const Process &Owner : Run.Processes)
    for (const ById<Subject> *Table :
         {&Owner.CallSubjects, &Owner.WorkSubjects})
      for (const auto &[Id, Of] : *Table) {
        if (Of.Kind != GPUINSTR_KIND_KERNEL || Of.Name.empty())
          continue;
        if (Titles.try_emplace({Of.Name, ""}).second) {
          Names.insert(Of.Name);
          Titles[{Of.Name, ""}] = lambdaTitle(Of);
        }
        if (Of.Label)
          Titles.try_emplace({Of.Name, *Of.Label}, printable(*Of.Label));
      }
  const std::map<std::string, std::string> Plain = withoutSignatures(Names);
  std::map<std::string, std::set<std::string>> Sharers;
  for (auto &[Key, Title] : Titles) {
    const std::string &Own = Plain.at(Key.first.str());
    Title = Title.empty() ? Own : Title;
    Sharers[Title].insert(Own);
  }
  std::map<std::string, NameSet> Shared;
  for (auto &[Title, Kernels] : Sharers)
    if (Kernels.size() > 1)
      Shared.emplace(Title, std::move(Kernels));
  std::set<std::string> Distinct;
  for (auto &[Key, Title] : Titles) {
    constexpr size_t LongestAddition = 48;
    const std::string &Own = Plain.at(Key.first.str());
    if (const auto Others = Shared.find(Title);
        Others != Shared.end() && Title != Own)
      Title += " (" + Others->second.fitted(Own, LongestAddition) + ")";
    Distinct.insert(Title);
  }
  All = NameSet(std::move(Distinct));
}

std::string KernelTitles::of(const Subject &Kernel) const {
  const auto Known = Titles.find(
      {Kernel.Name, Kernel.Label ? llvm::StringRef(*Kernel.Label) : ""});
  return Known == Titles.end() ? printable(withoutSignature(Kernel.Name))
                               : Known->second;
}

} // namespace gpuinstr
