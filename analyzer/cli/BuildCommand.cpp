#include "cli/BuildReview.h"
#include "cli/Commands.h"
#include "cli/StandIns.h"
#include "support/BuildVariables.h"
#include "support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {

namespace fs = llvm::sys::fs;

Outcome buildCommand(const BuildOptions &Options) {
  Command Wrapper = {installation::wrapper()};
  if (Options.Strict)
    Wrapper.emplace_back("--strict");
  if (Options.KernelProbes)
    Wrapper.emplace_back("--kernel-probes");
  if (Options.StaticRuntime)
    Wrapper.emplace_back("--static-runtime");
  llvm::SmallString<256> Select(Options.SelectFile);
  if (!Select.empty()) {
    std::ignore = fs::make_absolute(Select);
    Wrapper.insert(Wrapper.end(), {"--select", Select.str().str()});
    // Run the wrapper on a dummy command, so that a bad --select file is
    // reported once, before the build starts.
    Command Check = Wrapper;
    Check.emplace_back("true");
    if (const Outcome Checked = runAndWait(Check); !Checked.succeeded())
      return Checked;
  }
  llvm::Expected<StandIns> Compilers = makeStandIns(Wrapper);
  if (!Compilers)
    return {fail("cannot make stand-ins for the compilers: " +
                 llvm::toString(Compilers.takeError()))};
  llvm::SmallString<128> Log;
  if (const std::error_code Error =
          fs::createTemporaryFile("gpuinstr", "", Log))
    return {fail("cannot make a temporary file: " + Error.message())};
  const llvm::FileRemover Remover(Log);
  fs::file_status Start;
  std::ignore = fs::status(Log, Start);

  setVariable("PATH", Compilers->Folder + "/bin:" + variable("PATH"));
  for (const auto &[Name, Value] : Compilers->Variables)
    setVariable(Name.c_str(), Value);
  // Go's build cache identifies a compiler by its name and version, which the
  // stand-ins do not change. An extra flag makes Go compile again.
  setVariable("CGO_CPPFLAGS",
              variable("CGO_CPPFLAGS") + " -DGPUINSTR_BUILD_" +
                  llvm::utohexstr(llvm::xxh3_64bits(Compilers->Folder)));
  setVariable(build::StandInsVariable, Compilers->Folder);
  setVariable(build::LogVariable, Log.str().str());
  setVariable(build::StrictVariable, Options.Strict ? "1" : "0");
  setVariable(build::KernelProbesVariable, Options.KernelProbes ? "1" : "0");
  setVariable(build::StaticVariable, Options.StaticRuntime ? "1" : "0");
  setVariable(build::SelectVariable, Select.str().str());
  passOnStopSignals();
  const Outcome Result = runAndWait(Options.Build);
  if (Result.StartError)
    return failToStart(Options.Build, Result);
  if (!Result.succeeded())
    return Result;
  const bool IsWhole =
      reviewBuild(Log.str().str(), Options.Build,
                  Start.getLastModificationTime(), Options.Strict);
  return {Options.Strict && !IsWhole ? 1 : 0};
}

} // namespace gpuinstr
