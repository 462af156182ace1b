// A GCC or Clang command line, read only as far as the wrapper needs.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_HOSTCOMMAND_H
#define GPUINSTR_INSTRUMENTER_DRIVER_HOSTCOMMAND_H

#include "driver/Scratch.h"
#include "support/Subprocess.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>

namespace gpuinstr {

enum class Role : uint8_t {
  Other,
  /// An input whose code gets probes.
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
  /// Words for the preprocessor, which may also ask for a depfile.
  PreprocessorList,
  SystemFolder,
  PrefixMap,
  Target,
  ClangInternal,
  Debug,
  /// The user says whether there are to be tail calls.
  ChoosesTailCalls,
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
  PreprocessedCxx,
  /// Its text cannot be had or parsed: a compiled module, or Objective-C.
  Opaque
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

  /// For a command of ours, which must leave the user's depfile alone.
  Command wordsWithoutDepfile() const;

  bool isPreprocessed() const {
    return Kind == SourceKind::PreprocessedC ||
           Kind == SourceKind::PreprocessedCxx;
  }
};

class HostCommand {
public:
  /// Words has its response files expanded already.
  HostCommand(const Command &Words, bool IsClang);

  const std::vector<Argument> &arguments() const { return Arguments; }
  bool has(Role Wanted) const;
  std::vector<std::string> valuesOf(Role Wanted) const;

  std::vector<size_t> indicesOf(Role Wanted) const;
  bool hasOption(llvm::StringRef Word) const;
  /// What follows Start in the last option that has it.
  std::optional<std::string> lastValueAfter(llvm::StringRef Start) const;

  /// The inputs of which the compiler makes an object.
  std::vector<size_t> compiledInputs() const;
  bool hasFortran() const;
  bool hasCudaInput() const;
  bool optimises() const;
  bool optimisesAtLinkTime() const;
  /// As for -std; a guess if the command does not say.
  std::string standardOf(const Argument &Source) const;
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
  /// A command that prints the source's preprocessed text.
  Command preprocessing(const Argument &Source) const;
  /// The same command on other inputs, given by index in arguments(). While it
  /// has a source of the user's, it has all the options too.
  Command withSources(const std::map<size_t, Command> &Replacements) const;
  /// The same command on one input alone; on Instead, unless that is empty.
  Command withOnly(size_t Index, const Command &Instead) const;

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
/// The user's command may have come in a response file for its length.
Command inFileIfLong(const Command &Words, Scratch &Files);

} // namespace gpuinstr

#endif
