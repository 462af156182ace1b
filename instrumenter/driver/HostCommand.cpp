#include "driver/HostCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

enum class Form : uint8_t {
  Flag,
  Joined,
  Separate,
  JoinedOrSeparate,
  EqualsOrSeparate
};

struct Option {
  llvm::StringRef Spelling;
  Form Takes;
  Role Is;
};

/// Intel's compilers name a processor as -xHost or -xCORE-AVX2.
bool isLanguage(llvm::StringRef Name) {
  return llvm::is_contained({"none", "c", "cu", "cuda", "hip", "cl", "clcpp",
                             "ir", "pcm", "ada", "d", "go", "lto"},
                            Name) ||
         llvm::any_of(
             std::array{"c-", "c++", "cpp-", "cuda-", "hip-", "assembler",
                        "objective-c", "objc", "f77", "f95", "precompiled-"},
             [&](const char *Start) { return Name.starts_with(Start); });
}

/// Reads one option, and its value, from the front of Words.
Argument readOption(llvm::ArrayRef<std::string> Words) {
  static const std::vector<Option> Table = {
#define OPTION(Spelling, Takes, Is) {Spelling, Form::Takes, Role::Is},
#include "driver/HostOptions.def"
  };
  for (const auto &[Spelling, Takes, Is] : Table) {
    llvm::StringRef Rest = Words[0];
    if (!Rest.consume_front(Spelling))
      continue;
    if (Spelling == "-x" && !Rest.empty() && !isLanguage(Rest))
      break;
    // Without its value it is the compiler's to refuse, not ours to fill.
    if (Rest.empty() && Takes != Form::Flag && Takes != Form::Joined)
      return Words.size() > 1
                 ? Argument{{Words[0], Words[1]}, Is, Words[1], {}}
                 : Argument{{Words[0]}, Role::MakesNoHostCode, {}, {}};
    if (Rest.empty() || Takes == Form::Joined ||
        Takes == Form::JoinedOrSeparate ||
        (Takes == Form::EqualsOrSeparate && Rest.consume_front("=")))
      return {{Words[0]}, Is, Rest.str(), {}};
  }
  return {{Words[0]}, Role::Other, {}, {}};
}

