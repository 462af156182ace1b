// A program as it was built for one device, and the program of its twins.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_BUILD_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_BUILD_H

#include "contract/OpenCLTwins.h"
#include "opencl/twins/Owned.h"

namespace gpuinstr::opencl {

struct BuildTarget {
  const Library &Api;
  cl_context Context;
  cl_device_id Device;

  bool isGpu() const {
    return query<cl_device_type>(Api.GetDeviceInfo, Device, CL_DEVICE_TYPE)
               .value_or(0) &
           CL_DEVICE_TYPE_GPU;
  }
};

/// What the twins are made from.
struct Recipe {
  /// Empty unless there can be no twins.
  std::string Refusal;
  /// Preprocessed at the build, because included files may change later.
  std::vector<std::string> Units = {};
  std::string Folder = {};
  /// Set if the program was compiled and linked in separate calls.
  std::optional<std::string> LinkOptions = {};
};

Recipe expandSource(const BuildTarget &For, Compilation Given,
                    std::vector<SourceFile> Headers);

class Build {
public:
  explicit Build(Recipe From);

  const Recipe From;
  /// Equal for equal recipes.
  const uint64_t Hash;

  /// Builds the twins the first time. Any thread may call it.
  std::shared_ptr<const TwinProgram> twins(const BuildTarget &For);
  /// Valid once twins has given no refusal.
  cl_program program() const { return Program.get(); }

private:
  TwinProgram make(const BuildTarget &For);

  std::mutex Lock;
  std::shared_ptr<const TwinProgram> Made;
  Owned<cl_program> Program;
};

} // namespace gpuinstr::opencl

#endif
