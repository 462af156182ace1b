#include "driver/Compiler.h"

#include "gpuinstr/Installation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Program.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

std::string realName(llvm::StringRef Program) {
  llvm::SmallString<256> Real;
  return path::filename(fs::real_path(Program, Real) ? Program : Real.str())
      .str();
}

bool isLauncher(llvm::StringRef Program) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc"},
                            path::filename(Program));
}

} // namespace

bool Compiler::isNvcc() const {
  return path::filename(Path).starts_with("nvcc") &&
         !path::filename(Path).contains("wrapper");
}

bool Compiler::isClang() const {
  return path::filename(Path).contains("clang") ||
         llvm::StringRef(realName(findProgram(Path).value_or(Path)))
             .contains("clang");
}

bool Compiler::isGcc() const {
  const std::string Names = path::filename(Path).str() + " " +
                            realName(findProgram(Path).value_or(Path));
  return !isClang() && (llvm::StringRef(Names).contains("gcc") ||
                        llvm::StringRef(Names).contains("g++") ||
                        llvm::StringRef(Names).contains("gfortran"));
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
    if (!HasNext || !isLauncher(Program)) {
      Found.Path = Program;
      return Found;
    }
    Found.Launcher.push_back(Program);
  }
}

} // namespace gpuinstr
