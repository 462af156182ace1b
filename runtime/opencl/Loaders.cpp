#include "opencl/Loaders.h"

#include "core/Injection.h"
#include "core/Sanitizers.h"
#include "opencl/Hooks.h"
#include "opencl/Mocks.h"
#include "opencl/Shim.h"

#include <algorithm>
#include <list>

namespace gpuinstr::opencl {
namespace {

constexpr size_t AllEntries = sizeof(cl_icd_dispatch) / sizeof(void *);

/// How many loaders have taken us as a layer.
std::atomic<unsigned> Layers{0};
/// The dispatch tables that were hooked before the program could call through
/// them. A driver that finds no room here counts as hooked late.
std::array<std::atomic<void **>, 16> HookedFirst;

void **dispatchTableOf(void *Handle) { return *static_cast<void ***>(Handle); }

/// Entries that the source lacks are null.
cl_icd_dispatch copyOfTable(const void *Source, size_t Entries) {
  cl_icd_dispatch Copy{};
  std::memcpy(&Copy, Source, std::min(Entries, AllEntries) * sizeof(void *));
  return Copy;
}

/// A driver's table may end with the last function of its version of OpenCL.
size_t entriesIn(std::string_view Version) {
  const size_t Bytes =
      Version >= "OpenCL 3" ? sizeof(cl_icd_dispatch)
      : Version >= "OpenCL 2.1"
          ? offsetof(cl_icd_dispatch, clGetDeviceAndHostTimer)
      : Version >= "OpenCL 2" ? offsetof(cl_icd_dispatch, clCloneKernel)
      : Version >= "OpenCL 1.2"
          ? offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR)
      : Version >= "OpenCL 1.1"
          ? offsetof(cl_icd_dispatch, clCreateSubDevicesEXT)
          : offsetof(cl_icd_dispatch, clGetGLContextInfoKHR);
  return Bytes / sizeof(void *);
}

bool hookDriver(cl_platform_id Platform) {
  if (!isDriversHandle(Platform))
    return false;
  void **Table = dispatchTableOf(Platform);
  // Such a driver leaves its table to the loader, which then has layers too.
  if (reinterpret_cast<uintptr_t>(Table[0]) == NewerTableTag)
    return false;
  TextBuffer Buffer;
  const size_t Entries = entriesIn(
      queryText(reinterpret_cast<cl_icd_dispatch *>(Table)->clGetPlatformInfo,
                Platform, CL_PLATFORM_VERSION, Buffer));
  cl_icd_dispatch Hooked = copyOfTable(static_cast<void *>(Table), Entries);
  hookTable(Hooked, Station::Driver);
  bool IsWhole = true;
  for (size_t I = 0; I < Entries; ++I)
    if (void *New = reinterpret_cast<void **>(&Hooked)[I]; New != Table[I])
      IsWhole &= os::overwritePointer(&Table[I], New);
  return IsWhole;
}

/// The drivers that Khronos's loader, and so the CUDA toolkit's, has loaded or
/// will load. OCL_ICD_FILENAMES cannot be read for them, because the loader has
/// cut its value at the first colon.
std::vector<std::string> listedDrivers() {
  std::vector<std::string> Names;
  os::forEachModule([&](const os::ModuleTables &Module) {
    // Whatever else has this function forwards it to the loader, which is busy.
    if (Module.definition("clGetExtensionFunctionAddress") &&
        (Module.definition("clIcdGetPlatformIDsKHR") ||
         !Module.definition("clCreateContext")) &&
        Module.name().rfind("libOpenCL", 0) != 0 &&
        Module.name() != injection::OpenCLLibrary.substr(1))
      Names.emplace_back(Module.path());
  });
  const char *Folder = std::getenv("OCL_ICD_VENDORS");
  for (std::string &Name :
       os::firstLinesIn(Folder ? Folder : "/etc/OpenCL/vendors", ".icd"))
    Names.push_back(std::move(Name));
  return Names;
}

void rememberAsHookedFirst(void **Table) {
  for (std::atomic<void **> &Place : HookedFirst)
    if (void **Held = nullptr;
        Place.compare_exchange_strong(Held, Table) || Held == Table)
      return;
}

std::vector<cl_platform_id> platformsOf(const std::string &Driver) {
  void *(*Find)(const char *) = nullptr;
  void *Loaded = Driver.empty() ? nullptr : os::openLibrary(Driver);
  if (!Loaded || !os::bindSymbol(Loaded, "clGetExtensionFunctionAddress", Find))
    return {};
  const auto List = reinterpret_cast<decltype(&clGetPlatformIDs)>(
      Find("clIcdGetPlatformIDsKHR"));
  cl_uint Count = 0;
  if (!List || List(0, nullptr, &Count) != CL_SUCCESS)
    return {};
  std::vector<cl_platform_id> Platforms(Count);
  List(Count, Platforms.data(), nullptr);
  return Platforms;
}

} // namespace

