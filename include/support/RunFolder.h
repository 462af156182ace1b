// The default name of a run's folder.
#ifndef GPUINSTR_SUPPORT_RUNFOLDER_H
#define GPUINSTR_SUPPORT_RUNFOLDER_H

#include "contract/RecordingTerms.h"

#include <array>
#include <string>
#include <string_view>

namespace gpuinstr {

/// Makes Text safe for a file name: truncates it, and replaces everything
/// except letters, digits and "._-" with underscores.
inline std::string fileNamePart(std::string_view Text) {
  constexpr size_t Longest = 64;
  std::string Part(Text.substr(0, Longest));
  for (char &C : Part)
    if (!(C >= 'a' && C <= 'z') && !(C >= 'A' && C <= 'Z') &&
        !(C >= '0' && C <= '9') && C != '.' && C != '-')
      C = '_';
  return Part;
}

/// Formats a time as YYYYMMDD-HHMMSS in UTC. The C library's date functions are
/// avoided because they load the time zone, which the profiled program may not
/// have set yet.
inline std::string utcStamp(uint64_t UnixSeconds) {
  constexpr uint64_t SecondsPerDay = 86400;
  uint64_t Day = UnixSeconds / SecondsPerDay;
  uint64_t Year = 1970;
  const auto IsLeap = [&] {
    return Year % 4 == 0 && (Year % 100 != 0 || Year % 400 == 0);
  };
  for (; Day >= (IsLeap() ? 366U : 365U); ++Year)
    Day -= IsLeap() ? 366 : 365;
  const std::array<uint64_t, 12> MonthLengths = {
      31, IsLeap() ? 29U : 28U, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  uint64_t Month = 0;
  for (; Day >= MonthLengths[Month]; ++Month)
    Day -= MonthLengths[Month];
  const uint64_t Second = UnixSeconds % SecondsPerDay;
  const uint64_t Clock =
      Second / 3600 * 10000 + Second / 60 % 60 * 100 + Second % 60;
  return std::to_string(Year * 10000 + (Month + 1) * 100 + Day + 1) + "-" +
         std::to_string(1000000 + Clock).substr(1);
}

/// Returns a run's folder under Within, or under the working folder if Within
/// is empty.
inline std::string defaultRunFolder(const std::string &Within,
                                    std::string_view Program, uint64_t Pid,
                                    uint64_t UnixSeconds) {
  return (Within.empty() ? "" : Within + "/") +
         std::string(format::DefaultRunsFolder) + "/" + utcStamp(UnixSeconds) +
         "-" + fileNamePart(Program.substr(Program.rfind('/') + 1)) + "-" +
         std::to_string(Pid);
}

} // namespace gpuinstr

#endif
