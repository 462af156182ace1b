#include "driver/Link.h"

#include "driver/AddedFlags.h"
#include "object/ApiUses.h"
#include "object/RunPath.h"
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
  const auto Run = [&](const Command &Words, bool IsFirst) {
    return IsFirst && IsShown ? Tools.runHeldBack(Words)
                              : Tools.runQuietly(Words);
  };
  if (!takesRuntime(Host))
    return shown(Run(Arguments, true), IsShown);
  const bool IsStatic = Tools.Chosen.StaticRuntime || linksStatically(Host);
  const std::string Runtime =
      IsStatic ? installation::staticRuntime(Tools.Processor)
               : installation::sharedRuntime(Tools.Processor);
  const bool HasRuntime = llvm::sys::fs::exists(Runtime);
  // A static program without probes has no use for a copy of the runtime.
  const bool AsksFirst =
      !HasRuntime || (IsStatic && !Tools.Chosen.StaticRuntime);
  if (AsksFirst) {
    const QuietOutcome Plain = Run(Arguments, true);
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
      Run(withRuntime(Arguments, Host, IsStatic, Tools.Processor), !AsksFirst);
  if (With.succeeded() && !IsStatic && Host.has(Role::LinksLibrary))
    letLibraryInheritPath(Output, installation::runtimeFolder(Tools.Processor));
  if (With.succeeded() || With.Signal || With.StartError)
    return shown(With, IsShown);
  const QuietOutcome Without = Run(Arguments, false);
  if (!Without.succeeded())
    return shown(With, true);
  Missed.push_back({"", Output +
                            " is linked without the runtime, and will load it "
                            "if it has probes; with it the link said: " +
                            With.firstError()});
  return shown(Without, IsShown);
}

} // namespace gpuinstr
