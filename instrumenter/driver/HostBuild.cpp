// The plan for one host command. Warnings differ between a source and its
// preprocessed text, so the user only ever sees those of a plain compile, which
// also gives the depfile and the exit status. A second, silent compile of the
// rewritten text then replaces its output.
#include "driver/HostBuild.h"

#include "driver/AddedFlags.h"
#include "driver/ClangCuda.h"
#include "driver/Surroundings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

namespace gpuinstr {
namespace {

Command joined(Command Words, const Command &More) {
  // Clang takes everything after `--` for an input.
  Words.insert(llvm::find(Words, "--"), More.begin(), More.end());
  return Words;
}

class HostBuild {
public:
  HostBuild(const Compiler &Real, const Command &Arguments,
            const Options &Chosen)
      : Arguments(Arguments), Chosen(Chosen),
        Host(expandResponseFiles(Arguments), Real.isClang()),
        Tools(Real, Host, Chosen), CompileFlags(compileFlags(Host, Real)),
        LinkFlags(linkFlags(Host, Chosen)) {}

  Outcome run() {
    if (Chosen.Goal != Task::Build)
      return inspect();
    if (!Host.makesHostCode())
      return Tools.runPlain(Arguments);
    // A check may link a probed library, and so needs the runtime.
    if (isConfigureCheck(Arguments))
      return Tools.runPlain(joined(Arguments, neededLinkFlags(Host)));
    reportWrapped();
    if (Host.has(Role::Source))
      rewriteSources();
    if (interruption())
      return {0, interruption()};
    if (Replacements.empty() || (Chosen.Strict && !Shortfalls.empty()))
      return finish(compilePlain(true));
    return finish(isFromNvcc() ? compileRewrittenFirst() : compilePlainFirst());
  }

private:
  template <typename Action> void forEachSource(Action Body) {
    for (const auto &[Index, A] : llvm::enumerate(Host.arguments()))
      if (A.Is == Role::Source)
        Body(Index);
  }

  Outcome inspect() {
    // nvcc preprocesses through us too.
    if (Chosen.UnderNvcc && !Host.makesHostCode())
      return Tools.runPlain(Arguments);
    if (!Host.has(Role::Source))
      return fail("the command has no C, C++ or CUDA source");
    if (llvm::Error Failure = Tools.prepare())
      return fail(llvm::toString(std::move(Failure)));
    Outcome Result;
    forEachSource([&](size_t Index) {
      if (Result.succeeded())
        Result = Tools.rewrite(Index).Result;
    });
    return Result;
  }

  void rewriteSources() {
    if (llvm::Error Failure = Tools.prepare()) {
      Shortfalls.push_back(
          {firstSource() + ":1",
           "built without probes: " + llvm::toString(std::move(Failure))});
      return;
    }
    forEachSource([&](size_t Index) {
      RewrittenSource Source = Tools.rewrite(Index);
      llvm::append_range(Shortfalls, Source.Missed);
      if (!Source.Words.empty())
        Replacements[Index] = std::move(Source.Words);
    });
  }

  std::string firstSource() const {
    return Host.valuesOf(Role::Source).front();
  }

  bool isFromNvcc() const {
    return llvm::StringRef(firstSource()).ends_with(".cudafe1.cpp") &&
           Host.valuesOf(Role::Source).size() == 1 && !Host.links();
  }

  Command withAdded(Command Words) const {
    return joined(joined(std::move(Words), CompileFlags), LinkFlags);
  }

  /// What builds without our options must build: assembly may claim the frame
  /// pointer, and a link may be for a target that the runtime is not.
  Outcome compilePlain(bool IsFinal) {
    const Outcome Result = Tools.runPlain(
        withAdded(Arguments), IsFinal || !Host.writesToStandardOutput());
    if (!Result.ExitStatus || Result.StartError ||
        Host.writesToStandardOutput() ||
        (CompileFlags.empty() && LinkFlags.empty()) ||
        !llvm::all_of(Host.valuesOf(Role::Source), isRereadable) ||
        !Tools.runQuietly(Arguments).succeeded())
      return Result;
    Shortfalls.push_back(
        {"", "the errors above came from the options that it adds, so "
             "this was built without them: it has no call paths" +
                 std::string(Host.links() ? ", and no runtime" : "")});
    CompileFlags.clear();
    LinkFlags.clear();
    return {};
  }

