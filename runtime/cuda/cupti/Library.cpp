#include "cuda/cupti/Library.h"

#include "core/Os.h"
#include "core/Run.h"
#include "python/Stacks.h"
#include "support/CuptiSearch.h"

namespace gpuinstr::cuda {
namespace {

void *loadedCupti() {
  for (const int Major : CuptiMajors)
    if (void *Library =
            os::findLoadedLibrary("libcupti.so." + std::to_string(Major)))
      return Library;
  return nullptr;
}

/// The folders in which pip installs CUPTI, beside the loaded packages. A
/// package that is imported later expects to find that copy, and no other.
std::vector<std::string> pipFolders() {
  std::vector<std::string> Folders;
  os::forEachModule([&](const os::ModuleTables &Module) {
    constexpr std::string_view Mark = "-packages/";
    const size_t At = Module.path().find(Mark);
    if (At == std::string_view::npos)
      return;
    for (const char *Under : {"nvidia/cu13/lib/", "nvidia/cuda_cupti/lib/"})
      if (std::string Folder =
              std::string(Module.path().substr(0, At + Mark.size())) + Under;
          !std::count(Folders.begin(), Folders.end(), Folder))
        Folders.push_back(std::move(Folder));
  });
  return Folders;
}

void *openCupti(const std::string &Toolkit, int DriverRelease,
                std::string &Failure) {
  if (const std::string &Chosen = currentRun().Options.CuptiPath;
      !Chosen.empty()) {
    Failure = "GPUINSTR_CUPTI names " + Chosen + ", which cannot be loaded";
    return os::openLibrary(Chosen);
  }
  // CUPTI serves one client. If we came first, the program's own use would
  // fail. But PyTorch loads it whether it needs it or not, and cannot use it
  // before the driver has started, so there the tracer steps back on demand.
  if (void *Loaded = loadedCupti()) {
    if (python::IsPresent)
      return Loaded;
    Failure = "the program has loaded CUPTI itself; if it does not use it, set "
              "GPUINSTR_CUPTI to that library's path";
    return nullptr;
  }
  for (const std::string &Name :
       cuptiCandidates(Toolkit, DriverRelease, pipFolders()))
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
