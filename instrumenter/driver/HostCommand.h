// A GCC or Clang command line, read only as far as the wrapper needs.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_HOSTCOMMAND_H
#define GPUINSTR_INSTRUMENTER_DRIVER_HOSTCOMMAND_H

#include "gpuinstr/Subprocess.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace gpuinstr {

enum class Role : uint8_t {
  Other,
  /// C, C++ or CUDA, which can be rewritten.
  Source,
  /// Objects, libraries, assembly and other languages.
  OtherInput,
  /// A header to precompile.
  Header,
  LinkerInput,
  Output,
  Language,
  StopAtObject,
  StopAtAssembly,
  MakesNoHostCode,
  /// Belongs to the plain compile: a depfile, say, must name the real source.
  PlainOnly,
  /// Wrong for text that is preprocessed already.
  SourceOnly,
  /// Ignored for such text, if the compiler is told that it is.
  Preprocessor,
  SystemFolder,
  ClangInternal,
  Debug,
  /// The user asks for tail calls, and may depend on them.
  KeepsTailCalls,
  LinkerOptions,
  LinksNoRuntime,
  LinksNoLibc,
  LinksStatically,
  LinksLibrary,
};

enum class SourceKind : uint8_t {
  C,
  Cxx,
  Cuda,
  PreprocessedC,
  PreprocessedCxx
};

struct Argument {
  /// The option, and its value if that stands apart.
  Command Words;
  Role Is = Role::Other;
  /// An option's value, or an input's path.
  std::string Value;
  /// For an input: the -x that applies, or "none".
  std::string Language;
  SourceKind Kind = SourceKind::C;

  /// Path in this input's place. Where the suffix told the language it still
  /// does: after any -x, even "none", g++ no longer takes a .c file for C++.
  Command inLanguage(const std::string &Chosen, const std::string &Path) const {
    return Language == "none" ? Command{Path} : Command{"-x", Chosen, Path};
  }

  bool isPreprocessed() const {
    return Kind == SourceKind::PreprocessedC ||
           Kind == SourceKind::PreprocessedCxx;
  }
};

class HostCommand {
public:
  /// Words has its response files expanded already.
  HostCommand(const Command &Words, bool CompilesCuda);

  const std::vector<Argument> &arguments() const { return Arguments; }
  bool has(Role Wanted) const;
  std::vector<std::string> valuesOf(Role Wanted) const;

  bool hasFortran() const;
  bool makesHostCode() const;
  bool links() const;
  bool hasLineTables() const;
  /// The files that it leaves, but for those on the side.
  std::vector<std::string> outputs() const;

  /// For a command that does not link.
  std::string outputOf(const Argument &Source) const;
  bool writesToStandardOutput() const;

  Command withOutput(const std::string &Path) const;
  /// Its options alone, for a command of ours on one source.
  Command optionsForSource(bool Preprocessed) const;
  /// The same command on rewritten sources, given by index in arguments().
  Command withSources(const std::map<size_t, Command> &Replacements) const;

private:
  std::vector<Argument> Arguments;
};

/// False for a pipe, which the preprocessor would drain. Standard input is
/// kept.
bool isRereadable(const std::string &Source);
bool isStandardInput(const std::string &Source);

/// Replaces each @file by its contents, as GCC and Clang do.
Command expandResponseFiles(const Command &Words);
/// The contents of a response file that holds Words.
std::string responseFileFor(llvm::ArrayRef<std::string> Words);

} // namespace gpuinstr

#endif
