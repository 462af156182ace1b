// The OpenCL functions that the probes use, from the loader that the program
// already has.
#ifndef GPUINSTR_RUNTIME_OPENCL_LIBRARY_H
#define GPUINSTR_RUNTIME_OPENCL_LIBRARY_H

#include "core/Os.h"

#include <array>
#include <atomic>

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#define GPUINSTR_OPENCL_FUNCTIONS(F)                                           \
  F(GetCommandQueueInfo)                                                       \
  F(GetDeviceInfo)                                                             \
  F(GetEventInfo)                                                              \
  F(GetEventProfilingInfo)                                                     \
  F(GetImageInfo)                                                              \
  F(GetKernelInfo)                                                             \
  F(GetKernelWorkGroupInfo)                                                    \
  F(ReleaseCommandQueue)                                                       \
  F(ReleaseEvent)                                                              \
  F(RetainEvent)

#define GPUINSTR_OPENCL_TWIN_FUNCTIONS(F)                                      \
  F(BuildProgram)                                                              \
  F(CompileProgram)                                                            \
  F(CreateBuffer)                                                              \
  F(CreateCommandQueue)                                                        \
  F(CreateKernel)                                                              \
  F(CreateProgramWithSource)                                                   \
  F(EnqueueNDRangeKernel)                                                      \
  F(EnqueueReadBuffer)                                                         \
  F(Flush)                                                                     \
  F(GetProgramBuildInfo)                                                       \
  F(GetProgramInfo)                                                            \
  F(LinkProgram)                                                               \
  F(ReleaseKernel)                                                             \
  F(ReleaseMemObject)                                                          \
  F(ReleaseProgram)                                                            \
  F(SetKernelArg)

namespace gpuinstr::opencl {

struct Library {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define GPUINSTR_DECLARE(Name) decltype(&cl##Name) Name = nullptr;
  GPUINSTR_OPENCL_FUNCTIONS(GPUINSTR_DECLARE)
  GPUINSTR_OPENCL_TWIN_FUNCTIONS(GPUINSTR_DECLARE)
#undef GPUINSTR_DECLARE
  /// Whether it has all of the second list, as from OpenCL 1.2 on.
  bool CanRunTwins = true;

  /// Null before OpenCL 2.1.
  decltype(&clGetKernelSubGroupInfo) GetKernelSubGroupInfo = nullptr;

  /// Null before OpenCL 2.0.
  decltype(&clCreateCommandQueueWithProperties) CreateQueue = nullptr;

  /// Null before OpenCL 1.1.
  decltype(&clSetEventCallback) SetEventCallback = nullptr;

  /// Null in a library that lacks it.
  decltype(&clGetMemObjectInfo) GetMemObjectInfo = nullptr;

  /// As os::ModuleTables gives them.
  std::string Path;
  std::string Name;

  bool exports(const void *Function, std::string_view AsName) const;

  /// Null while the program has loaded no OpenCL.
  static const Library *get() {
    const Library *Known = Loaded.load(std::memory_order_acquire);
    return Known ? Known : load();
  }

private:
  GPUINSTR_SLOW_PATH static const Library *load();
  static inline std::atomic<const Library *> Loaded{nullptr};
};

/// Reads a value of fixed size through a clGet*Info function.
template <typename Value, typename Function, typename... Arguments>
std::optional<Value> query(Function Get, Arguments... Leading) {
  Value Result{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  if (Get(Leading..., sizeof Result, &Result, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return Result;
}

/// Most names fit without allocating.
struct TextBuffer {
  std::array<char, 256> Short;
  std::vector<char> Long;
};

template <typename Function, typename Object>
std::string_view queryText(Function Get, Object Handle, cl_uint Name,
                           TextBuffer &Buffer) {
  size_t Size = Buffer.Short.size();
  if (Get(Handle, Name, Size, Buffer.Short.data(), nullptr) == CL_SUCCESS)
    return Buffer.Short.data();
  if (Get(Handle, Name, 0, nullptr, &Size) != CL_SUCCESS)
    return {};
  Buffer.Long.assign(Size + 1, '\0');
  Get(Handle, Name, Size, Buffer.Long.data(), nullptr);
  return Buffer.Long.data();
}

} // namespace gpuinstr::opencl

#endif
