#include "driver/Link.h"

#include "driver/AddedFlags.h"
#include "object/ApiUses.h"
#include "support/Installation.h"

namespace gpuinstr {
namespace {

Outcome shown(const QuietOutcome &Result, bool IsShown) {
  if (IsShown || !Result.succeeded())
    llvm::errs() << Result.Messages;
  return Result;
}

} // namespace

Outcome linkWithRuntime(HostTools &Tools, const Command &Arguments,
                        bool IsShown, std::vector<Shortfall> &Missed) {
  const HostCommand &Host = Tools.Host;
  const std::string Output = Host.outputs().front();
  const auto Run = [&](const Command &Added, bool IsFirst) {
    const Command Words = joined(Arguments, Added);
    return IsFirst && IsShown ? Tools.runHeldBack(Words)
                              : Tools.runQuietly(Words);
  };
  if (!takesRuntime(Host))
    return shown(Run({}, true), IsShown);
  const bool IsStatic = Tools.Chosen.StaticRuntime || linksStatically(Host);
  const std::string Runtime =
      IsStatic ? installation::staticRuntime(Tools.Processor)
               : installation::sharedRuntime(Tools.Processor);
  const bool HasRuntime = llvm::sys::fs::exists(Runtime);
  // A static program without probes has no use for a copy of the runtime.
  const bool AsksFirst =
      !HasRuntime || (IsStatic && !Tools.Chosen.StaticRuntime);
  if (AsksFirst) {
    const QuietOutcome Plain = Run({}, true);
    const bool IsWanted =
        Plain.succeeded()
            ? hasProbes(readFile(Output))
            : llvm::StringRef(Plain.Messages).contains("gpuinstr_");
    if (IsWanted && !HasRuntime)
      Missed.push_back(
          {"", Output + " has probes but no runtime, since there is no " +
                   Runtime +
                   "; building.md in the manual says how to build one"});
    if (!IsWanted || !HasRuntime)
      return shown(Plain, IsShown);
  }
  const QuietOutcome With =
      Run(runtimeFlags(Host, IsStatic, Tools.Processor), !AsksFirst);
  if (With.succeeded() || With.Signal || With.StartError)
    return shown(With, IsShown);
  const QuietOutcome Without = Run({}, false);
  if (!Without.succeeded())
    return shown(With, true);
  Missed.push_back({"", Output +
                            " is linked without the runtime, and will load it "
                            "if it has probes; with it the link said: " +
                            With.firstError()});
  return shown(Without, IsShown);
}

} // namespace gpuinstr
