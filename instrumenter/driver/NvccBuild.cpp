#include "driver/NvccBuild.h"

#include "driver/Architectures.h"
#include "driver/HostCommand.h"
#include "driver/Messages.h"
#include "driver/Surroundings.h"
#include "gpuinstr/Installation.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

constexpr const char *CompilerVariable = "GPUINSTR_CC_HOST_COMPILER";
constexpr const char *LinkerVariable = "GPUINSTR_CC_HOST_LINKER";
constexpr const char *PrependVariable = "NVCC_PREPEND_FLAGS";
constexpr const char *AppendVariable = "NVCC_APPEND_FLAGS";

/// As nvcc chooses: a folder holds gcc and g++, and gcc links as g++.
bool exportHostCompilers(const std::string &Choice) {
  std::string Compiles = Choice.empty() ? "gcc" : Choice;
  if (llvm::sys::fs::is_directory(Compiles))
    Compiles += "/gcc";
  std::string Links = Compiles;
  if (llvm::sys::path::filename(Links) == "gcc")
    Links.replace(Links.size() - 2, 2, "++");
  if (!findProgram(Compiles))
    return false;
  setVariable(CompilerVariable, Compiles);
  setVariable(LinkerVariable, Links);
  // nvcc would have put it first, and the assembler may be there.
  if (llvm::StringRef(Compiles).contains('/'))
    setVariable("PATH", llvm::sys::path::parent_path(Compiles).str() + ":" +
                            variable("PATH"));
  return true;
}

/// False if the command must not go on.
bool updateArchitectures(const Compiler &Nvcc, NvccCommand &Edited,
                         Scratch &Files, bool Strict) {
  if (!namesOldArchitecture(Edited) || llvm::errorToBool(Files.create()))
    return true;
  const std::string Listing = Files.path("architectures");
  // nvcc would refuse an old architecture in these before listing any.
  unsetVariable(PrependVariable);
  unsetVariable(AppendVariable);
  runAndWait({Nvcc.Path, "--list-gpu-arch"}, {NullDevice, Listing, NullDevice});
  const unsigned Oldest = oldestArchitecture(readFile(Listing));
  const auto Dropped = replaceDroppedArchitectures(Edited, Oldest);
  if (Dropped.empty())
    return true;
  const std::string Substitute = "sm_" + std::to_string(Oldest);
  Shortfall{"", "this CUDA toolkit no longer has " + llvm::join(Dropped, ", ") +
                    (Strict ? "; its oldest architecture is " + Substitute
                            : "; building for its oldest architecture, " +
                                  Substitute + ", with PTX")}
      .print(Strict);
  return !Strict;
}

/// Compiles, so that the host compiler is called, but leaves nothing behind.
llvm::Expected<Command> inspectionFlags(NvccCommand &Edited, Scratch &Files) {
  for (const NvccRole Role : {NvccRole::Product, NvccRole::MakesNoHostCode})
    for (const NvccCommand::Option &Unwanted : Edited.options(Role))
      NvccCommand::remove(Unwanted);
  if (llvm::Error Failure = Files.create())
    return Failure;
  Command Flags = {"-odir", Files.path("")};
  if (Edited.options(NvccRole::DeviceCompile).empty())
    Flags.emplace_back("-c");
  return Flags;
}

} // namespace

Outcome wrapNvcc(const Compiler &Nvcc, const Command &Arguments,
                 const Options &Chosen) {
  NvccCommand Edited(Arguments, variable(PrependVariable),
                     variable(AppendVariable));
  Scratch Files;
  if (!updateArchitectures(Nvcc, Edited, Files, Chosen.Strict))
    return {1};

  // No launcher: a cache in front of nvcc cannot see what its host compiler
  // does.
  Command Words = {Nvcc.Path};
  const auto Choices = Edited.options(NvccRole::HostCompiler);
  const bool Intervenes =
      Chosen.Goal != Task::Build ||
      (Edited.options(NvccRole::MakesNoHostCode).empty() &&
       !isConfigureCheck(Arguments) &&
       !llvm::is_contained(Arguments, "__cmake_determine_cuda"));
  // Without a host compiler nvcc fails, in its own words.
  if (Intervenes &&
      exportHostCompilers(Choices.empty() ? variable("NVCC_CCBIN")
                                          : Choices.back().Value)) {
    for (const NvccCommand::Option &Choice : Choices)
      NvccCommand::remove(Choice);
    Words.insert(Words.end(), {"-ccbin", installation::wrapper()});
    Chosen.exportToEnvironment();
  }
  if (Chosen.Goal != Task::Build) {
    auto Flags = inspectionFlags(Edited, Files);
    if (!Flags)
      return fail(llvm::toString(Flags.takeError()));
    llvm::append_range(Words, *Flags);
  }
  auto Written = Edited.write(Files);
  if (!Written)
    return fail(llvm::toString(Written.takeError()));
  for (const auto &[Name, Value] :
       {std::pair{PrependVariable, Written->Prepended},
        {AppendVariable, Written->Appended}})
    Value.empty() ? unsetVariable(Name) : setVariable(Name, Value);
  llvm::append_range(Words, Written->Arguments);
  return runAndWait(Words);
}

std::optional<Compiler> takeNvccHostCompiler(const Command &Arguments) {
  // nvcc starts with a compiler's option. A script that stands in for nvcc
  // starts with nvcc's name, or an option of ours.
  const llvm::StringRef First =
      Arguments.empty() ? "" : Arguments.front().c_str();
  if (variable(CompilerVariable).empty() ||
      llvm::sys::path::filename(First) == "nvcc" ||
      llvm::is_contained({"--strict", "--static-runtime", "--select"}, First))
    return std::nullopt;
  const bool Links = HostCommand(Arguments, false).links();
  Compiler Host{{}, variable(Links ? LinkerVariable : CompilerVariable)};
  unsetVariable(CompilerVariable);
  unsetVariable(LinkerVariable);
  return Host;
}

} // namespace gpuinstr
