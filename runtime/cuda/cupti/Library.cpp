#include "cuda/cupti/Library.h"

#include "core/Os.h"
#include "core/Run.h"
#include "gpuinstr/CuptiSearch.h"

namespace gpuinstr::cuda {
namespace {

bool isLoadedAlready() {
  return std::any_of(CuptiReleases.begin(), CuptiReleases.end(), [](int R) {
    return os::findLoadedLibrary("libcupti.so." + std::to_string(R));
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
  Cupti Api;
  Api.Handle = Library;
  bool Whole = true;
#define GPUINSTR_BIND(Name)                                                    \
  Whole &= os::bindSymbol(Library, "cupti" #Name, Api.Name);
  GPUINSTR_CUPTI_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
  uint32_t Version = 0;
  if (!Whole || Api.GetVersion(&Version) != CUPTI_SUCCESS ||
      std::count(CuptiReleases.begin(), CuptiReleases.end(),
                 cuptiRelease(Version)) == 0) {
    Failure = "the CUPTI that was found is not that of CUDA 12 or 13";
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
