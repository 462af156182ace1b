#include "cli/doctor/Checks.h"
#include "contract/Settings.h"
#include "support/CuptiSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace gpuinstr {
namespace {

/// Returns the rest of the line after Key.
llvm::StringRef valueAfter(llvm::StringRef Text, llvm::StringRef Key) {
  return Text.split(Key).second.split('\n').first.trim();
}

std::string systemFile(const char *Path) {
  const auto File = llvm::MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().str() : "";
}

/// Checks nvcc, and sets Release to the toolkit's major release.
CheckResult checkNvcc(int &Release) {
  const auto Path = llvm::sys::findProgramByName("nvcc");
  const auto Version = outputOf({"nvcc", "--version"});
  if (!Path || !Version)
    return {
        false, "nvcc", "not on PATH",
        "install the CUDA Toolkit, 12 or 13, and put its bin folder on PATH"};
  llvm::StringRef Number = valueAfter(*Version, "release ").split(',').first;
  const std::string Detail = "CUDA " + Number.str() + ", " + *Path;
  Number.consumeInteger(10, Release);
  return {true, "nvcc", Detail};
}

void checkDevices(OptionalLibrary &Driver, CheckResults &Into) {
  int Count = 0;
  const int Status = Driver.call("cuInit", 0U);
  if (Status != 0 || Driver.call("cuDeviceGetCount", &Count) != 0 || !Count)
    Into.push_back(
        {false, "GPU",
         "the driver finds none (error " + std::to_string(Status) + ")",
         "check nvidia-smi and CUDA_VISIBLE_DEVICES; in a container, "
         "pass the GPU in"});
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
    std::array<char, 256> Name{};
    Driver.call("cuDeviceGetName", Name.data(), int{Name.size() - 1}, Ordinal);
    Into.push_back({true, "GPU " + std::to_string(Ordinal), Name.data()});
  }
}

int driverRelease() {
  int Release = 0;
  return OptionalLibrary("libcuda.so.1").call("cuDriverGetVersion", &Release)
             ? 0
             : Release;
}

CheckResult checkCupti(int DriverRelease) {
  if (!GPUINSTR_HAS_CUPTI)
    return {false, "CUPTI",
            "gpuinstr was built without its headers, so CUDA "
            "calls are counted but not timed",
            "install the CUDA Toolkit with CUPTI, and build gpuinstr again"};
  FoundCupti Cupti = findCupti();
  if (!Cupti.Fit.WhyNoTimes.empty())
    return failedCheck("CUPTI", Cupti.Fit.WhyNoTimes);
  llvm::SmallString<256> Path(Cupti.Name);
  llvm::sys::path::remove_dots(Path, true);
  const std::string Shown =
      "CUDA " + releaseText(Cupti.Fit.Release) + ", " + Path.str().str();
  void *Subscriber = nullptr;
  void (*const Ignore)(void *, int, unsigned, const void *) =
      [](void *, int, unsigned, const void *) {};
  const int Status =
      DriverRelease ? Cupti.Library.call("cuptiSubscribe", &Subscriber, Ignore,
                                         static_cast<void *>(nullptr))
                    : 0;
  if (Status == 0)
    return {true, "CUPTI", Shown};
  return {false, "CUPTI",
          Shown + " does not start (error " + std::to_string(Status) + ")",
          "set GPUINSTR_CUPTI to one no newer than the driver, or update the "
          "driver"};
}

} // namespace

FoundCupti findCupti() {
  const std::string Chosen = readSettings(environ).CuptiPath;
  const int Driver = driverRelease();
  for (const std::string &Name :
       Chosen.empty() ? cuptiCandidates(toolkitIncludeFolder(), Driver)
                      : std::vector<std::string>{Chosen})
    if (OptionalLibrary Library(Name); Library.isLoaded())
      return {
          Name, Library,
          fitOfLibrary([&](const char *Symbol) { return Library.find(Symbol); },
                       Driver)};
  return {"",
          {},
          CuptiSupport::unusable(
              (Chosen.empty() ? "no CUPTI for this driver was found"
                              : "GPUINSTR_CUPTI names " + Chosen +
                                    ", which cannot be loaded") +
              "; install the toolkit's cuda-cupti package, or set "
              "GPUINSTR_CUPTI to "
              "the path of libcupti.so.12 or .13")};
}

std::string toolkitIncludeFolder() {
  namespace path = llvm::sys::path;
  const auto Nvcc = llvm::sys::findProgramByName("nvcc");
  llvm::SmallString<256> Real;
  if (!Nvcc || llvm::sys::fs::real_path(*Nvcc, Real))
    return "";
  return path::parent_path(path::parent_path(Real)).str() + "/include";
}

CheckResults checkCuda() {
  int ToolkitRelease = 0;
  CheckResults List = {checkNvcc(ToolkitRelease)};
  OptionalLibrary Driver("libcuda.so.1");
  const int Release = driverRelease();
  const std::string Supports = "supports CUDA " + releaseText(Release);
  if (!Release)
    List.push_back({false, "driver",
                    "no libcuda.so.1, so CUDA calls fail, and are counted so",
                    "install NVIDIA's driver, or run where there is a GPU"});
  else if (majorOf(Release) < ToolkitRelease)
    List.push_back({false, "driver", Supports + ", which is older than nvcc",
                    "update the driver, or build with an older toolkit"});
  else
    List.push_back({true, "driver", Supports});
  if (Release)
    checkDevices(Driver, List);
  List.push_back(checkCupti(Release));
  return List;
}

CheckResult checkCounterPermission() {
  constexpr uint64_t SysAdmin = uint64_t{1} << 21;
  constexpr uint64_t PerfMon = uint64_t{1} << 38;
  const std::string Parameters = systemFile("/proc/driver/nvidia/params");
  const llvm::StringRef AdminOnly =
      valueAfter(Parameters, "RmProfilingAdminOnly:");
  if (AdminOnly.empty())
    return {
        false, "counters",
        "no NVIDIA driver says who may read them; timing needs no permission"};
  if (AdminOnly == "0")
    return {true, "counters", "the driver lets every user read them"};
  uint64_t Capabilities = 0;
  valueAfter(systemFile("/proc/self/status"), "CapEff:")
      .getAsInteger(16, Capabilities);
  if (Capabilities & (SysAdmin | PerfMon))
    return {true, "counters", "this user has the privilege to read them"};
  return {
      false, "counters",
      "only administrators may read them; timing needs no permission",
      "load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0, or "
      "run with CAP_SYS_ADMIN"};
}

} // namespace gpuinstr
