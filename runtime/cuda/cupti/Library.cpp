#include "cuda/cupti/Library.h"

#include "core/Os.h"
#include "core/Run.h"
#include "support/CuptiSearch.h"

namespace gpuinstr::cuda {
namespace {

bool isLoadedAlready() {
  return std::any_of(CuptiMajors.begin(), CuptiMajors.end(), [](int Major) {
    return os::findLoadedLibrary("libcupti.so." + std::to_string(Major));
  });
}

void *openCupti(const std::string &Toolkit, int DriverRelease,
                std::string &Failure) {
  if (const std::string &Chosen = currentRun().Options.CuptiPath;
      !Chosen.empty()) {
    Failure = "GPUINSTR_CUPTI names " + Chosen + ", which cannot be loaded";
    return os::openLibrary(Chosen);
  }
  // CUPTI serves one client. If we came first, the program's own use would
  // fail.
  if (isLoadedAlready()) {
    Failure = "the program has loaded CUPTI itself; if it does not use it, set "
              "GPUINSTR_CUPTI to that library's path";
    return nullptr;
  }
  for (const std::string &Name : cuptiCandidates(Toolkit, DriverRelease))
    if (void *Library = os::openLibrary(Name))
      return Library;
  Failure = "no CUPTI for this driver was found; run 'gpuinstr doctor'";
  return nullptr;
}

} // namespace

std::optional<Cupti> Cupti::load(const std::string &Toolkit, int DriverRelease,
                                 std::string &Failure) {
  void *Library = openCupti(Toolkit, DriverRelease, Failure);
  if (!Library)
    return std::nullopt;
  const CuptiSupport Fit = fitOfLibrary(
      [&](const char *Name) { return os::findSymbol(Library, Name); },
      DriverRelease);
  Failure = Fit.WhyNoTimes;
  if (!Failure.empty())
    return std::nullopt;
  Cupti Api;
  Api.Release = Fit.Release;
  Api.DriverRelease = DriverRelease;
  Api.WhyNoCounters = Fit.WhyNoCounters;
  Api.Handle = Library;
  bool Whole = true;
#define GPUINSTR_BIND(Name)                                                    \
  Whole &= os::bindSymbol(Library, "cupti" #Name, Api.Name);
  GPUINSTR_CUPTI_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
  if (!Whole) {
    Failure = "CUPTI " + releaseText(Fit.Release) +
              " lacks functions that gpuinstr needs";
    return std::nullopt;
  }
  return Api;
}

std::string Cupti::describe(CUptiResult Result) const {
  const char *Text = nullptr;
  if (GetResultString(Result, &Text) == CUPTI_SUCCESS && Text)
    return Text;
  return "error " + std::to_string(Result);
}

} // namespace gpuinstr::cuda
