// The variables through which vendors' libraries load a tool. The runtime sets
// them for its own process, and `gpuinstr run` for a program that was not
// rebuilt.
#ifndef GPUINSTR_CONTRACT_INJECTION_H
#define GPUINSTR_CONTRACT_INJECTION_H

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

namespace gpuinstr::injection {

// Each of these names one tool's library.
constexpr const char *Cuda = "CUDA_INJECTION64_PATH";
constexpr const char *Nvtx = "NVTX_INJECTION64_PATH";
constexpr const char *Kokkos = "KOKKOS_TOOLS_LIBS";
/// Kokkos stops the program if this one is set too.
constexpr const char *OlderKokkos = "KOKKOS_PROFILE_LIBRARY";

/// Each of these is a list of libraries. The CUDA toolkit's loader has no
/// layers, and ocl-icd has no list of drivers.
inline constexpr std::array OpenCLLists = {"OPENCL_LAYERS",
                                           "OCL_ICD_FILENAMES"};
/// The library for those lists. It is in the runtime's folder.
constexpr std::string_view OpenCLLibrary = "/libgpuinstr-opencl.so";

inline bool isRuntime(std::string_view Path) {
  return Path.find("/libgpuinstr.so") != std::string_view::npos;
}

/// Nsight and compute-sanitizer enter a program this way. Null if none has.
inline const char *otherTool(const char *Variable) {
  // Newer releases of Nsight Compute come in another way, and stop the program
  // if this variable is set.
  if (const char *Folder = std::getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR");
      Folder && Variable == std::string_view(Cuda))
    return Folder;
  const char *Path = std::getenv(Variable);
  return Path && *Path && !isRuntime(Path) ? Path : nullptr;
}

/// The variable's list, with Library in place of any other installation's. It
/// comes last, because the last layer is the nearest to the program.
inline std::string listWith(const char *Variable, const std::string &Library) {
  const char *Given = std::getenv(Variable);
  std::string List;
  for (std::string_view Rest = Given ? Given : ""; !Rest.empty();) {
    const std::string_view Entry = Rest.substr(0, Rest.find(':'));
    Rest.remove_prefix(std::min(Entry.size() + 1, Rest.size()));
    if (Entry.find(OpenCLLibrary) == std::string_view::npos)
      List += std::string(Entry) + ':';
  }
  return List + Library;
}

} // namespace gpuinstr::injection

#endif
