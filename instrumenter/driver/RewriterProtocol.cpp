#include "driver/RewriterProtocol.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

constexpr const char *FirstWord = "--unit";

std::string flag(bool Value) { return Value ? "1" : "0"; }

} // namespace

Command UnitRequest::arguments() const {
  Command Words = {FirstWord,  std::to_string(static_cast<int>(Goal)),
                   Input,      flag(IsFromNvcc),
                   Standard,   Object,
                   OutputStem, SelectFile,
                   Runtime};
  for (const Command *List : {&SystemFolders, &PrefixMaps, &MacroCommand}) {
    Words.push_back(std::to_string(List->size()));
    llvm::append_range(Words, *List);
  }
  return Words;
}

std::optional<UnitRequest> UnitRequest::from(const Command &Words) {
  auto Position = Words.begin();
  const auto Next = [&] { return Position == Words.end() ? "" : *Position++; };
  const auto NextList = [&] {
    size_t Count = 0;
    llvm::to_integer(Next(), Count);
    Command List(std::min<size_t>(Count, Words.end() - Position));
    std::generate(List.begin(), List.end(), Next);
    return List;
  };
  if (Next() != FirstWord)
    return std::nullopt;
  // Braces evaluate from left to right.
  return UnitRequest{taskFrom(Next()), Next(),     Next() == "1", Next(),
                     Next(),           Next(),     Next(),        Next(),
                     NextList(),       NextList(), NextList()};
}

void UnitReport::print(llvm::raw_ostream &Out) const {
  Out << flag(TextWouldDoBetter) << flag(LacksDeclarations)
      << flag(ImportsModules) << '\n';
  for (const Shortfall &Next : Missed)
    Out << Next.Place << '\t' << Next.Message << '\n';
}

UnitReport UnitReport::from(llvm::StringRef Printed) {
  const auto [Flags, Lines] = Printed.split('\n');
  UnitReport Report{{},
                    Flags.starts_with("1"),
                    Flags.substr(1).starts_with("1"),
                    Flags.ends_with("1")};
  for (const llvm::StringRef Line : llvm::split(Lines, '\n'))
    if (const auto [Place, Message] = Line.split('\t'); !Message.empty())
      Report.Missed.push_back({Place.str(), Message.str()});
  return Report;
}

} // namespace gpuinstr
