// The plan for one host command. The user's own command compiles the untouched
// sources, and gives the messages, the depfiles and the exit status. Probes go
// into its objects afterwards.
#include "driver/HostBuild.h"
#include "driver/DeviceTools.h"

#include "driver/AddedFlags.h"
#include "driver/Link.h"
#include "driver/NvccBuild.h"
#include "driver/NvccUnit.h"
#include "driver/StandInLinker.h"
#include "driver/Surroundings.h"
#include "driver/Target.h"
#include "driver/UnitProbes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

namespace fs = llvm::sys::fs;

class HostBuild {
public:
  HostBuild(HostTools &Tools, const Command &Arguments)
      : Tools(Tools), Host(Tools.Host), Arguments(Arguments) {}

  Outcome build() {
    if (llvm::Error Failure = Tools.prepare()) {
      Missed.push_back(builtWithoutProbes(
          Host.has(Role::Source) ? Host.valuesOf(Role::Source).front()
                                 : "the command",
          std::move(Failure)));
      return finish(Tools.runPlain(Arguments));
    }
    if (compilesNvccUnit(Host) && compileNvccUnit(Tools, Missed)) {
      if (Tools.Chosen.KernelProbes &&
          variable(device_tools::FolderVariable).empty())
        Missed.push_back({"", "kernels get no probes, because the build calls "
                              "nvcc by its full path; let it call 'nvcc', or "
                              "put 'gpuinstr-cc --kernel-probes' in front"});
      return finish({});
    }
    if (!Host.links())
      return finish(compile());
    if (Host.has(Role::Source))
      return finish(compileAndLink());
    return finish(linkWithRuntime(Tools, joined(Arguments, Tools.CompileFlags),
                                  true, Missed));
  }

  Outcome inspect() {
    if (!Host.has(Role::Source))
      return fail("the command has no C, C++ or CUDA source");
    llvm::Error Failure = Tools.prepare();
    for (const size_t Index : Host.indicesOf(Role::Source))
      if (!Failure)
        Failure = inspect(Host.arguments()[Index]);
    return Failure ? fail(llvm::toString(std::move(Failure))) : Outcome();
  }

private:
  llvm::Error inspect(const Argument &Source) {
    if (compilesNvccUnit(Host))
      return Tools.rewrite(nvccUnitRequest(Tools)).takeError();
    llvm::Expected<std::string> Text = Tools.preprocess(Source);
    return Text ? Tools.rewrite(Tools.requestFor(Source, *Text)).takeError()
                : Text.takeError();
  }

  /// What builds without our options must build: assembly may claim the frame
  /// pointer.
  Outcome compilePlain(const Command &Words) {
    const Outcome Result = Tools.runPlain(joined(Words, Tools.CompileFlags));
    if (!Result.ExitStatus || Result.StartError || Tools.CompileFlags.empty() ||
        !llvm::all_of(Host.valuesOf(Role::Source), isRereadable))
      return Result;
    if (!Tools.runQuietly(Words).succeeded())
      return Result;
    Tools.CompileFlags = lineFlags(Host, Tools.Kind);
    if (!Tools.runQuietly(joined(Words, Tools.CompileFlags)).succeeded()) {
      Tools.CompileFlags.clear();
      // The failure may have taken the output with it.
      if (!Tools.runQuietly(Words).succeeded())
        return Result;
    }
    Missed.push_back({"",
                      "the errors above came from the options that it adds, "
                      "so this was built without them: it has no call paths"});
    return {};
  }

  Outcome compile() {
    std::map<size_t, llvm::sys::TimePoint<>> Before;
    for (const size_t Index : Host.indicesOf(Role::Source))
      Before[Index] = changeTime(Tools.outputOf(Host.arguments()[Index]));
    const Outcome Plain = compilePlain(Arguments);
    for (const auto &[Index, Time] : Before) {
      const std::string Output = Tools.outputOf(Host.arguments()[Index]);
      // One source's error does not stop the others' objects being made.
      if (!fs::is_regular_file(Output) ||
          (!Plain.succeeded() &&
           (Before.size() == 1 || changeTime(Output) == Time)))
        continue;
      const std::string Unprobed = readFile(Output);
      Command More;
      const std::string Bytes =
          compilesNvccUnit(Host)
              ? withNeededTailCalls(Tools, Index, {}, More, Unprobed)
                    .value_or(Unprobed)
              : probe(Index, Unprobed);
      if (Host.writesToStandardOutput())
        llvm::outs() << Bytes;
      else if (Bytes != Unprobed || !fs::exists(Output))
        if (llvm::Error Failure = replaceFile(Output, Bytes))
          return fail(llvm::toString(std::move(Failure)));
    }
    return Plain;
  }