  Outcome compilePlainFirst() {
    const Outcome Plain = compilePlain(false);
    if (Plain.succeeded())
      return replacePlainOutput();
    // One source's error does not stop the others' objects being made.
    if (!Host.links() && Host.valuesOf(Role::Source).size() > 1)
      compileRewritten();
    return Plain;
  }

  /// What nvcc hands over is preprocessed already, so the rewritten text warns
  /// when the plain one does. If it is silent, one compile is enough.
  Outcome compileRewrittenFirst() {
    const QuietOutcome First =
        Tools.runQuietly(withAdded(Host.withSources(Replacements)));
    if (!First.succeeded())
      return compilePlainFirst();
    if (First.Messages.empty())
      return {};
    return Tools.runPlain(
        withAdded(Host.withOutput(Tools.files().path("plain.o"))));
  }

  QuietOutcome compileRewritten() {
    std::map<size_t, Command> Inputs = Replacements;
    size_t SourcesLeft = Host.valuesOf(Role::Source).size();
    for (auto &[Index, Words] : Inputs) {
      const Argument &Source = Host.arguments()[Index];
      if (Source.Kind != SourceKind::Cuda)
        continue;
      const std::string Output =
          Host.links() ? Words.back() + ".o" : Host.outputOf(Source);
      const bool HasObject = Host.has(Role::StopAtObject) &&
                             llvm::sys::fs::is_regular_file(Output);
      QuietOutcome Result =
          compileCudaHostSide(Tools, Host, Source, Words.back(),
                              HasObject ? Output : "", Output, CompileFlags);
      if (!Result.succeeded())
        return Result;
      Words = Host.links() ? Source.inLanguage("none", Output) : Command{};
      --SourcesLeft;
    }
    if (!Host.links() && SourcesLeft == 0)
      return {};
    // Were we killed now, make would take the plain output for the probed one.
    if (Host.outputs().size() == 1)
      removeOutputs();
    return Tools.runQuietly(
        joined(withAdded(Host.withSources(Inputs)), {"-w"}));
  }

  Outcome replacePlainOutput() {
    const QuietOutcome Probed = compileRewritten();
    if (interruption()) {
      removeOutputs();
      return {0, interruption()};
    }
    if (Probed.succeeded())
      return {};
    Shortfalls.push_back(Probed.firstError(
        firstSource(), "the rewritten code does not compile"));
    if (Chosen.Strict)
      return {};
    return Tools.runQuietly(withAdded(Arguments));
  }

  /// Code that does not compile gets the compiler's message, and none of ours.
  Outcome finish(const Outcome &Result) {
    if (!Result.succeeded())
      return Result;
    for (const Shortfall &Missed : Shortfalls)
      Missed.print(Chosen.Strict);
    if (!Chosen.Strict || Shortfalls.empty())
      return Result;
    removeOutputs();
    return {1};
  }

  void removeOutputs() const {
    for (const std::string &Path : Host.outputs())
      if (llvm::sys::fs::get_file_type(Path, false) ==
          llvm::sys::fs::file_type::regular_file)
        std::ignore = llvm::sys::fs::remove(Path);
  }

  const Command &Arguments;
  const Options &Chosen;
  const HostCommand Host;
  HostTools Tools;
  Command CompileFlags;
  Command LinkFlags;
  std::map<size_t, Command> Replacements;
  std::vector<Shortfall> Shortfalls;
};

} // namespace

Outcome wrapHostCompiler(const Compiler &Real, const Command &Arguments,
                         const Options &Chosen) {
  return HostBuild(Real, Arguments, Chosen).run();
}

} // namespace gpuinstr
