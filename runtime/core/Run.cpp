#include "core/Run.h"

#include "core/Injection.h"
#include "core/Messages.h"
#include "support/RunFolder.h"

namespace gpuinstr {
namespace {

std::string newRunId() {
  std::string Id;
  for (uint64_t Word = os::randomWord(); Id.size() < 16; Word >>= 4)
    Id += "0123456789abcdef"[Word & 15];
  return Id;
}

bool wasInjected() {
  bool IsLinked = injectablePath().empty();
  os::forEachModule([&](const os::ModuleTables &Module) {
    IsLinked |= Module.name() != injection::OpenCLLibrary.substr(1) &&
                (Module.needs("libgpuinstr.so.1") ||
                 Module.imports("gpuinstr_probe_begin"));
  });
  return !IsLinked;
}

Run startRun() {
  os::rememberStandardError();
  Run New{readSettings(os::environment()), {}, os::monotonicNs()};
  Settings &Options = New.Options;
  if (Options.Mode == format::Mode::Off)
    return New;
  // The user who starts it must not choose where it writes.
  if (os::hasRaisedPrivileges()) {
    warn("nothing is recorded: the program is setuid, or has other raised "
         "privileges");
    Options.Mode = format::Mode::Off;
    return New;
  }
  os::rememberSandbox(Options.InSandbox);
  os::rememberMainThread();
  os::makeRoomForDescriptor();
  New.Job = findRankInJob();
  New.WasInjected = wasInjected();
  if (Options.Output.empty() && New.Job)
    Options.Output = defaultJobFolder(Options.ProfileFolder, *New.Job);
  if (Options.Output.empty())
    Options.Output =
        defaultRunFolder(Options.ProfileFolder, os::executablePath(),
                         os::processId(), os::unixNs() / 1'000'000'000);
  New.ShownOutput = Options.Output;
  // Absolute, so that neither the program nor a child moves it by chdir.
  Options.Output = os::absolutePath(Options.Output);
  os::exportVariable("GPUINSTR_OUTPUT", Options.Output);
  if ((Options.DelayNs || Options.DurationNs) && !Options.DelayFromUnixNs) {
    Options.DelayFromUnixNs = os::unixNs();
    os::exportVariable("GPUINSTR_DELAY_FROM",
                       settings::secondsText(Options.DelayFromUnixNs));
  }
  // A job is a run of its own: a variable may not reach its other hosts.
  if (New.Job) {
    Options.RunId = New.Job->name();
  } else if (Options.RunId.empty()) {
    Options.RunId = newRunId();
    os::exportVariable("GPUINSTR_RUN_ID", Options.RunId);
  }
  return New;
}

} // namespace

const Run &currentRun() {
  // Never destroyed: probes may run in any static destructor.
  static const Run *const Current = new Run(startRun());
  return *Current;
}

} // namespace gpuinstr
