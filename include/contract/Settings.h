// The GPUINSTR_* variables. The runtime obeys them; the commands check them.
#ifndef GPUINSTR_CONTRACT_SETTINGS_H
#define GPUINSTR_CONTRACT_SETTINGS_H

#include "contract/RecordingTerms.h"
#include "support/Split.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuinstr {

struct SettingProblem {
  std::string Message;
  /// False for an unknown variable, which may belong to another tool, and for a
  /// bad value in one of TAU's variables.
  bool IsBadValue;
};

/// The CUDA APIs in which every call is timed.
struct TimedApis {
  bool Runtime = false;
  bool Driver = false;
};

enum class CounterSource : uint8_t { Either, Hardware, Probes };

/// How light mode times CUDA's work.
enum class LightTimer : uint8_t { Either, Cupti, Events };

/// The first and the last of some consecutive instances of a range.
using Instances = std::pair<uint32_t, uint32_t>;

/// How an OpenCL device is taken to run neighbouring work-items.
struct DeviceModel {
  uint32_t SubGroupSize = 0;
  uint32_t SectorBytes = 0;
  /// 0 if local memory is ordinary memory.
  uint32_t Banks = 0;
};

struct Settings {
  std::string Output;
  /// The folder under which a run's folder is made when Output is empty. If
  /// this is empty too, the working folder is used.
  std::string ProfileFolder;
  format::Mode Mode = format::Mode::Trace;
  TimedApis Apis;
  std::string Metrics;
  std::string MetricsKernels;
  /// If this is 0, the runtime chooses the number.
  uint32_t MetricsSamples = 0;
  bool MetricsReplay = false;
  bool MetricsCold = false;
  CounterSource Source = CounterSource::Either;
  bool MetricsAllBlocks = false;
  std::optional<DeviceModel> MetricsModel;
  uint32_t MetricsBudgetSeconds = 60;
  bool FromStart = true;
  bool Waits = false;
  uint64_t DelayNs = 0;
  /// If this is 0, the delay starts with the process.
  uint64_t DelayFromUnixNs = 0;
  uint64_t DurationNs = 0;
  std::string CaptureRange;
  /// If this is empty, every instance is recorded.
  std::vector<Instances> CaptureInstances;
  uint64_t KeepLastNs = 0;
  /// In millionths of the wall time.
  uint32_t LightBudget = 10'000;
  LightTimer Timer = LightTimer::Either;
  bool PythonLines = true;
  bool Quiet = false;
  uint32_t ExitWaitMs = 2000;
  uint32_t TraceLimitMiB = 1024;
  bool InSandbox = false;
  std::string CuptiPath;
  std::string RunId;
  /// A setting with a problem keeps its default.
  std::vector<SettingProblem> Problems;

  bool startsStopped() const {
    return !FromStart || Waits || DelayNs || !CaptureRange.empty();
  }
};

