#include "cli/Commands.h"
#include "cli/StandIns.h"
#include "gpuinstr/BuildVariables.h"
#include "gpuinstr/Installation.h"

#include "llvm/Support/FileUtilities.h"

namespace gpuinstr {

namespace fs = llvm::sys::fs;

Outcome buildCommand(const BuildOptions &Options) {
  Command Wrapper = {installation::wrapper()};
  if (Options.Strict)
    Wrapper.emplace_back("--strict");
  if (Options.StaticRuntime)
    Wrapper.emplace_back("--static-runtime");
  llvm::SmallString<256> Select(Options.SelectFile);
  if (!Select.empty()) {
    std::ignore = fs::make_absolute(Select);
    Wrapper.insert(Wrapper.end(), {"--select", Select.str().str()});
    // The wrapper judges the selection here, once for the whole build.
    Command Check = Wrapper;
    Check.emplace_back("true");
    if (const Outcome Checked = runAndWait(Check); !Checked.succeeded())
      return Checked;
  }
  llvm::Expected<std::string> StandIns = makeStandIns(Wrapper);
  if (!StandIns)
    return {fail("cannot make stand-ins for the compilers: " +
                 llvm::toString(StandIns.takeError()))};
  llvm::SmallString<128> Wrapped;
  if (const std::error_code Error =
          fs::createTemporaryFile("gpuinstr", "", Wrapped))
    return {fail("cannot make a temporary file: " + Error.message())};
  const llvm::FileRemover Remover(Wrapped);

  setVariable("PATH", *StandIns + "/bin:" + variable("PATH"));
  setVariable(build::StandInsVariable, *StandIns);
  setVariable(build::WrappedVariable, Wrapped.str().str());
  setVariable(build::StrictVariable, Options.Strict ? "1" : "0");
  setVariable(build::StaticVariable, Options.StaticRuntime ? "1" : "0");
  setVariable(build::SelectVariable, Select.str().str());
  passOnStopSignals();
  const Outcome Result = runAndWait(Options.Build);
  if (Result.StartError)
    return failToStart(Options.Build, Result);
  uint64_t Size = 0;
  if (Result.succeeded() && !fs::file_size(Wrapped, Size) && Size == 0)
    llvm::errs()
        << "gpuinstr: warning: nothing was wrapped: the build was up to date, "
           "only configured, or calls its compilers by full path (then give it "
           "CC='gpuinstr-cc /path/to/gcc')\n";
  return Result;
}

} // namespace gpuinstr
