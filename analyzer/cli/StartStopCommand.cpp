#include "cli/Commands.h"
#include "contract/Settings.h"
#include "output/Text.h"
#include "recording/Running.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {

int startOrStopCommand(bool Starts, const StartStopOptions &Options) {
  uint64_t DurationNs = 0;
  if (Options.Duration && !settings::parsePeriod(*Options.Duration, DurationNs))
    return fail("--duration is '" + *Options.Duration +
                    "', but takes a number of seconds above 0",
                UsageError);
  llvm::Expected<RunFiles> Files = findRun(Options.Target);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  llvm::Expected<RunningProcesses> Found = findOwnRunning(*Files);
  if (!Found)
    return fail(llvm::toString(Found.takeError()));
  if (llvm::Error Problem = requestRecording(Found->Here, Starts, DurationNs))
    return fail(llvm::toString(std::move(Problem)));
  llvm::outs() << printable(
                      (Starts ? "Started " : "Stopped ") +
                      std::string("recording ") +
                      countOf(Found->Here.size(), "process", "processes") +
                      (DurationNs ? " for " + durationText(DurationNs) : "") +
                      "; the run is in " + Files->Folder)
               << '\n';
  if (!Found->OtherHosts.empty())
    llvm::errs() << "gpuinstr: warning: "
                 << printable("the processes on " +
                              llvm::join(Found->OtherHosts, ", ") +
                              " are unchanged; run the command there too")
                 << '\n';
  return checkOutput(llvm::outs());
}

} // namespace gpuinstr
