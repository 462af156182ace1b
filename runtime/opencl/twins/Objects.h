// Follows the program's own programs and kernels. It holds no reference to
// them, and lets go of their twins when the program lets go of them.
#ifndef GPUINSTR_RUNTIME_OPENCL_TWINS_OBJECTS_H
#define GPUINSTR_RUNTIME_OPENCL_TWINS_OBJECTS_H

#include "opencl/twins/Build.h"

#include <functional>
#include <map>

namespace gpuinstr::opencl {

using Builds = std::map<cl_device_id, std::shared_ptr<Build>>;
/// Repeats a call that the program has made on its kernel.
using KernelSetting = std::function<cl_int(cl_kernel)>;

struct KnownKernel {
  cl_program Program;
  Builds Built;
  /// By an argument's index, or by the name of some information on execution.
  std::map<cl_uint, KernelSetting> Settings = {};
  uint64_t References = 1;
};

/// Any thread may use it.
class Objects {
public:
  void addProgram(cl_program Program, Builds Built);
  /// Empty for a program that was not made from source.
  std::optional<Builds> buildsOf(cl_program Program);
  void setBuilds(cl_program Program, Builds Built);
  void retain(cl_program Program);
  void release(cl_program Program);

  void addKernel(cl_kernel Kernel, cl_program Program);
  void addClone(cl_kernel Clone, cl_kernel Original);
  void set(cl_kernel Kernel, cl_uint Which, KernelSetting Repeat);
  void retain(cl_kernel Kernel);
  void release(cl_kernel Kernel);
  std::shared_ptr<Build> buildOf(cl_kernel Kernel, cl_device_id Device);
  std::optional<KnownKernel> find(cl_kernel Kernel);

private:
  struct KnownProgram {
    Builds Built;
    /// Each of its kernels holds one, as in the driver.
    uint64_t References = 1;
  };
  void releaseLocked(cl_program Program);

  std::mutex Lock;
  std::map<cl_program, KnownProgram> Programs;
  std::map<cl_kernel, KnownKernel> Kernels;
};

} // namespace gpuinstr::opencl

#endif
