// What a CUPTI library can do beside a driver. The runtime and the commands
// must agree on it. Releases are numbered as the driver's: 12090 is CUDA 12.9.
#ifndef GPUINSTR_SUPPORT_CUPTIFIT_H
#define GPUINSTR_SUPPORT_CUPTIFIT_H

#include <algorithm>
#include <array>
#include <string>

namespace gpuinstr {

constexpr int majorOf(int Release) { return Release / 1000; }

inline std::string releaseText(int Release) {
  return std::to_string(majorOf(Release)) + "." +
         std::to_string(Release % 1000 / 10);
}

/// Those whose activity records have the layout that we read, newest first.
constexpr std::array<int, 2> CuptiMajors = {13, 12};

/// cuptiGetVersion counted 18, 19, ... through CUDA 12, and xxyyzz from 13.
constexpr int cuptiRelease(unsigned ApiVersion) {
  const int Number = static_cast<int>(ApiVersion);
  if (Number >= 10000)
    return Number / 10000 * 1000 + Number / 100 % 100 * 10;
  if (Number < 18)
    return 11000;
  return Number < 20 ? 12000 : 12000 + std::min(Number - 18, 9) * 10;
}

struct CuptiFit {
  /// 0 if the library did not say.
  int Release = 0;
  /// Each is empty, or a reason with its remedy. Counters need times.
  std::string WhyNoTimes;
  std::string WhyNoCounters;
  /// Empty, or the counters that this pair of releases is known to lack.
  std::string Caveat;

  static CuptiFit unusable(const std::string &Reason) {
    return {0, Reason, Reason, ""};
  }
};

/// Driver is 0 where there is none.
inline CuptiFit fitOfRelease(int Cupti, int Driver) {
  constexpr int FirstWithCounters = 12060;
  if (!std::count(CuptiMajors.begin(), CuptiMajors.end(), majorOf(Cupti)))
    return CuptiFit::unusable("the CUPTI that was found is not that of CUDA 12 "
                              "or 13; set GPUINSTR_CUPTI to one that is");
  CuptiFit Fit{Cupti, "", "", ""};
  // Counters take a private interface of the driver, so a newer CUPTI is
  // trusted only where it is known to count with its major release's first one.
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
CuptiFit fitOfLibrary(Finder FindSymbol, int Driver) {
  // From 13.2, which brought this function, every call needs the driver. In
  // 13.2 itself even cuptiGetVersion overflows the stack without one.
  if (FindSymbol("cuptiActivityGetStructSize") && majorOf(Driver) < 13)
    return CuptiFit::unusable(
        "CUPTI 13.2 and later answer only with a driver of CUDA 13; install "
        "one, or set GPUINSTR_CUPTI to an older CUPTI");
  const auto GetVersion =
      reinterpret_cast<int (*)(unsigned *)>(FindSymbol("cuptiGetVersion"));
  unsigned Version = 0;
  if (const int Status = GetVersion ? GetVersion(&Version) : 0)
    return CuptiFit::unusable("CUPTI did not start (error " +
                              std::to_string(Status) +
                              "); set GPUINSTR_CUPTI to one that is no newer "
                              "than the driver");
  return fitOfRelease(cuptiRelease(Version), Driver);
}

} // namespace gpuinstr

#endif
