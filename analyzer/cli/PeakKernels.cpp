#include "cli/PeakKernels.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

namespace gpuinstr {
namespace {

// Eight chains of multiply-adds hide the latency of one.
constexpr const char *Source = R"(
kernel void copy(global float4 *from, global float4 *to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}
kernel void load(global float4 *from, global float4 *to) {
  size_t i = get_global_id(0), n = get_global_size(0);
  float4 sum = from[i] + from[i + n] + from[i + 2 * n] + from[i + 3 * n];
  if (sum.x + sum.y + sum.z + sum.w == 1)
    to[0] = sum;
}
#define STEP(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)
#define START(N) x##N = k + N,
#define NEXT(N) x##N = x##N * k + k;
#define SUM(N) x##N +
#define CHAINS(Name, Type) \
  kernel void Name(global Type *from, global Type *to) { \
    Type k = from[0] + (Type)(get_local_id(0) & 1), STEP(START) none = 0; \
    for (int i = 0; i < 256; ++i) { STEP(NEXT) STEP(NEXT) STEP(NEXT) STEP(NEXT) } \
    to[get_global_id(0)] = STEP(SUM) none; \
  }
CHAINS(singles, SINGLES)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CHAINS(doubles, DOUBLES)
#endif
)";
constexpr uint64_t FlopsOfLane = uint64_t{256} * 4 * 8 * 2;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a function's name
#define CL(Name) reinterpret_cast<decltype(&cl##Name)>(Loader.find("cl" #Name))

class Bench {
public:
  Bench(OptionalLibrary &Loader, cl_device_id Device)
      : Loader(Loader), Device(Device) {}

  opencl::Peaks run();

private:
  template <typename Value> Value fact(cl_device_info Name) const {
    Value Result = 0;
    CL(GetDeviceInfo)(Device, Name, sizeof Result, &Result, nullptr);
    return Result;
  }
  bool prepare(const std::string &Options);
  /// The best of several launches; 0 if the kernel does not run.
  uint64_t rateOf(const char *Name, size_t Items, uint64_t EachItem);

  OptionalLibrary &Loader;
  cl_device_id Device;
  size_t Bytes = 0;
  cl_command_queue Queue = nullptr;
  cl_program Program = nullptr;
  std::array<cl_mem, 2> Buffers{};
};

bool Bench::prepare(const std::string &Options) {
  // This is larger than the caches of today's devices.
  constexpr cl_ulong MostBytes = 512 << 20;
  Bytes = llvm::bit_floor(
      std::min({MostBytes, fact<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                fact<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 16}));
  cl_context Context =
      CL(CreateContext)(nullptr, 1, &Device, nullptr, nullptr, nullptr);
  if (!Context)
    return false;
  Queue = CL(CreateCommandQueue)(Context, Device, CL_QUEUE_PROFILING_ENABLE,
                                 nullptr);
  const char *Text = Source;
  Program = CL(CreateProgramWithSource)(Context, 1, &Text, nullptr, nullptr);
  if (!Queue || !Program ||
      CL(BuildProgram)(Program, 1, &Device, Options.c_str(), nullptr, nullptr))
    return false;
  const float Zero = 0;
  return llvm::all_of(Buffers, [&](cl_mem &Buffer) {
    Buffer = CL(CreateBuffer)(Context, 0, Bytes, nullptr, nullptr);
    return Buffer && !CL(EnqueueFillBuffer)(Queue, Buffer, &Zero, sizeof Zero,
                                            0, Bytes, 0, nullptr, nullptr);
  });
}

uint64_t Bench::rateOf(const char *Name, size_t Items, uint64_t EachItem) {
  constexpr int Launches = 6;
  cl_kernel Kernel = CL(CreateKernel)(Program, Name, nullptr);
  if (!Kernel)
    return 0;
  for (const auto &[Index, Buffer] : llvm::enumerate(Buffers))
    CL(SetKernelArg)(Kernel, Index, sizeof(cl_mem),
                     static_cast<void *>(&Buffer));
  const size_t Group = llvm::bit_floor(
      std::min<size_t>(256, fact<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)));
  cl_ulong BestNs = UINT64_MAX;
  // A simulator is slow enough for one launch to do.
  constexpr cl_ulong LongNs = 1'000'000'000;
  for (int Launch = 0; Launch < Launches && (!Launch || BestNs < LongNs);
       ++Launch) {
    cl_event Event = nullptr;
    std::array<cl_ulong, 2> Times{};
    if (CL(EnqueueNDRangeKernel)(Queue, Kernel, 1, nullptr, &Items, &Group, 0,
                                 nullptr, &Event) ||
        CL(WaitForEvents)(1, &Event))
      return 0;
    for (auto [Time, Which] :
         llvm::zip(Times, std::array{CL_PROFILING_COMMAND_START,
                                     CL_PROFILING_COMMAND_END}))
      CL(GetEventProfilingInfo)(Event, Which, sizeof Time, &Time, nullptr);
    if (Times[1] > Times[0])
      BestNs = std::min(BestNs, Times[1] - Times[0]);
  }
  return static_cast<uint64_t>(1e9 * static_cast<double>(Items * EachItem) /
                               static_cast<double>(BestNs));
}

opencl::Peaks Bench::run() {
  const auto Lanes = [&](cl_device_info Name) {
    return llvm::bit_floor(std::clamp<cl_uint>(fact<cl_uint>(Name), 1, 16));
  };
  const auto Suffix = [](cl_uint Count) {
    return Count > 1 ? std::to_string(Count) : "";
  };
  const cl_uint Singles = Lanes(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  const cl_uint Doubles = Lanes(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE);
  opencl::Peaks Found{};
  if (prepare("-w -DSINGLES=float" + Suffix(Singles) + " -DDOUBLES=double" +
              Suffix(Doubles))) {
    const size_t Items = std::min<size_t>(
        size_t{8192} * fact<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), Bytes / 128);
    Found = {std::max(rateOf("copy", Bytes / 16, 32),
                      rateOf("load", Bytes / 64, 64)),
             rateOf("singles", Items, FlopsOfLane * Singles),
             rateOf("doubles", Items, FlopsOfLane * Doubles)};
  }
  for (cl_mem Buffer : Buffers)
    if (Buffer)
      CL(ReleaseMemObject)(Buffer);
  return Found;
}

} // namespace

opencl::Peaks measurePeaks(OptionalLibrary &Loader, cl_device_id Device) {
  return Bench(Loader, Device).run();
}

} // namespace gpuinstr