llvm::StringRef languageBySuffix(llvm::StringRef Path) {
  const llvm::StringRef Suffix = llvm::sys::path::extension(Path);
  if (llvm::is_contained({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"},
                         Suffix))
    return "c++";
  if (llvm::is_contained({".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".tcc"},
                         Suffix))
    return "c++-header";
  if (llvm::is_contained({".cppm", ".ccm", ".cxxm", ".c++m"}, Suffix))
    return "c++-module";
  if (llvm::is_contained({".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95",
                          ".f03", ".f08", ".f18", ".cuf"},
                         Suffix.lower()))
    return "f95";
  if (llvm::is_contained({".s", ".S", ".sx"}, Suffix))
    return "assembler";
  return llvm::StringSwitch<llvm::StringRef>(Suffix)
      .Case(".m", "objective-c")
      .Case(".mm", "objective-c++")
      .Case(".pcm", "pcm")
      .Case(".c", "c")
      .Case(".cu", "cuda")
      .Case(".i", "cpp-output")
      .Case(".ii", "c++-cpp-output")
      .Default("");
}

llvm::StringRef languageOf(const Argument &Input) {
  return Input.Language == "none" ? languageBySuffix(Input.Value)
                                  : Input.Language;
}

Argument readInput(const std::string &Path, const std::string &Chosen,
                   bool IsClang) {
  const llvm::StringRef Language =
      Chosen == "none" ? languageBySuffix(Path) : Chosen;
  std::optional<SourceKind> Kind =
      llvm::StringSwitch<std::optional<SourceKind>>(Language)
          .Case("c", SourceKind::C)
          .Case("c++", SourceKind::Cxx)
          .Case("c++-module", SourceKind::Cxx)
          .Case("pcm", SourceKind::Opaque)
          .Case("objective-c", SourceKind::Opaque)
          .Case("objective-c++", SourceKind::Opaque)
          .Case("cpp-output", SourceKind::PreprocessedC)
          .Case("c++-cpp-output", SourceKind::PreprocessedCxx)
          .Default(std::nullopt);
  if (IsClang && (Language == "cuda" || Language == "cu"))
    Kind = SourceKind::Cuda;
  const Role Is = Kind                            ? Role::Source
                  : Language.ends_with("-header") ? Role::Header
                                                  : Role::OtherInput;
  return {{Path}, Is, Path, Chosen, Kind.value_or(SourceKind::C)};
}

/// CMake passes a precompiled header as -Xclang -include-pch -Xclang FILE, and
/// Clang applies that even to text that has the header in it already.
void markInternalIncludes(std::vector<Argument> &Arguments) {
  for (size_t I = 0; I + 1 < Arguments.size(); ++I)
    if (Arguments[I].Is == Role::ClangInternal &&
        llvm::is_contained({"-include", "-include-pch"}, Arguments[I].Value))
      Arguments[I].Is = Arguments[I + 1].Is = Role::SourceOnly;
}

/// How many words, from this one on, ask the preprocessor for a depfile.
size_t depfileWords(llvm::StringRef Word) {
  return llvm::is_contained({"-MD", "-MMD", "-MF", "-MT", "-MQ"}, Word)
             ? 2
             : Word.starts_with("-M");
}

void markDepfileOptions(std::vector<Argument> &Arguments) {
  size_t Left = 0;
  for (Argument &A : Arguments) {
    if (A.Words.front() != "-Xpreprocessor")
      continue;
    Left = Left > 1 ? Left - 1 : depfileWords(A.Value);
    if (Left)
      A.Is = Role::PlainOnly;
  }
}

} // namespace

Command Argument::wordsWithoutDepfile() const {
  if (Is != Role::PreprocessorList)
    return Words;
  std::string List;
  size_t Left = 0;
  for (const llvm::StringRef Word : llvm::split(Value, ',')) {
    Left = Left > 1 ? Left - 1 : depfileWords(Word);
    if (!Left)
      List += "," + Word.str();
  }
  return List.empty() ? Command() : Command{"-Wp" + List};
}

HostCommand::HostCommand(const Command &Words, bool IsClang) {
  std::string Language = "none";
  bool OptionsEnded = false;
  for (llvm::ArrayRef<std::string> Rest = Words; !Rest.empty();) {
    if (Rest[0] == "--") {
      OptionsEnded = true;
      Rest = Rest.drop_front();
      continue;
    }
    const bool IsOption =
        !OptionsEnded && Rest[0].size() > 1 && Rest[0][0] == '-';
    Arguments.push_back(IsOption ? readOption(Rest)
                                 : readInput(Rest[0], Language, IsClang));
    Rest = Rest.drop_front(Arguments.back().Words.size());
    if (Arguments.back().Is == Role::Language)
      Language = Arguments.back().Value;
  }
  markInternalIncludes(Arguments);
  markDepfileOptions(Arguments);
}

bool HostCommand::has(Role Wanted) const {
  return llvm::any_of(Arguments,
                      [&](const Argument &A) { return A.Is == Wanted; });
}

std::vector<std::string> HostCommand::valuesOf(Role Wanted) const {
  std::vector<std::string> Values;
  for (const Argument &A : Arguments)
    if (A.Is == Wanted)
      Values.push_back(A.Value);
  return Values;
}

std::vector<size_t> HostCommand::indicesOf(Role Wanted) const {
  std::vector<size_t> Indices;
  for (const auto &[Index, A] : llvm::enumerate(Arguments))
    if (A.Is == Wanted)
      Indices.push_back(Index);
  return Indices;
}

bool HostCommand::hasOption(llvm::StringRef Word) const {
  return llvm::any_of(
      Arguments, [&](const Argument &A) { return A.Words.front() == Word; });
}

std::optional<std::string>
HostCommand::lastValueAfter(llvm::StringRef Start) const {
  for (const Argument &A : llvm::reverse(Arguments))
    if (llvm::StringRef Word = A.Words.front(); Word.consume_front(Start))
      return Word.str();
  return std::nullopt;
}

std::vector<size_t> HostCommand::compiledInputs() const {
  std::vector<size_t> Indices;
  for (const auto &[Index, A] : llvm::enumerate(Arguments))
    if (A.Is == Role::Source ||
        (A.Is == Role::OtherInput && !languageOf(A).empty()))
      Indices.push_back(Index);
  return Indices;
}

bool HostCommand::hasFortran() const {
  return llvm::any_of(Arguments, [](const Argument &A) {
    return languageOf(A).starts_with("f77") || languageOf(A).starts_with("f95");
  });
}

bool HostCommand::hasCudaInput() const {
  return llvm::any_of(Arguments, [](const Argument &A) {
    return languageOf(A) == "cuda" || languageOf(A) == "cu";
  });
}

bool HostCommand::optimises() const {
  return lastValueAfter("-O").value_or("0") != "0";
}

bool HostCommand::optimisesAtLinkTime() const {
  for (const Argument &A : llvm::reverse(Arguments))
    if (const llvm::StringRef Name =
            llvm::StringRef(A.Words.front()).split('=').first;
        Name == "-flto" || Name == "-fno-lto")
      return Name == "-flto";
  return false;
}

std::string HostCommand::standardOf(const Argument &Source) const {
  const bool IsCxx = Source.Kind != SourceKind::PreprocessedC;
  const std::string Named = lastValueAfter("-std=").value_or("");
  return !Named.empty() && llvm::StringRef(Named).contains("++") == IsCxx
             ? Named
         : IsCxx ? "gnu++17"
                 : "gnu17";
}

bool HostCommand::makesHostCode() const {
  return !has(Role::MakesNoHostCode) &&
         (has(Role::Source) || has(Role::OtherInput) || has(Role::Header) ||
          has(Role::LinkerInput));
}

bool HostCommand::links() const {
  return makesHostCode() && !has(Role::StopAtObject) &&
         !has(Role::StopAtAssembly) &&
         (has(Role::Source) || has(Role::OtherInput) || !has(Role::Header));
}

bool HostCommand::hasLineTables() const {
  bool On = false;
  for (const std::string &Value : valuesOf(Role::Debug)) {
    llvm::StringRef Level = Value;
    if (Level.starts_with("dwarf-") || Level == "dwarf" ||
        Level.starts_with("line-") || Level == "mlt" || Level == "lldb") {
      On = true;
      continue;
    }
    Level.consume_front("gdb");
    if (llvm::is_contained({"", "0", "1", "2", "3"}, Level))
      On = Level != "0";
  }
  return On;
}

std::vector<std::string> HostCommand::outputs() const {
  if (has(Role::Output))
    return {valuesOf(Role::Output).back()};
  if (links())
    return {"a.out"};
  std::vector<std::string> Names;
  for (const Argument &A : Arguments)
    if (A.Is == Role::Source)
      Names.push_back(outputOf(A));
  return Names;
}

std::string HostCommand::outputOf(const Argument &Source) const {
  if (has(Role::Output))
    return valuesOf(Role::Output).back();
  const bool IsText = has(Role::StopAtAssembly);
  return llvm::sys::path::stem(Source.Value).str() +
         (hasOption("-emit-llvm") ? (IsText ? ".ll" : ".bc")
                                  : (IsText ? ".s" : ".o"));
}

bool HostCommand::writesToStandardOutput() const {
  return has(Role::Output) &&
         llvm::is_contained({"-", "/dev/stdout", "/dev/fd/1"},
                            outputs().front());
}

Command HostCommand::withOutput(const std::string &Path) const {
  Command Words = {"-o", Path};
  for (const Argument &A : Arguments)
    if (A.Is != Role::Output)
      llvm::append_range(Words, A.Words);
  return Words;
}

Command HostCommand::optionsForSource(bool Preprocessed) const {
  Command Words;
  for (const Argument &A : Arguments)
    if (llvm::is_contained({Role::Other, Role::SystemFolder, Role::PrefixMap,
                            Role::Target, Role::ClangInternal, Role::Debug,
                            Role::ChoosesTailCalls},
                           A.Is) ||
        (!Preprocessed &&
         llvm::is_contained(
             {Role::SourceOnly, Role::Preprocessor, Role::PreprocessorList},
             A.Is)))
      llvm::append_range(Words, A.wordsWithoutDepfile());
  return Words;
}

Command HostCommand::preprocessing(const Argument &Source) const {
  Command Words = optionsForSource(false);
  if (Source.Kind == SourceKind::Cuda)
    Words.emplace_back("--cuda-host-only");
  Words.emplace_back("-E");
  llvm::append_range(Words, Source.inLanguage(Source.Language, Source.Value));
  return Words;
}

Command HostCommand::withOnly(size_t Index, const Command &Instead) const {
  std::map<size_t, Command> Inputs;
  for (const size_t Other : compiledInputs())
    if (Other != Index)
      Inputs[Other] = {};
  if (!Instead.empty())
    Inputs[Index] = Instead;
  return withSources(Inputs);
}

Command
HostCommand::withSources(const std::map<size_t, Command> &Replacements) const {
  const bool KeepsASource =
      llvm::any_of(indicesOf(Role::Source),
                   [&](size_t Index) { return !Replacements.count(Index); });
  Command Words;
  // A language with no input after it draws a warning, so it is restored late.
  bool LanguageChanged = false;
  for (const auto &[Index, A] : llvm::enumerate(Arguments)) {
    if (const auto New = Replacements.find(Index); New != Replacements.end()) {
      llvm::append_range(Words, New->second);
      LanguageChanged |= New->second.size() > 1;
    } else if (KeepsASource ||
               (A.Is != Role::PlainOnly && A.Is != Role::SourceOnly)) {
      LanguageChanged &= A.Is != Role::Language;
      if (!A.Language.empty() && std::exchange(LanguageChanged, false))
        llvm::append_range(Words, Command{"-x", A.Language});
      llvm::append_range(Words,
                         KeepsASource ? A.Words : A.wordsWithoutDepfile());
    }
  }
  return Words;
}

bool isStandardInput(const std::string &Source) {
  return llvm::is_contained({"-", "/dev/stdin", "/dev/fd/0"}, Source);
}

bool isRereadable(const std::string &Source) {
  const llvm::sys::fs::file_type Type = llvm::sys::fs::get_file_type(Source);
  return isStandardInput(Source) || Type != llvm::sys::fs::file_type::fifo_file;
}

Command expandResponseFiles(const Command &Words) {
  llvm::BumpPtrAllocator Memory;
  llvm::SmallVector<const char *> Expanded;
  for (const std::string &Word : Words)
    Expanded.push_back(Word.c_str());
  // The compiler will meet the same fault, and say so in its own words.
  llvm::consumeError(
      llvm::cl::ExpansionContext(Memory, llvm::cl::TokenizeGNUCommandLine)
          .expandResponseFiles(Expanded));
  return {Expanded.begin(), Expanded.end()};
}

std::string responseFileFor(llvm::ArrayRef<std::string> Words) {
  std::string Text;
  for (const std::string &Word : Words) {
    Text += '"';
    for (const char C : Word)
      Text += C == '"' || C == '\\' ? std::string{'\\', C} : std::string{C};
    Text += "\"\n";
  }
  return Text;
}

Command inFileIfLong(const Command &Words, Scratch &Files) {
  constexpr size_t LongestDirect = 100'000;
  const std::string Text = responseFileFor(Words);
  const std::string Path = Files.newPath("arguments");
  return Text.size() <= LongestDirect ||
                 llvm::errorToBool(replaceFile(Path, Text))
             ? Words
             : Command{"@" + Path};
}

} // namespace gpuinstr
