#include "driver/NvccCommand.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

struct KnownOption {
  llvm::StringRef Long;
  llvm::StringRef Short;
  bool TakesValue;
  NvccRole Is;
};

const KnownOption *findOption(llvm::StringRef Name) {
  static const std::vector<KnownOption> Table = {
#define OPTION(Long, Short, TakesValue, Is)                                    \
  {Long, Short, TakesValue, NvccRole::Is},
#include "driver/NvccOptions.def"
  };
  for (const KnownOption &Row : Table)
    if (Name == Row.Long || Name == Row.Short)
      return &Row;
  return nullptr;
}

} // namespace

NvccCommand::NvccCommand(const Command &Arguments, llvm::StringRef Prepended,
                         llvm::StringRef Appended) {
  WordList &Before = addList(Prepended);
  WordList &Given = Lists.emplace_back();
  for (const std::string &Argument : Arguments)
    Given.Words.push_back({Argument, Argument});
  WordList &After = addList(Appended);
  for (WordList *List : {&Before, &Given, &After})
    read(*List, 0);
}

/// Words end at white space outside double quotes. Each keeps its spelling, so
/// that those we leave alone reach nvcc exactly as they were.
NvccCommand::WordList &NvccCommand::addList(llvm::StringRef Text) {
  WordList &List = Lists.emplace_back();
  for (Text = Text.ltrim(); !Text.empty(); Text = Text.ltrim()) {
    Word Next;
    size_t End = 0;
    for (bool Quoted = false;
         End < Text.size() && (Quoted || !llvm::isSpace(Text[End])); ++End) {
      if (Text[End] == '"')
        Quoted = !Quoted;
      else
        Next.Text +=
            Text[Text[End] == '\\' && End + 1 < Text.size() ? ++End : End];
    }
    Next.Spelling = Text.take_front(End);
    Text = Text.drop_front(End);
    List.Words.push_back(std::move(Next));
  }
  return List;
}

// NOLINTNEXTLINE(misc-no-recursion): option files nest, to a bounded depth
void NvccCommand::read(WordList &List, unsigned Depth) {
  constexpr unsigned Deepest = 16;
  // A file that names itself several times would multiply at each level.
  constexpr size_t MostFiles = 256;
  for (size_t I = 0; I < List.Words.size(); ++I) {
    const llvm::StringRef Text = List.Words[I].Text;
    const auto [Name, Attached] = Text.split('=');
    const KnownOption *Known = findOption(Name);
    if (!Known)
      continue;
    Option Found{Known->Is, Attached.str(), &List, I, 1};
    if (Known->TakesValue && Name == Text && I + 1 < List.Words.size()) {
      Found.Value = List.Words[++I].Text;
      Found.Count = 2;
    }
    Options.push_back(Found);
    if (Found.Is != NvccRole::OptionsFile || Depth == Deepest ||
        Lists.size() + llvm::count(Found.Value, ',') >= MostFiles)
      continue;
    std::vector<WordList *> Files;
    for (const llvm::StringRef Path : llvm::split(Found.Value, ',')) {
      Files.push_back(&addList(readFile(Path)));
      Files.back()->Path = Path;
      read(*Files.back(), Depth + 1);
    }
    FileOptions.push_back({Found, std::move(Files)});
  }
}

std::vector<NvccCommand::Option> NvccCommand::options(NvccRole Wanted) const {
  std::vector<Option> Found;
  for (const Option &Next : Options)
    if (Next.Is == Wanted)
      Found.push_back(Next);
  return Found;
}

void NvccCommand::setValue(const Option &Changed, const std::string &Value) {
  Word &Last = Changed.List->Words[Changed.First + Changed.Count - 1];
  Last.Text = Changed.Count == 2
                  ? Value
                  : Last.Text.substr(0, Last.Text.find('=')) + "=" + Value;
  Last.Spelling = Last.Text;
  Changed.List->Changed = true;
}

void NvccCommand::remove(const Option &Unwanted) {
  for (size_t I = 0; I < Unwanted.Count; ++I)
    Unwanted.List->Words[Unwanted.First + I].Removed = true;
  Unwanted.List->Changed = true;
}

std::string NvccCommand::textOf(const WordList &List) {
  std::string Text;
  for (const Word &Next : List.Words)
    if (!Next.Removed)
      Text += (Text.empty() ? "" : " ") + Next.Spelling;
  return Text;
}

llvm::Expected<NvccCommand::Edited> NvccCommand::write(Scratch &Files) {
  unsigned Written = 0;
  for (const auto &[Naming, Named] : FileOptions) {
    std::vector<std::string> Paths;
    for (WordList *File : Named) {
      if (File->Changed)
        if (llvm::Error Failure =
                Files.write("options" + llvm::Twine(++Written), textOf(*File))
                    .moveInto(File->Path))
          return Failure;
      Paths.push_back(File->Path);
    }
    if (const std::string Value = llvm::join(Paths, ","); Value != Naming.Value)
      setValue(Naming, Value);
  }
  Edited Result{{}, textOf(Lists[0]), textOf(Lists[2])};
  for (const Word &Next : Lists[1].Words)
    if (!Next.Removed)
      Result.Arguments.push_back(Next.Text);
  return Result;
}

} // namespace gpuinstr
