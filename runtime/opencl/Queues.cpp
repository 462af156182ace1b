#include "opencl/Queues.h"

#include "opencl/Loaders.h"
#include "opencl/twins/Session.h"

#include <CL/cl_ext.h>

namespace gpuinstr::opencl {
namespace {

format::DeviceLimitsRecord limitsOf(const Library &Api, cl_device_id Handle) {
  const auto Get = [&](auto Unknown, cl_device_info Name) {
    return query<decltype(Unknown)>(Api.GetDeviceInfo, Handle, Name)
        .value_or(Unknown);
  };
  format::DeviceLimitsRecord Limits{};
  if (Get(cl_device_type{}, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU)
    Limits.Flags |= format::IsGpu;
  if (Get(cl_bool{}, CL_DEVICE_HOST_UNIFIED_MEMORY))
    Limits.Flags |= format::SharesHostMemory;
  Limits.Units = Get(cl_uint{}, CL_DEVICE_MAX_COMPUTE_UNITS);
  Limits.WarpSize = Get(size_t{}, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  Limits.SharedBytesPerUnit = Get(cl_ulong{}, CL_DEVICE_LOCAL_MEM_SIZE);
  Limits.ClockKHz = Get(cl_uint{}, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1000;
  // CL_DEVICE_PCI_BUS_INFO_KHR, which older headers lack.
  constexpr cl_device_info BusInfo = 0x410f;
  if (const auto Place =
          query<std::array<cl_uint, 4>>(Api.GetDeviceInfo, Handle, BusInfo))
    Limits.LinkBytesPerSecond =
        os::linkBytesPerSecond((*Place)[0], (*Place)[1], (*Place)[2]);
  return Limits;
}

} // namespace

Queue *Queues::find(cl_command_queue Handle) {
  thread_local HandleCache<Queue *> Cache;
  return Cache.get(reinterpret_cast<uintptr_t>(Handle), Epoch, [&] {
    const std::lock_guard Guard(Lock);
    const auto Known = ByHandle.find(Handle);
    return Known == ByHandle.end() ? nullptr : &Known->second;
  });
}

Queue *Queues::get(const Library &Api, cl_command_queue Handle) {
  if (!Handle)
    return nullptr;
  Queue *Known = find(Handle);
  return Known && Known->References > 0
             ? Known
             : describe(Api, Handle, AddedFlag::None);
}

Queue *Queues::describe(const Library &Api, cl_command_queue Handle,
                        AddedFlag Added) {
  if (!Fakes.isReal(Handle))
    return nullptr;
  InUse = &Api;
  const auto DeviceHandle =
      query<cl_device_id>(Api.GetCommandQueueInfo, Handle, CL_QUEUE_DEVICE);
  const auto Properties = query<cl_command_queue_properties>(
      Api.GetCommandQueueInfo, Handle, CL_QUEUE_PROPERTIES);
  if (!DeviceHandle || !Properties)
    return nullptr;
  Device &Target = device(Api, *DeviceHandle);
  const auto Context =
      query<cl_context>(Api.GetCommandQueueInfo, Handle, CL_QUEUE_CONTEXT);

  const std::lock_guard Guard(Lock);
  const auto [Place, IsNew] = ByHandle.try_emplace(Handle);
  Queue &State = Place->second;
  State.Stream = Owner.names().newStream(Target.Record ? Target.Record->Id : 0,
                                         format::StreamRole::Created);
  State.Target = &Target;
  State.Profiles = (*Properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  State.IsInOrder = !(*Properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  State.Context = Context.value_or(nullptr);
  State.Added = Added;
  State.References = 1;
  if (IsNew)
    Epoch = newEpoch();
  return &State;
}

void Queues::addCommandBuffer(const void *Buffer, cl_command_queue MadeFor) {
  const std::lock_guard Guard(Lock);
  ByCommandBuffer[Buffer] = MadeFor;
}

cl_command_queue Queues::queueOfCommandBuffer(const void *Buffer) {
  const std::lock_guard Guard(Lock);
  const auto Known = ByCommandBuffer.find(Buffer);
  return Known == ByCommandBuffer.end() ? nullptr : Known->second;
}

Device &Queues::device(const Library &Api, cl_device_id Handle) {
  TextBuffer Buffer;
  format::DeviceRecord Record{};
  Record.Backend = GPUINSTR_BACKEND_OPENCL;
  Record.Name = Owner.names().string(
      queryText(Api.GetDeviceInfo, Handle, CL_DEVICE_NAME, Buffer));
  Record.Uuid = query<decltype(Record.Uuid)>(Api.GetDeviceInfo, Handle,
                                             CL_DEVICE_UUID_KHR)
                    .value_or(Record.Uuid);

  std::unique_lock Guard(Lock);
  const auto [Place, IsNew] = Devices.try_emplace(Handle);
  if (IsNew) {
    Record.Ordinal = static_cast<uint32_t>(Devices.size() - 1);
    Place->second.Handle = Handle;
    Place->second.Record = Owner.names().define(Record);
  }
  Device &Found = Place->second;
  Guard.unlock();
  if (IsNew && Found.Record) {
    checkHooks(Owner, Api, Handle);
    format::DeviceLimitsRecord Limits = limitsOf(Api, Handle);
    Limits.Device = Found.Record->Id;
    Owner.names().define(Limits);
    if (!currentRun().Options.Metrics.empty() && !areTwinsWanted())
      Owner.names().warnOnce(
          "OpenCL kernels get timing alone: they have no "
          "hardware counters, and "
          "their probes need --metrics accesses or advice, the mode trace or "
          "profile, and --counter-source auto or probes");
  }
  return Found;
}

} // namespace gpuinstr::opencl