void requestLoaderNotice() {
  const std::string Runtime = injectablePath();
  const std::string Shim = Runtime.substr(0, Runtime.rfind('/')) +
                           std::string(injection::OpenCLLibrary);
  if (!Runtime.empty())
    for (const char *Variable : injection::OpenCLLists)
      os::exportVariable(Variable, injection::listWith(Variable, Shim));
}

void noteUnhookedLoaders(Process &Owner) {
  unsigned Loaders = 0;
  os::forEachModule([&](const os::ModuleTables &Module) {
    Loaders += Module.name().rfind("libOpenCL", 0) == 0;
  });
  // Hooks in the drivers' own tables see the calls through every loader.
  if (Loaders <= Layers || HookedFirst.front() || injectablePath().empty())
    return;
  for (const char *Variable : injection::OpenCLLists)
    if (const char *List = std::getenv(Variable);
        !List || std::string_view(List).find(injection::OpenCLLibrary) ==
                     std::string_view::npos)
      Owner.names().gap(
          format::GapCause::UnseenWork,
          "OpenCL calls without a probe may be in no figure, because the "
          "program has taken gpuinstr out of " +
              std::string(Variable));
}

void checkHooks(Process &Owner, const Library &Api, cl_device_id Device) {
  const bool CanBeHooked =
      Api.Name.rfind("libOpenCL", 0) == 0 && !RanOutOfHooks;
  if (CanBeHooked &&
      (Layers || std::count(HookedFirst.begin(), HookedFirst.end(),
                            dispatchTableOf(Device)))) {
    Owner.file().markCoverage(format::SawAllOpenCL);
    return;
  }
  if (CanBeHooked && hookDriver(query<cl_platform_id>(Api.GetDeviceInfo, Device,
                                                      CL_DEVICE_PLATFORM)
                                    .value_or(nullptr))) {
    Owner.names().note(
        "OpenCL calls without a probe are recorded only from the first probed "
        "queue on, because OpenCL's loader did not load gpuinstr: the runtime "
        "is static or was loaded late, or the loader is ocl-icd before 2.3");
    return;
  }
  Owner.names().note(
      std::string("OpenCL calls without a probe are not recorded, ") +
      (currentRun().Options.Metrics.empty() ? ""
                                            : "and no kernel is counted, ") +
      "because " + Api.Name + " cannot be hooked");
}

} // namespace gpuinstr::opencl

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
const void *gpuinstr_opencl_layer(const void *below, unsigned *entries) {
  using namespace gpuinstr::opencl;
  cl_icd_dispatch *Own = nullptr;
  gpuinstr::shielded([&] {
    // A process may have several loaders, and each may keep its table for good.
    static auto *const Tables = new std::list<cl_icd_dispatch>;
    static std::mutex Lock;
    const std::lock_guard Guard(Lock);
    Own = &Tables->emplace_back(copyOfTable(below, *entries));
    gpuinstr::sanitizers::markWritten(Own, sizeof *Own);
    *entries = std::min<unsigned>(*entries, AllEntries);
    if (!gpuinstr_probes_off)
      hookTable(*Own, Station::Layer);
    ++Layers;
  });
  return Own;
}

void gpuinstr_opencl_loading_drivers() {
  using namespace gpuinstr::opencl;
  if (gpuinstr_probes_off)
    return;
  gpuinstr::shielded([] {
    for (const std::string &Driver : listedDrivers())
      for (cl_platform_id Platform : platformsOf(Driver))
        if (hookDriver(Platform))
          rememberAsHookedFirst(dispatchTableOf(Platform));
  });
}
// NOLINTEND(readability-identifier-naming)
