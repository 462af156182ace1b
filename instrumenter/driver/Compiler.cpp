#include "driver/Compiler.h"

#include "driver/Scratch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <fstream>

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr const char *LauncherOption = "--launcher";

std::string realName(llvm::StringRef Program) {
  llvm::SmallString<256> Real;
  return path::filename(fs::real_path(Program, Real) ? Program : Real.str())
      .str();
}

bool isCache(llvm::StringRef Program) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc"},
                            path::filename(Program));
}

/// The first mark that Text holds decides.
Family familyIn(llvm::StringRef Text) {
  constexpr std::pair<const char *, Family> Marks[] = {
      {"Cuda compiler driver", Family::NvccScript},
      {"nvfortran", Family::NvidiaFortran},
      {"pgfortran", Family::NvidiaFortran},
      {"flang", Family::Flang},
      {"clang", Family::Clang},
      {"oneAPI DPC++", Family::Clang},
      {"Free Software Foundation", Family::Gcc},
      {"gcc", Family::Gcc},
      {"g++", Family::Gcc},
      {"gfortran", Family::Gcc}};
  for (const auto &[Mark, Kind] : Marks)
    if (Text.contains(Mark))
      return Kind;
  return Family::Unknown;
}

} // namespace

bool Compiler::isNvcc() const {
  return path::filename(Path).starts_with("nvcc") &&
         !path::filename(Path).contains("wrapper");
}

bool Compiler::isIndirect() const {
  std::string Start(2, ' ');
  std::ifstream(findProgram(Path).value_or(Path)).read(Start.data(), 2);
  return Start == "#!" || !llvm::all_of(Launcher, isCache);
}

Family Compiler::identify(const Command &Arguments) const {
  const Family ByName = familyIn(path::filename(Path).str() + " " +
                                 realName(findProgram(Path).value_or(Path)));
  Scratch Files;
  if ((ByName != Family::Unknown && !isIndirect()) ||
      llvm::errorToBool(Files.create()))
    return ByName;
  Command Query;
  if (!Launcher.empty())
    llvm::copy_if(Arguments, std::back_inserter(Query),
                  [](llvm::StringRef Word) {
                    return Word.size() > 2 && Word.starts_with("-D");
                  });
  Query.emplace_back("--version");
  const std::string Answer = Files.path("version");
  runAndWait(directCommand(Query), {NullDevice, Answer, NullDevice});
  const Family Answered = familyIn(readFile(Answer));
  return Answered == Family::Unknown ? ByName : Answered;
}

Command Compiler::directCommand(const Command &Arguments) const {
  Compiler Direct = *this;
  llvm::erase_if(Direct.Launcher, isCache);
  return Direct.plainCommand(Arguments);
}

Command Compiler::plainCommand(const Command &Arguments) const {
  Command Words = Launcher;
  Words.push_back(Path);
  llvm::append_range(Words, Arguments);
  return Words;
}

std::optional<std::string> findProgram(llvm::StringRef Name) {
  if (Name.empty())
    return std::nullopt;
  const auto Found = llvm::sys::findProgramByName(Name);
  if (!Found || !fs::can_execute(*Found))
    return std::nullopt;
  return *Found;
}

Command takeLauncher(Command &Arguments) {
  Command Launcher;
  if (Arguments.empty() || Arguments.front() != LauncherOption)
    return Launcher;
  auto Next = std::next(Arguments.begin());
  // A shell would have taken these for variables.
  if (Next != Arguments.end() &&
      llvm::StringRef(*Next).split('/').first.contains('='))
    Launcher.emplace_back("env");
  while (Next != Arguments.end()) {
    std::string Word = std::move(*Next++);
    if (path::filename(Word) != "gpuinstr-cc")
      Launcher.push_back(std::move(Word));
    else if (Next != Arguments.end() && *Next == LauncherOption)
      ++Next;
    else
      break;
  }
  Arguments.erase(Arguments.begin(), Next);
  return Launcher;
}

std::optional<Compiler> takeCompiler(Command &Arguments) {
  Compiler Found;
  while (true) {
    // A build that is wrapped twice is wrapped once.
    const bool HasNext =
        Arguments.size() > 1 && Arguments[1].rfind('-', 0) != 0;
    if (HasNext && path::filename(Arguments.front()) == "gpuinstr-cc") {
      Arguments.erase(Arguments.begin());
      continue;
    }
    const std::string Program = Arguments.front();
    if (!findProgram(Program))
      return std::nullopt;
    Arguments.erase(Arguments.begin());
    if (!HasNext || !isCache(Program)) {
      Found.Path = Program;
      return Found;
    }
    Found.Launcher.push_back(Program);
  }
}

} // namespace gpuinstr
