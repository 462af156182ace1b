#include "output/KernelTitles.h"

#include "output/Text.h"
#include "profile/KernelAliases.h"
#include "symbols/Names.h"

namespace gpuinstr {

std::map<std::string, std::string>
withoutSignatures(const std::set<std::string> &Names) {
  std::map<std::string, std::string> Forms;
  std::map<std::string, size_t> Uses;
  for (const std::string &Name : Names)
    ++Uses[Forms[Name] = printable(withoutVersions(withoutSignature(Name)))];
  for (auto &[Name, Form] : Forms)
    if (Uses[Form] > 1)
      Form = printable(Name);
  return Forms;
}

KernelTitles::Key KernelTitles::keyOf(const Subject &Kernel) {
  if (Kernel.Label)
    return {Kernel.Name, *Kernel.Label, ""};
  return {Kernel.Name, "", algorithmOf(Kernel)};
}

KernelTitles::KernelTitles(const Profile &Run) {
  std::set<std::string> Names;
  std::map<llvm::StringRef, std::string> Lambdas;
  for (const Process &Owner : Run.Processes)
    for (const ById<Subject> *Table :
         {&Owner.CallSubjects, &Owner.WorkSubjects})
      for (const auto &[Id, Of] : *Table) {
        if (Of.Kind != GPUINSTR_KIND_KERNEL || Of.Name.empty())
          continue;
        // A row that mixes labels or callers has only the name.
        if (Titles.try_emplace({Of.Name, "", ""}).second) {
          Names.insert(Of.Name);
          Lambdas[Of.Name] = printable(lambdaAlias(Of));
        }
        Titles.try_emplace(keyOf(Of));
      }
  const std::map<std::string, std::string> Plain = withoutSignatures(Names);
  std::map<std::string, std::set<std::string>> Sharers;
  for (auto &[Which, Title] : Titles) {
    const auto &[Name, Label, Algorithm] = Which;
    const std::string &Own = Plain.at(Name.str());
    Title = !Label.empty()           ? printable(Label)
            : !Lambdas[Name].empty() ? Lambdas[Name]
            : !Algorithm.empty()     ? printable(Algorithm) + ": " + Own
                                     : Own;
    Sharers[Title].insert(Own);
  }
  std::map<std::string, NameSet> Shared;
  for (auto &[Title, Kernels] : Sharers)
    if (Kernels.size() > 1)
      Shared.emplace(Title, std::move(Kernels));
  std::set<std::string> Distinct;
  for (auto &[Which, Title] : Titles) {
    constexpr size_t LongestAddition = 48;
    const std::string &Own = Plain.at(std::get<0>(Which).str());
    if (const auto Others = Shared.find(Title);
        Others != Shared.end() && Title != Own)
      Title += " (" + Others->second.fitted(Own, LongestAddition) + ")";
    Distinct.insert(Title);
  }
  All = NameSet(std::move(Distinct));
}

std::string KernelTitles::of(const Subject &Kernel) const {
  const auto Known = Titles.find(keyOf(Kernel));
  return Known == Titles.end() ? printable(withoutSignature(Kernel.Name))
                               : Known->second;
}

} // namespace gpuinstr
