#include "opencl/Queues.h"

#include <CL/cl_ext.h>

namespace gpuinstr::opencl {

void Queues::created(const Library &Api, cl_command_queue Handle,
                     AddedFlag Added) {
  if (Added != AddedFlag::None && Api.RetainCommandQueue(Handle) != CL_SUCCESS)
    Added = AddedFlag::None;
  describe(Api, Handle, Added);
}

Queue *Queues::find(cl_command_queue Handle) {
  thread_local HandleCache<Queue *> Cache;
  return Cache.get(reinterpret_cast<uintptr_t>(Handle), Epoch, [&] {
    const std::lock_guard Guard(Lock);
    const auto Known = ByHandle.find(Handle);
    return Known == ByHandle.end() ? nullptr : &Known->second.State;
  });
}

Queue *Queues::get(const Library &Api, cl_command_queue Handle) {
  if (!Handle)
    return nullptr;
  Queue *Known = find(Handle);
  return Known && (Known->References > 0 || Known->Added != AddedFlag::None)
             ? Known
             : describe(Api, Handle, AddedFlag::None);
}

Queue *Queues::describe(const Library &Api, cl_command_queue Handle,
                        AddedFlag Added) {
  const auto DeviceHandle =
      query<cl_device_id>(Api.GetCommandQueueInfo, Handle, CL_QUEUE_DEVICE);
  const auto Properties = query<cl_command_queue_properties>(
      Api.GetCommandQueueInfo, Handle, CL_QUEUE_PROPERTIES);
  if (!DeviceHandle || !Properties)
    return nullptr;
  Device &Target = device(Api, *DeviceHandle);

  const std::lock_guard Guard(Lock);
  const auto [Place, IsNew] = ByHandle.try_emplace(Handle);
  Queue &State = Place->second.State;
  State.Stream = Owner.names().newStream(Target.Record ? Target.Record->Id : 0,
                                         format::StreamRole::Created);
  State.Target = &Target;
  State.Profiles = (*Properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  State.IsInOrder = !(*Properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  State.Added = Added;
  State.References = 1;
  if (IsNew) {
    Place->second.Handle = Handle;
    Place->second.Older = Newest;
    Newest = &Place->second;
    Epoch = newEpoch();
  }
  return &State;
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

  const std::lock_guard Guard(Lock);
  const auto [Place, IsNew] = Devices.try_emplace(Handle);
  if (IsNew) {
    Record.Ordinal = static_cast<uint32_t>(Devices.size() - 1);
    Place->second.Handle = Handle;
    Place->second.Record = Owner.names().define(Record);
  }
  return Place->second;
}

void Queues::releaseUnused(const Library &Api) {
  // One thread at a time, or another could ask about a queue just released.
  if (Releasing.exchange(true))
    return;
  for (Entry *Next = Newest; Next; Next = Next->Older) {
    if (Next->State.Added == AddedFlag::None ||
        query<cl_uint>(Api.GetCommandQueueInfo, Next->Handle,
                       CL_QUEUE_REFERENCE_COUNT) != 1U)
      continue;
    Next->State.References = 0;
    Next->State.Added = AddedFlag::None;
    Api.ReleaseCommandQueue(Next->Handle);
  }
  Releasing = false;
}

} // namespace gpuinstr::opencl
