// Decides whether a CUPTI library can give times and counters with a given
// driver. The runtime and the commands share this code so that they agree.
// Releases are numbered as the driver numbers them: 12090 is CUDA 12.9.
#ifndef GPUINSTR_SUPPORT_CUPTISUPPORT_H
#define GPUINSTR_SUPPORT_CUPTISUPPORT_H

#include <algorithm>
#include <array>
#include <string>

namespace gpuinstr {

constexpr int majorOf(int Release) { return Release / 1000; }

inline std::string releaseText(int Release) {
  return std::to_string(majorOf(Release)) + "." +
         std::to_string(Release % 1000 / 10);
}

/// The major releases of CUPTI whose activity records gpuinstr can read, newest
/// first.
constexpr std::array<int, 2> CuptiMajors = {13, 12};

/// Converts the result of cuptiGetVersion to a release. That function returns
/// 18, 19, ... for CUDA 12, and the digits xxyyzz from CUDA 13 on.
constexpr int cuptiRelease(unsigned ApiVersion) {
  const int Number = static_cast<int>(ApiVersion);
  if (Number >= 10000)
    return Number / 10000 * 1000 + Number / 100 % 100 * 10;
  if (Number < 18)
    return 11000;
  return Number < 20 ? 12000 : 12000 + std::min(Number - 18, 9) * 10;
}

struct CuptiSupport {
  /// The library's release, or 0 if the library did not report it.
  int Release = 0;
  /// Each is empty if the feature works, and otherwise gives the reason and a
  /// remedy. If there are no times, there are no counters either.
  std::string WhyNoTimes;
  std::string WhyNoCounters;
  /// Says which counters this pair of CUPTI and driver is known to lack, if
  /// any.
  std::string Caveat;

  static CuptiSupport unusable(const std::string &Reason) {
    return {0, Reason, Reason, ""};
  }
};

/// Both arguments are releases. Driver is 0 if no driver is installed.
inline CuptiSupport fitOfRelease(int Cupti, int Driver) {
  constexpr int FirstWithCounters = 12060;
  if (!std::count(CuptiMajors.begin(), CuptiMajors.end(), majorOf(Cupti)))
    return CuptiSupport::unusable(
        "the CUPTI that was found is not that of CUDA 12 "
        "or 13; set GPUINSTR_CUPTI to one that is");
  CuptiSupport Fit{Cupti, "", "", ""};
  // Counters use a private interface of the driver. A CUPTI that is newer than
  // the driver is therefore accepted only if it is known to collect counters
  // with the first driver of its major release.
  const bool IsKnownToCount = majorOf(Driver) == 13 && Cupti <= 13050;
  if (Driver && Cupti > Driver && !IsKnownToCount)
    Fit.WhyNoCounters = "CUPTI " + releaseText(Cupti) +
                        " is newer than the driver, which supports CUDA " +
                        releaseText(Driver) +
                        "; update the driver, or set GPUINSTR_CUPTI to a CUPTI "
                        "that is no newer";
  else if (Cupti < FirstWithCounters)
    Fit.WhyNoCounters = "CUPTI " + releaseText(Cupti) +
                        " is too old for counters; they need the CUPTI and the "
                        "driver of CUDA 12.6 or later";
  else if (majorOf(Cupti) < majorOf(Driver))
    Fit.Caveat = "with a driver of a later major release than CUPTI's, "
                 "counters lack durations, rates and shares of a peak";
  else if (Driver && Cupti > Driver && Cupti >= 13050)
    Fit.Caveat = "with a driver older than CUPTI " + releaseText(Cupti) +
                 ", counters may lack 'accesses'";
  if (Driver && majorOf(Cupti) > majorOf(Driver))
    Fit.WhyNoTimes = Fit.WhyNoCounters;
  return Fit;
}

/// FindSymbol gives the address of one of the library's functions, or null.
template <typename Finder>
CuptiSupport fitOfLibrary(Finder FindSymbol, int Driver) {
  // This function first appeared in CUPTI 13.2, from which on every call needs
  // the driver. In 13.2 itself, even cuptiGetVersion overflows the stack if
  // there is no suitable driver.
  if (FindSymbol("cuptiActivityGetStructSize") && majorOf(Driver) < 13)
    return CuptiSupport::unusable(
        "CUPTI 13.2 and later answer only with a driver of CUDA 13; install "
        "one, or set GPUINSTR_CUPTI to an older CUPTI");
  const auto GetVersion =
      reinterpret_cast<int (*)(unsigned *)>(FindSymbol("cuptiGetVersion"));
  unsigned Version = 0;
  if (const int Status = GetVersion ? GetVersion(&Version) : 0)
    return CuptiSupport::unusable(
        "CUPTI did not start (error " + std::to_string(Status) +
        "); set GPUINSTR_CUPTI to one that is no newer "
        "than the driver");
  return fitOfRelease(cuptiRelease(Version), Driver);
}

} // namespace gpuinstr

#endif
