#include "driver/NvccBuild.h"

#include "driver/Architectures.h"
#include "driver/HostCommand.h"
#include "driver/KernelProbes.h"
#include "driver/Messages.h"
#include "driver/Surroundings.h"
#include "support/Installation.h"
#include "support/ProcessStatus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr {
namespace {

constexpr const char *CompilerVariable = "GPUINSTR_CC_HOST_COMPILER";
constexpr const char *LinkerVariable = "GPUINSTR_CC_HOST_LINKER";
/// Holds what NVCC_APPEND_FLAGS was, after one more character.
constexpr const char *ScriptVariable = "GPUINSTR_CC_BEHIND_SCRIPT";
constexpr const char *PrependVariable = "NVCC_PREPEND_FLAGS";
constexpr const char *AppendVariable = "NVCC_APPEND_FLAGS";

/// As nvcc chooses: a folder holds gcc and g++, and gcc links as g++.
bool exportHostCompilers(const NvccCommand &Nvcc) {
  const auto Choices = Nvcc.options(NvccRole::HostCompiler);
  const std::string Choice =
      Choices.empty() ? variable("NVCC_CCBIN") : Choices.back().Value;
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

/// The arguments of the nvcc that started this process, which it does through a
/// shell. None if nvcc did not.
std::optional<Command> argumentsOfNvccAbove() {
  uint64_t Pid = getppid();
  for (int Step = 0; Step < 2; ++Step) {
    const std::string Process = std::to_string(Pid);
    const auto Line =
        llvm::MemoryBuffer::getFileAsStream("/proc/" + Process + "/cmdline");
    const auto Words = llvm::split(Line ? (*Line)->getBuffer() : "", '\0');
    if (llvm::sys::path::filename(*Words.begin()) == "nvcc")
      return Command(std::next(Words.begin()), Words.end());
    Pid = processStatus(Process).ParentPid;
  }
  return std::nullopt;
}

void findHostCompilersBehindScript() {
  const std::string Appended = variable(ScriptVariable);
  if (Appended.empty())
    return;
  if (const std::optional<Command> Arguments = argumentsOfNvccAbove()) {
    unsetVariable(ScriptVariable);
    exportHostCompilers(
        NvccCommand(*Arguments, variable(PrependVariable), Appended.substr(1)));
  }
}

Outcome runNvcc(const Command &Words, const Redirects &Streams,
                const Options &Chosen) {
  return Chosen.KernelProbes && Chosen.Goal == Task::Build
             ? runWithKernelProbes(Words, Streams, Chosen.Strict)
             : runAndWait(Words, Streams);
}

} // namespace

Outcome wrapNvccScript(const Compiler &Script, const Command &Arguments,
                       const Options &Chosen) {
  Scratch Files;
  if (llvm::Error Failure = Files.create())
    return fail(llvm::toString(std::move(Failure)));
  // A link, because the variable has no way to quote a space in our own path.
  const std::string Wrapper = Files.path("gpuinstr-cc");
  std::ignore = llvm::sys::fs::create_link(installation::wrapper(), Wrapper);
  const std::string Appended = variable(AppendVariable);
  setVariable(ScriptVariable, ":" + Appended);
  setVariable(AppendVariable, Appended + " -ccbin=" + Wrapper);
  Chosen.exportToEnvironment();
  const Outcome Result = runNvcc(Script.directCommand(Arguments),
                                 {"", "", Files.path("messages")}, Chosen);
  // nvcc remarks that our host compiler overrides the script's.
  const std::string Messages = readFile(Files.path("messages"));
  for (llvm::StringRef Rest = Messages; !Rest.empty();) {
    const llvm::StringRef Line =
        Rest.take_front(Rest.split('\n').first.size() + 1);
    if (!Line.contains(
            "incompatible redefinition for option 'compiler-bindir'"))
      llvm::errs() << Line;
    Rest = Rest.drop_front(Line.size());
  }
  return Result;
}

Outcome wrapNvcc(const Compiler &Nvcc, const Command &Arguments,
                 const Options &Chosen) {
  NvccCommand Edited(Arguments, variable(PrependVariable),
                     variable(AppendVariable));
  Scratch Files;
  if (!updateArchitectures(Nvcc, Edited, Files, Chosen.Strict))
    return {1};

  // A cache in front of nvcc cannot see what its host compiler does.
  Command Words = Nvcc.directCommand({});
  const bool Intervenes =
      Chosen.Goal != Task::Build ||
      (Edited.options(NvccRole::MakesNoHostCode).empty() &&
       !isConfigureCheck(Arguments) &&
       !llvm::is_contained(Arguments, "__cmake_determine_cuda"));
  // Without a host compiler nvcc fails, in its own words.
  const bool IsWrapped = Intervenes && exportHostCompilers(Edited);
  if (IsWrapped) {
    for (const NvccCommand::Option &Choice :
         Edited.options(NvccRole::HostCompiler))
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
  // A cubin or a fatbin has no host code to probe, but it can have twins.
  const bool WantsOnlyTwins =
      Chosen.KernelProbes && !Edited.options(NvccRole::MakesNoHostCode).empty();
  if (WantsOnlyTwins)
    Chosen.exportToEnvironment();
  return IsWrapped || WantsOnlyTwins ? runNvcc(Words, {}, Chosen)
                                     : runAndWait(Words);
}

std::optional<Compiler> takeNvccHostCompiler(const Command &Arguments) {
  findHostCompilersBehindScript();
  // nvcc starts with a compiler's option. A script that stands in for nvcc
  // starts with nvcc's name, or an option of ours.
  const llvm::StringRef First =
      Arguments.empty() ? "" : Arguments.front().c_str();
  if (variable(CompilerVariable).empty() ||
      llvm::sys::path::filename(First) == "nvcc" ||
      llvm::is_contained({"--strict", "--kernel-probes", "--static-runtime",
                          "--select", "--launcher"},
                         First))
    return std::nullopt;
  const bool Links = HostCommand(Arguments, false).links();
  Compiler Host{{}, variable(Links ? LinkerVariable : CompilerVariable)};
  unsetVariable(CompilerVariable);
  unsetVariable(LinkerVariable);
  return Host;
}

} // namespace gpuinstr
