#include "output/Text.h"
#include "output/live/Live.h"
#include "profile/Figures.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

using Value = std::optional<double>;

std::string label(const char *Name, llvm::StringRef Text) {
  std::string Quoted = std::string(",") + Name + "=\"";
  for (const char Next : printable(Text))
    Quoted += Next == '"' || Next == '\\' ? std::string{'\\', Next}
                                          : std::string{Next};
  return Quoted + '"';
}

Value amount(bool IsKnown, uint64_t Number, double Unit = 1) {
  return IsKnown ? Value(static_cast<double>(Number) * Unit) : Value();
}

class Exposition {
public:
  Exposition(const LiveReport &Content, llvm::raw_ostream &Out)
      : Content(Content), Out(Out) {
    const Process &First = Content.Run.Processes.front();
    OfRun =
        label("program", llvm::sys::path::filename(First.Program)).substr(1) +
        label("run", First.RunId);
  }

  void ofRun(llvm::StringRef Name, const char *Help, Value Now) {
    begin(Name, Help);
    sample(Name, "", Now);
  }

  void ofLines(llvm::StringRef Name, const char *Help,
               Value (*ValueOf)(const Counted &, const Totals &)) {
    begin(Name, Help);
    for (const auto &[Line, SoFar, Lately] : Content.Lately.Lines) {
      const Subject &Of = Line.Of;
      const unsigned Number = Of.From ? Of.From->Where.Line : 0;
      sample(Name,
             label("file", fileOf(Of)) +
                 label("line", Number ? std::to_string(Number) : "") +
                 label("kind", kindName(Of.Kind.value_or(0))) +
                 label("name", Of.Name),
             ValueOf(SoFar, Line.Sum));
    }
  }

  template <typename Field>
  void ofGpus(llvm::StringRef Name, const char *Help, Field GpuState::*Member) {
    begin(Name, Help);
    // A GPU that is used through both CUDA and OpenCL is listed twice.
    std::set<std::string> Seen;
    for (const GpuState &Gpu : Content.Gpus)
      if (Seen.insert(Gpu.Of->Uuid).second)
        sample(Name, label("gpu", Gpu.Of->Name) + label("uuid", Gpu.Of->Uuid),
               Gpu.*Member);
  }

private:
  void begin(llvm::StringRef Name, const char *Help) {
    Out << "# HELP gpuinstr_" << Name << ' ' << Help << "\n# TYPE gpuinstr_"
        << Name << (Name.ends_with("_total") ? " counter\n" : " gauge\n");
  }

  void sample(llvm::StringRef Name, const std::string &Labels, Value Now) {
    if (Now)
      Out << "gpuinstr_" << Name << '{' << OfRun << Labels << "} "
          << llvm::format("%.15g", *Now) << '\n';
  }

  const LiveReport &Content;
  llvm::raw_ostream &Out;
  std::string OfRun;
};

void printLines(Exposition &Metrics) {
  Metrics.ofLines("calls_total", "The calls of a line.",
                  [](const Counted &SoFar, const Totals &) {
                    return amount(true, SoFar.Calls);
                  });
  Metrics.ofLines("device_seconds_total", "A line's time on the device.",
                  [](const Counted &SoFar, const Totals &Sum) {
                    return amount(Sum.DeviceNs.has_value(), SoFar.DeviceNs,
                                  1e-9);
                  });
  Metrics.ofLines(
      "device_error_seconds",
      "In light mode, the error bar of a line's time on the device.",
      [](const Counted &, const Totals &Sum) {
        const Count Ns = Sum.Doubt.ns();
        return amount(Sum.IsSampled && Ns, Ns.value_or(0), 1e-9);
      });
  Metrics.ofLines("host_seconds_total",
                  "A line's time in GPU calls on the host.",
                  [](const Counted &SoFar, const Totals &Sum) {
                    return amount(Sum.HostNs.has_value(), SoFar.HostNs, 1e-9);
                  });
  Metrics.ofLines("bytes_total",
                  "The bytes that a line copied, set, allocated or sent.",
                  [](const Counted &SoFar, const Totals &Sum) {
                    return amount(Sum.Bytes.has_value(), SoFar.Bytes);
                  });
}

} // namespace

void printPrometheus(const LiveReport &Content, llvm::raw_ostream &Out) {
  const Profile &Run = Content.Run;
  Exposition Metrics(Content, Out);
  const auto Running = [&](bool MayBeStopped) {
    return llvm::count_if(Run.Processes, [&](const Process &Own) {
      return Own.IsRunning && (MayBeStopped || !Own.Recorded->Header.IsStopped);
    });
  };
  Metrics.ofRun("running_processes", "The processes that are running.",
                Running(true));
  Metrics.ofRun("recording_processes",
                "The running processes in which recording is not stopped.",
                Running(false));
  Metrics.ofRun("lost_total", "Calls and device work that are in no figure.",
                Run.Lost);
  Metrics.ofRun("untimed_calls", "Calls that have no device time, or none yet.",
                Run.Overall.Untimed);
  Metrics.ofRun("gaps",
                "The reasons why 'gpuinstr report' calls the run incomplete.",
                Run.Gaps.size());
  Metrics.ofRun(
      "sampling_cost_ratio",
      "In light mode, the share of the wall time that samples have cost.",
      Run.samplingCost());
  printLines(Metrics);
  Metrics.ofGpus("gpu_clock_hertz", "The clock of a GPU's multiprocessors.",
                 &GpuState::MultiprocessorHz);
  Metrics.ofGpus("gpu_memory_clock_hertz", "The clock of a GPU's memory.",
                 &GpuState::MemoryHz);
  Metrics.ofGpus("gpu_power_watts", "The power that a GPU draws.",
                 &GpuState::Watts);
  Metrics.ofGpus("gpu_power_limit_watts", "The most power that a GPU may draw.",
                 &GpuState::LimitWatts);
  Metrics.ofGpus("gpu_temperature_celsius", "A GPU's temperature.",
                 &GpuState::Celsius);
  Metrics.ofGpus("gpu_throttled_by_power",
                 "1 while the power limit holds a GPU's clock down.",
                 &GpuState::IsPowerLimited);
  Metrics.ofGpus("gpu_throttled_by_heat",
                 "1 while heat holds a GPU's clock down.",
                 &GpuState::IsHeatLimited);
}

} // namespace gpuinstr
