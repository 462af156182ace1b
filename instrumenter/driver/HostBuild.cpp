// The plan for one host command. Warnings differ between a source and its
// preprocessed text, so the user only ever sees those of a plain compile, which
// also gives the depfile and the exit status. A second, silent compile of the
// rewritten text then replaces its output.
#include "driver/HostBuild.h"

#include "driver/AddedFlags.h"
#include "driver/HostTools.h"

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
        Tools(Real, Host, Chosen),
        Added(joined(compileFlags(Host), linkFlags(Host, Chosen))) {}

  Outcome run() {
    if (Chosen.Goal != Task::Build)
      return inspect();
    if (!Host.makesHostCode())
      return Tools.runPlain(Arguments);
    if (Host.has(Role::Source))
      rewriteSources();
    if (interruption())
      return {0, interruption()};
    if (Replacements.empty() || (Chosen.Strict && !Shortfalls.empty()))
      return finish(Tools.runPlain(joined(Arguments, Added)));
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

  QuietOutcome compileRewritten(const Command &Extra) {
    return Tools.runQuietly(
        joined(joined(Host.withSources(Replacements), Added), Extra));
  }

  Outcome compilePlainFirst() {
    const Outcome Plain = Tools.runPlain(joined(Arguments, Added), false);
    if (Plain.succeeded())
      return replacePlainOutput();
    // One source's error does not stop the others' objects being made.
    if (!Host.links() && Host.valuesOf(Role::Source).size() > 1)
      compileRewritten({"-w"});
    return Plain;
  }

  /// What nvcc hands over is preprocessed already, so the rewritten text warns
  /// when the plain one does. If it is silent, one compile is enough.
  Outcome compileRewrittenFirst() {
    const QuietOutcome First = compileRewritten({});
    if (!First.succeeded())
      return compilePlainFirst();
    if (First.Messages.empty())
      return First;
    return Tools.runPlain(
        joined(joined(Arguments, Added), {"-o", Tools.scratchPath("plain.o")}));
  }

  Outcome replacePlainOutput() {
    // Were we killed now, make would take the plain output for the probed one.
    removeOutputs();
    const QuietOutcome Probed = compileRewritten({"-w"});
    if (Probed.succeeded() || interruption())
      return Probed;
    Shortfalls.push_back(Probed.firstError(
        firstSource(), "the rewritten code does not compile"));
    if (Chosen.Strict)
      return {};
    return Tools.runQuietly(joined(Arguments, Added));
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
  const Command Added;
  std::map<size_t, Command> Replacements;
  std::vector<Shortfall> Shortfalls;
};

} // namespace

Outcome wrapHostCompiler(const Compiler &Real, const Command &Arguments,
                         const Options &Chosen) {
  return HostBuild(Real, Arguments, Chosen).run();
}

} // namespace gpuinstr
