#include "counting/KernelChoice.h"

#include "contract/SiteText.h"
#include "support/Split.h"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace gpuinstr {
namespace {

/// "/folder/file:line".
std::string placeOfSite(std::string_view Site) {
  std::string Directory;
  std::string File;
  std::string Line;
  site::forEachField(Site, [&](site::Tag Tag, std::string_view Value) {
    if (Tag == site::Tag::Directory)
      Directory = Value;
    else if (Tag == site::Tag::File)
      File = Value;
    else if (Tag == site::Tag::Line)
      Line = Value;
  });
  return "/" + Directory + "/" + File + ":" + Line;
}

} // namespace

std::string readableName(const char *Kernel) {
  // Without the prefix, a name such as "f" would be read as a type's.
  const std::unique_ptr<char, decltype(&std::free)> Text(
      std::strncmp(Kernel, "_Z", 2)
          ? nullptr
          : abi::__cxa_demangle(Kernel, nullptr, nullptr, nullptr),
      std::free);
  return Text ? Text.get() : Kernel;
}

KernelChoice::KernelChoice(std::string_view List) {
  // A template's arguments and a signature have commas of their own.
  std::string Parted(List);
  int Depth = 0;
  for (char &C : Parted) {
    Depth += (C == '<' || C == '(') - (C == '>' || C == ')');
    C = C == ',' && Depth <= 0 ? '\n' : C;
  }
  for (const std::string_view Entry : splitList(Parted, "\r\n"))
    Entries.emplace_back(Entry);
}

bool KernelChoice::includes(const char *Kernel, std::string_view Site) const {
  if (Entries.empty())
    return true;
  const std::string Name = readableName(Kernel);
  const std::string Place = placeOfSite(Site) + '\0';
  return std::any_of(
      Entries.begin(), Entries.end(), [&](const std::string &Entry) {
        return Entry == Kernel || Name.find(Entry) != std::string::npos ||
               Place.find("/" + Entry + '\0') != std::string::npos;
      });
}

} // namespace gpuinstr
