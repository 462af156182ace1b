// The GPUINSTR_* variables. The runtime obeys them; the commands check them.
#ifndef GPUINSTR_SETTINGS_H
#define GPUINSTR_SETTINGS_H

#include "gpuinstr/Recording.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace gpuinstr {

struct SettingProblem {
  std::string Message;
  /// False for a name that is not ours, which may be somebody else's.
  bool IsBadValue;
};

/// The CUDA APIs of which every call is timed.
struct TimedApis {
  bool Runtime = false;
  bool Driver = false;
};

struct Settings {
  std::string Output;
  format::Mode Mode = format::Mode::Trace;
  TimedApis Apis;
  std::string Metrics;
  std::string MetricsKernels;
  /// 0 leaves it to the runtime.
  uint32_t MetricsSamples = 0;
  bool MetricsReplay = false;
  bool MetricsCold = false;
  bool FromStart = true;
  bool Quiet = false;
  uint32_t ExitWaitMs = 2000;
  uint32_t TraceLimitMiB = 1024;
  std::string CuptiPath;
  std::string RunId;
  /// A setting with a problem keeps its default.
  std::vector<SettingProblem> Problems;
};

namespace settings {

constexpr std::string_view Prefix = "GPUINSTR_";
/// The compiler wrapper's messages to its own later stages.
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

inline bool parseApis(std::string_view Text, TimedApis &Value) {
  const std::string Word = lowercase(Text);
  Value = {Word == "runtime" || Word == "both",
           Word == "driver" || Word == "both"};
  return Value.Runtime || Value.Driver;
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

/// An empty value counts as unset.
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
#include "gpuinstr/Settings.def"
  Into.Problems.push_back({std::string(Name) + " is not a setting (they are " +
                               std::string(Prefix) + Known + ")",
                           false});
}

} // namespace settings

/// Environment is a null-terminated array of NAME=VALUE.
inline Settings readSettings(const char *const *Environment) {
  Settings Result;
  for (; Environment && *Environment; ++Environment) {
    const std::string_view Entry = *Environment;
    const size_t Equals = Entry.find('=');
    if (Equals != std::string_view::npos &&
        Entry.rfind(settings::Prefix, 0) == 0 &&
        Entry.rfind(settings::WrapperPrefix, 0) != 0)
      settings::apply(Entry.substr(0, Equals), Entry.substr(Equals + 1),
                      Result);
  }
  return Result;
}

} // namespace gpuinstr

#endif