namespace settings {

constexpr std::string_view Prefix = "GPUINSTR_";
/// Variables with this prefix are not settings. The compiler wrapper uses them
/// to pass options to its own later stages.
constexpr std::string_view WrapperPrefix = "GPUINSTR_CC_";

inline std::string lowercase(std::string_view Text) {
  std::string Lower(Text);
  for (char &C : Lower)
    if (C >= 'A' && C <= 'Z')
      C = static_cast<char>(C - 'A' + 'a');
  return Lower;
}

inline bool parseText(std::string_view Text, std::string &Value) {
  Value = Text;
  return true;
}

inline bool parseMode(std::string_view Text, format::Mode &Value) {
  const std::string Word = lowercase(Text);
  if (Word == "trace")
    Value = format::Mode::Trace;
  else if (Word == "profile")
    Value = format::Mode::Profile;
  else if (Word == "light")
    Value = format::Mode::Light;
  else if (Word == "off")
    Value = format::Mode::Off;
  else
    return false;
  return true;
}

inline bool parseSource(std::string_view Text, CounterSource &Value) {
  const std::string Word = lowercase(Text);
  if (Word != "auto" && Word != "hardware" && Word != "probes")
    return false;
  Value = Word == "auto"       ? CounterSource::Either
          : Word == "hardware" ? CounterSource::Hardware
                               : CounterSource::Probes;
  return true;
}

inline bool parseApis(std::string_view Text, TimedApis &Value) {
  const std::string Word = lowercase(Text);
  if (Word != "runtime" && Word != "driver" && Word != "both")
    return false;
  Value = {Word != "driver", Word != "runtime"};
  return true;
}

inline bool parseSwitch(std::string_view Text, bool &Value) {
  const std::string Word = lowercase(Text);
  if (Word == "1" || Word == "true" || Word == "yes" || Word == "on")
    Value = true;
  else if (Word == "0" || Word == "false" || Word == "no" || Word == "off")
    Value = false;
  else
    return false;
  return true;
}

inline bool parseCount(std::string_view Text, uint32_t &Value) {
  uint32_t Parsed = 0;
  const char *End = Text.data() + Text.size();
  const auto Result = std::from_chars(End - Text.size(), End, Parsed);
  if (Result.ec != std::errc() || Result.ptr != End)
    return false;
  Value = Parsed;
  return true;
}

inline bool parsePositive(std::string_view Text, uint32_t &Value) {
  return Text.find_first_not_of('0') != std::string_view::npos &&
         parseCount(Text, Value);
}

/// Reads a decimal number, which may end in Unit, as billionths. strtod would
/// follow the program's locale.
inline bool parseBillionths(std::string_view Text, char Unit, uint64_t &Value) {
  constexpr size_t Places = 9;
  if (!Text.empty() && Text.back() == Unit)
    Text.remove_suffix(1);
  const size_t Point = std::min(Text.find('.'), Text.size());
  std::string Decimals(Text.substr(std::min(Point + 1, Text.size())));
  const bool HasDigits = Point || !Decimals.empty();
  Decimals.resize(std::max(Decimals.size(), Places), '0');
  uint32_t Whole = 0;
  uint32_t Part = 0;
  if (!HasDigits || (Point && !parseCount(Text.substr(0, Point), Whole)) ||
      !parseCount(Decimals.substr(0, Places), Part) ||
      Decimals.find_first_not_of("0123456789") != std::string::npos)
    return false;
  Value = Whole * uint64_t{1'000'000'000} + Part;
  return true;
}

inline bool parseSeconds(std::string_view Text, uint64_t &Ns) {
  return parseBillionths(Text, 's', Ns);
}

inline std::string secondsText(uint64_t Ns) {
  constexpr uint64_t Second = 1'000'000'000;
  return std::to_string(Ns / Second) + "." +
         std::to_string(Second + Ns % Second).substr(1);
}

inline bool parsePeriod(std::string_view Text, uint64_t &Ns) {
  return parseSeconds(Text, Ns) && Ns;
}

inline bool parsePercent(std::string_view Text, uint32_t &Millionths) {
  uint64_t Read = 0;
  if (!parseBillionths(Text, '%', Read) || Read < 10'000'000 ||
      Read > 100'000'000'000)
    return false;
  Millionths = static_cast<uint32_t>(Read / 100'000);
  return true;
}

inline bool parseInstances(std::string_view Text,
                           std::vector<Instances> &Value) {
  std::vector<Instances> Read;
  for (const std::string_view Item : splitList(Text, ",")) {
    const size_t Dash = Item.find('-');
    auto &[First, Last] = Read.emplace_back(0, UINT32_MAX);
    const std::string_view End =
        Dash == std::string_view::npos ? Item : Item.substr(Dash + 1);
    if (!parsePositive(Item.substr(0, Dash), First) ||
        (!End.empty() && !parseCount(End, Last)) || Last < First)
      return false;
  }
  Value = Read;
  return !Value.empty();
}

inline bool parseTimer(std::string_view Text, LightTimer &Value) {
  const std::string Word = lowercase(Text);
  if (Word == "cupti" || Word == "events")
    Value = Word == "cupti" ? LightTimer::Cupti : LightTimer::Events;
  return Value != LightTimer::Either || Word == "auto";
}

inline bool parseModel(std::string_view Text,
                       std::optional<DeviceModel> &Value) {
  constexpr uint32_t Largest = 4096;
  const std::vector<std::string_view> Parts = splitList(Text, ",");
  DeviceModel Read;
  if (Parts.size() != 3 || !parsePositive(Parts[0], Read.SubGroupSize) ||
      !parsePositive(Parts[1], Read.SectorBytes) ||
      !parseCount(Parts[2], Read.Banks) ||
      std::max({Read.SubGroupSize, Read.SectorBytes, Read.Banks}) > Largest)
    return false;
  Value = Read;
  return true;
}

/// Applies one GPUINSTR_* variable. An empty value counts as unset.
inline void apply(std::string_view Name, std::string_view Value,
                  Settings &Into) {
  std::string Known;
#define GPUINSTR_SETTING(Variable, Field, Parse, Accepts)                      \
  if (Name == (Variable)) {                                                    \
    if (!Value.empty() && !Parse(Value, Into.Field))                           \
      Into.Problems.push_back({std::string(Name) + " is '" +                   \
                                   std::string(Value) + "', but takes " +      \
                                   (Accepts),                                  \
                               true});                                         \
    return;                                                                    \
  }                                                                            \
  Known += Known.empty() ? "" : ", ";                                          \
  Known += std::string_view(Variable).substr(Prefix.size());
#include "contract/Settings.def"
  Into.Problems.push_back({std::string(Name) + " is not a setting (they are " +
                               std::string(Prefix) + Known + ")",
                           false});
}

/// Extracts the GPU metrics from TAU_METRICS. That list also has timers and
/// PAPI counters, which are in capitals and are dropped. A GPU metric may have
/// a device prefix, which is removed: CUDA.Tesla_K20.domain_d.inst_executed.
inline std::string metricsFromTau(std::string_view List) {
  std::string Ours;
  for (std::string_view Name : splitList(List, ",:")) {
    const bool HasDevice = Name.rfind("CUDA.", 0) == 0;
    for (unsigned Part = 0;
         HasDevice && (Part < 2 || Name.rfind("domain_", 0) == 0); ++Part)
      Name.remove_prefix(std::min(Name.find('.'), Name.size() - 1) + 1);
    if (!Name.empty() && Name.front() >= 'a' && Name.front() <= 'z')
      Ours += (Ours.empty() ? "" : ",") + std::string(Name);
  }
  return Ours;
}

/// Applies a variable if it is one of TAU's. The GPUINSTR_* variables are
/// applied afterwards, so they take precedence.
inline void applyTau(std::string_view Name, std::string_view Value,
                     Settings &Into) {
  bool Traces = false;
  if (Name == "TAU_TRACE" && parseSwitch(Value, Traces))
    Into.Mode = Traces ? format::Mode::Trace : format::Mode::Profile;
  else if (Name == "TAU_METRICS")
    Into.Metrics = metricsFromTau(Value);
  else if (Name == "PROFILEDIR")
    Into.ProfileFolder = Value;
  else if (Name == "TAU_TRACE" ||
           (Name == "TAU_CUPTI_API" && !parseApis(Value, Into.Apis)))
    Into.Problems.push_back(
        {std::string(Name) + " is '" + std::string(Value) + "', but takes " +
             (Name == "TAU_TRACE" ? "1 or 0" : "runtime, driver or both"),
         false});
}

/// Drops the settings that mean nothing beside the others.
inline void dropConflicts(Settings &Chosen) {
  const auto DropIf = [&](bool Conflicts, auto &Field, const char *Why) {
    if (!Conflicts || Field == std::decay_t<decltype(Field)>())
      return;
    Field = {};
    Chosen.Problems.push_back({Why, true});
  };
  const bool HasRange = !Chosen.CaptureRange.empty();
  DropIf(Chosen.Mode == format::Mode::Profile ||
             Chosen.Mode == format::Mode::Light,
         Chosen.KeepLastNs,
         "GPUINSTR_KEEP_LAST (--keep-last) needs the mode trace, because the "
         "others keep no events");
  DropIf(!HasRange, Chosen.CaptureInstances,
         "GPUINSTR_CAPTURE_INSTANCES (--instances) needs "
         "GPUINSTR_CAPTURE_RANGE (--capture-range)");
  DropIf(HasRange || Chosen.Waits, Chosen.DelayNs,
         "GPUINSTR_DELAY (--delay) cannot be combined with a range to capture, "
         "or with a wait");
  DropIf(HasRange, Chosen.Waits,
         "GPUINSTR_WAIT (--wait) cannot be combined with a range to capture");
}

template <typename Visitor>
void forEachVariable(const char *const *Environment, Visitor Visit) {
  for (; Environment && *Environment; ++Environment) {
    const std::string_view Entry = *Environment;
    if (const size_t Equals = Entry.find('='); Equals != std::string_view::npos)
      Visit(Entry.substr(0, Equals), Entry.substr(Equals + 1));
  }
}

} // namespace settings

/// Environment is a null-terminated array of NAME=VALUE.
inline Settings readSettings(const char *const *Environment) {
  Settings Result;
  settings::forEachVariable(Environment,
                            [&](std::string_view Name, std::string_view Value) {
                              if (!Value.empty())
                                settings::applyTau(Name, Value, Result);
                            });
  settings::forEachVariable(Environment,
                            [&](std::string_view Name, std::string_view Value) {
                              if (Name.rfind(settings::Prefix, 0) == 0 &&
                                  Name.rfind(settings::WrapperPrefix, 0) != 0)
                                settings::apply(Name, Value, Result);
                            });
  settings::dropConflicts(Result);
  return Result;
}

} // namespace gpuinstr

#endif