  Outcome compileAndLink() {
    std::optional<Command> Objects;
    Outcome Plain;
    if (Tools.Kind == Family::Unknown) {
      Plain = compilePlain(withNeededRuntime(Arguments, Host, Tools.Processor));
    } else {
      const StandInLinker Linker(Tools.Files);
      Plain = compilePlain(Linker.aheadOf(Arguments));
      Objects = Linker.takeObjects();
    }
    if (!Plain.succeeded())
      return Plain;
    std::map<size_t, std::string> Kept;
    if (const std::vector<size_t> Compiled = Host.compiledInputs();
        Objects && Objects->size() == Compiled.size())
      for (const auto &[Index, Path] : llvm::zip(Compiled, *Objects))
        Kept[Index] = Path;
    for (const size_t Index : Host.indicesOf(Role::Source))
      if (llvm::Error Failure = probeForLink(Index, Kept[Index])) {
        Missed.push_back(builtWithoutProbes(Host.arguments()[Index].Value,
                                            std::move(Failure)));
        Kept.erase(Index);
      }
    std::map<size_t, Command> Inputs;
    for (const auto &[Index, Path] : Kept)
      Inputs[Index] = Host.arguments()[Index].inLanguage("none", Path);
    // The options for compiling have nothing left to do.
    const Command Unused =
        Tools.Kind == Family::Clang ? Command{"-Qunused-arguments"} : Command();
    return linkWithRuntime(Tools, joined(Host.withSources(Inputs), Unused),
                           Objects.has_value(), Missed);
  }

  /// Object is the source's plain one, or empty; and then the probed one.
  llvm::Error probeForLink(size_t Index, std::string &Object) {
    llvm::Expected<std::string> Plain =
        Object.empty() ? Tools.compileAgain(Index, {}, {}) : readFile(Object);
    if (!Plain)
      return Plain.takeError();
    // The linker's messages name it.
    const llvm::StringRef Stem =
        llvm::sys::path::stem(Host.arguments()[Index].Value);
    return Tools.Files
        .write(llvm::Twine(Index) + "-" + Stem + ".o",
               probe(Index, std::move(*Plain)))
        .moveInto(Object);
  }

  std::string probe(size_t Index, std::string Plain) {
    ProbedUnit Probed = addProbes(Tools, Index, std::move(Plain));
    llvm::append_range(Missed, Probed.Missed);
    return std::move(Probed.Bytes);
  }

  /// Code that does not compile gets the compiler's message, and none of ours.
  Outcome finish(const Outcome &Result) {
    if (interruption()) {
      removeOutputs();
      return {0, interruption()};
    }
    if (!Result.succeeded())
      return Result;
    const bool Strict = Tools.Chosen.Strict;
    for (const Shortfall &Next : Missed)
      Next.print(Strict);
    reportToBuild(Host.outputs(), Missed);
    if (!Strict || Missed.empty())
      return Result;
    removeOutputs();
    return {1};
  }

  void removeOutputs() const {
    for (const std::string &Path : Host.outputs())
      if (fs::get_file_type(Path, false) == fs::file_type::regular_file)
        std::ignore = fs::remove(Path);
  }

  HostTools &Tools;
  const HostCommand &Host;
  const Command &Arguments;
  std::vector<Shortfall> Missed;
};

} // namespace

Outcome wrapHostCompiler(const Compiler &Real, const Command &Arguments,
                         const Options &Chosen) {
  const Command Words = expandResponseFiles(Arguments);
  const HostCommand AsGcc(Words, false);
  if (!AsGcc.makesHostCode() &&
      (Chosen.Goal == Task::Build || Chosen.UnderNvcc)) {
    noteNvccPreprocessing(Real, AsGcc);
    return runAndWait(Real.plainCommand(Arguments));
  }
  // A check may link a library with probes that need the runtime.
  if (Chosen.Goal == Task::Build && isConfigureCheck(Arguments))
    return runAndWait(Real.plainCommand(
        withNeededRuntime(Arguments, AsGcc, foreignProcessor(Real, AsGcc))));
  const Family Kind = Real.identify(Words);
  if (!Chosen.UnderNvcc && Chosen.Goal == Task::Build &&
      (Kind == Family::NvccScript ||
       (Kind != Family::Clang && AsGcc.hasCudaInput() && Real.isIndirect())))
    return wrapNvccScript(Real, Arguments, Chosen);
  const HostCommand Host(Words, Kind == Family::Clang);
  HostTools Tools(Real, Kind, Host, Chosen);
  HostBuild Plan(Tools, Arguments);
  return Chosen.Goal == Task::Build ? Plan.build() : Plan.inspect();
}

} // namespace gpuinstr
