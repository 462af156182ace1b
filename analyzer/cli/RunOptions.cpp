// The options of `gpuinstr run` that stand for GPUINSTR_* variables.
#include "cli/Options.h"
#include "contract/Settings.h"

namespace gpuinstr {
namespace {

/// Empty if the variable takes this value.
std::string whyBadValue(const char *Variable, const std::string &Text) {
  const std::string Entry = Variable + ("=" + Text);
  const std::array<const char *, 2> Alone = {Entry.c_str(), nullptr};
  for (const SettingProblem &Problem : readSettings(Alone.data()).Problems)
    if (llvm::StringRef Rest = Problem.Message;
        Rest.consume_front(Variable) && Rest.starts_with(" is '"))
      return "the value" + Rest.str();
  return "";
}

struct SettingAdder {
  CLI::App &Run;
  RunOptions &Options;
  const char *Group;

  /// The value is checked here, so that an error names the option and not its
  /// variable.
  CLI::Option *value(const char *Flag, const char *Value, const char *Variable,
                     const char *Help) const {
    return Run
        .add_option_function<std::string>(
            Flag,
            [&Into = Options.Variables, Variable](const std::string &Text) {
              Into[Variable] = Text;
            },
            Help)
        ->type_name(Value)
        ->group(Group)
        ->check([Variable](const std::string &Text) {
          return whyBadValue(Variable, Text);
        });
  }

  void flag(const char *Flag, const char *Variable, const char *Help,
            const char *Value = "1") const {
    Run.add_flag_callback(
           Flag,
           [&Into = Options.Variables, Variable, Value] {
             Into[Variable] = Value;
           },
           Help)
        ->group(Group);
  }
};

void addCost(const SettingAdder &Add) {
  Add.value("--mode", "MODE", "GPUINSTR_MODE", "trace, profile, light or off");
  Add.value("--light-budget", "N%", "GPUINSTR_LIGHT_BUDGET",
            "The share of the wall time that light mode's samples may cost; 1% "
            "by default");
  Add.value("--light-timer", "auto|cupti|events", "GPUINSTR_LIGHT_TIMER",
            "With auto, light mode uses CUPTI only if the program needs it");
  Add.flag("--no-python-lines", "GPUINSTR_PYTHON_LINES",
           "Do not read Python's frames", "0");
}

void addWindows(const SettingAdder &Add) {
  Add.value("--delay", "SECONDS", "GPUINSTR_DELAY",
            "Start to record after this long");
  Add.value("--duration", "SECONDS", "GPUINSTR_DURATION",
            "Record for this long; the program then runs on");
  Add.value("--capture-range", "NAME", "GPUINSTR_CAPTURE_RANGE",
            "Record only during this range; # stands for a number");
  Add.value("--instances", "LIST", "GPUINSTR_CAPTURE_INSTANCES",
            "Only these instances of that range, as in 3,10-12");
  Add.flag("--wait", "GPUINSTR_WAIT", "Record only after 'gpuinstr start'");
  Add.value("--profile-from-start", "on|off", "GPUINSTR_FROM_START",
            "With off, record only after cudaProfilerStart");
  Add.value("--keep-last", "SECONDS", "GPUINSTR_KEEP_LAST",
            "Keep the events of only the last seconds, in bounded disk space");
}

void addCounting(const SettingAdder &Add) {
  Add.value("-m,--metrics", "LIST", "GPUINSTR_METRICS",
            "Counters to collect; see 'gpuinstr counters'")
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter(',');
  Add.value("--kernels", "LIST", "GPUINSTR_METRICS_KERNELS",
            "Collect only from these: parts of names, and FILE:LINE");
  Add.value("--samples", "N", "GPUINSTR_METRICS_SAMPLES",
            "Collect each counter N times from each line and shape");
  Add.flag("--replay", "GPUINSTR_METRICS_REPLAY",
           "Run a launch again for each pass, restoring its memory");
  Add.value("--budget", "SECONDS", "GPUINSTR_METRICS_BUDGET",
            "The most time to spend on counters; 60 by default");
  Add.flag("--cold-cache", "GPUINSTR_METRICS_COLD",
           "Empty the L2 cache before a launch is counted");
  Add.value("--counter-source", "auto|hardware|probes",
            "GPUINSTR_COUNTER_SOURCE",
            "With auto, kernel probes count if the hardware is denied or busy");
  Add.flag("--all-blocks", "GPUINSTR_METRICS_ALL_BLOCKS",
           "Let kernel probes count in every block, and not in a sample");
  Add.value("--device-model", "SIZE,SECTOR,BANKS", "GPUINSTR_METRICS_MODEL",
            "Judge OpenCL kernels as for this sub-group size, sector size in "
            "bytes and number of local banks");
}

} // namespace

void addSettings(CLI::App &Run, RunOptions &Options) {
  addCost({Run, Options, "What is recorded"});
  addWindows({Run, Options, "When it is recorded"});
  addCounting({Run, Options, "Counters"});
}

} // namespace gpuinstr
