// The shape of a launch, and the memory that its kernel takes.
#ifndef GPUINSTR_RUNTIME_OPENCL_SHAPES_H
#define GPUINSTR_RUNTIME_OPENCL_SHAPES_H

#include "contract/RecordingLayout.h"
#include "contract/probe.h"
#include "opencl/Library.h"

#include <algorithm>

namespace gpuinstr::opencl {

inline format::ShapeRecord
shapeOf(const Library &Api, const gpuinstr_probe &Probe, cl_device_id Target) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a probe keeps handles as numbers
  auto *Kernel = reinterpret_cast<cl_kernel>(Probe.object);
  const auto Memory = [&](cl_kernel_work_group_info Name) {
    return static_cast<uint32_t>(
        query<cl_ulong>(Api.GetKernelWorkGroupInfo, Kernel, Target, Name)
            .value_or(format::UnknownCount));
  };
  format::ShapeRecord Shape{};
  Shape.GridCountsThreads = 1;
  for (size_t Axis = 0; Axis < Shape.Grid.size(); ++Axis) {
    Shape.Grid[Axis] = std::max<uint64_t>(Probe.grid[Axis], 1);
    Shape.Block[Axis] =
        Probe.block[0] ? std::max<uint64_t>(Probe.block[Axis], 1) : 0;
  }
  Shape.Registers = Shape.DynamicSharedBytes = format::UnknownCount;
  Shape.StaticSharedBytes = Memory(CL_KERNEL_LOCAL_MEM_SIZE);
  Shape.LocalBytesPerThread = Memory(CL_KERNEL_PRIVATE_MEM_SIZE);
  return Shape;
}

} // namespace gpuinstr::opencl

#endif
