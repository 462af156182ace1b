#include "cli/Commands.h"
#include "cli/Destination.h"
#include "output/WriteFile.h"
#include "output/live/Live.h"
#include "recording/Running.h"
#include "support/Nvml.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

#include <thread>

namespace gpuinstr {
namespace {

const std::optional<Nvml> &nvml() {
  static const std::optional<Nvml> Api = [] {
    auto Library =
        llvm::sys::DynamicLibrary::getPermanentLibrary(Nvml::LibraryName);
    return Nvml::start(
        [&](const char *Name) { return Library.getAddressOfSymbol(Name); });
  }();
  return Api;
}

GpuState stateOf(const Device &Gpu) {
  void *Handle = nvml() ? nvml()->device(Gpu.Uuid) : nullptr;
  if (!Handle)
    return {&Gpu};
  const Nvml &Api = *nvml();
  const auto Read = [&](double Unit, auto Get, auto... Which) {
    unsigned Number = 0;
    return Get(Handle, Which..., &Number) ? std::nullopt
                                          : std::optional(Number * Unit);
  };
  GpuState State{&Gpu,
                 Read(1e6, Api.GetClock, Nvml::MultiprocessorClock),
                 Read(1e6, Api.GetClock, Nvml::MemoryClock),
                 Read(1e-3, Api.GetPower),
                 Read(1e-3, Api.GetPowerLimit),
                 Read(1, Api.GetTemperature, Nvml::DieSensor)};
  if (unsigned long long Reasons = 0; Api.GetReasons(Handle, &Reasons) == 0) {
    State.IsPowerLimited = (Reasons & Nvml::ForPower) != 0;
    State.IsHeatLimited = (Reasons & Nvml::ForHeat) != 0;
  }
  return State;
}

/// Processes may join the run, and those that have ended stay in its totals.
void addNewRecordings(const std::string &Target, RunFiles &Run) {
  if (const auto Now = llvm::expectedToOptional(findRun(Target)))
    for (const std::string &Path : Now->Recordings)
      if (!llvm::is_contained(Run.Recordings, Path))
        Run.Recordings.push_back(Path);
}

int show(const LiveReport &Content, const TopOptions &Options) {
  const auto Print = [&](llvm::raw_ostream &Out) {
    if (Options.Format == "prometheus")
      printPrometheus(Content, Out);
    else
      printScreen(Content, Options.Top, Out);
  };
  if (!Options.Output.empty() && Options.Output != "-") {
    llvm::Error Problem =
        writeAtomically(Options.Output, {true}, [&](const std::string &Path) {
          return writeFile(Path, Print);
        });
    return Problem ? fail("cannot write " + Options.Output + ": " +
                          llvm::toString(std::move(Problem)))
                   : 0;
  }
  // The codes move the cursor home and clear the screen.
  if (Options.Format == "text" && Options.Count != 1 &&
      llvm::outs().has_colors())
    llvm::outs() << "\033[H\033[J";
  else if (!Content.Lately.IsFirst)
    llvm::outs() << '\n';
  Print(llvm::outs());
  return checkOutput(llvm::outs());
}

} // namespace

int topCommand(const TopOptions &Options) {
  llvm::Expected<RunFiles> Files = findRun(Options.Target);
  if (!Files)
    return fail(llvm::toString(Files.takeError()));
  if (auto Running = findOwnRunning(*Files); !Running)
    return fail(llvm::toString(Running.takeError()));
  // A folder of runs may get a newer run, which is not the one being watched.
  std::string Target = Options.Target;
  if (Target.empty() || llvm::sys::fs::is_directory(Target))
    Target = Files->Folder;
  llvm::Expected<Frameworks> Foreign = frameworksFor(*Files, Options.Reading);
  if (!Foreign)
    return fail(llvm::toString(Foreign.takeError()));
  PaceKeeper Keeper;
  for (uint64_t Shown = 1;; ++Shown) {
    const auto Now = std::chrono::steady_clock::now();
    auto Run = loadProfile(*Files, *Foreign, /*WantsEvents=*/false);
    if (!Run)
      return fail(llvm::toString(Run.takeError()));
    LiveReport Content{**Run,
                       Keeper.read(**Run, Now.time_since_epoch() /
                                              std::chrono::nanoseconds(1)),
                       {}};
    for (const Device &Used : (*Run)->Devices)
      if (Used.Limits.IsGpu)
        Content.Gpus.push_back(stateOf(Used));
    if (const int Status = show(Content, Options))
      return Status;
    if (Shown == Options.Count ||
        llvm::none_of((*Run)->Processes,
                      [](const Process &Own) { return Own.IsRunning; }))
      return 0;
    std::this_thread::sleep_for(std::chrono::duration<double>(Options.Seconds));
    addNewRecordings(Target, *Files);
  }
}

} // namespace gpuinstr
