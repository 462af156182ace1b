#include "opencl/ProfilingFlag.h"

#include "core/Sanitizers.h"

#include <cstring>

namespace gpuinstr::opencl {
namespace {

constexpr cl_command_queue_properties Flag = CL_QUEUE_PROFILING_ENABLE;

cl_queue_properties *findBits(PropertyList &List) {
  for (size_t I = 0; I + 1 < List.size() && List[I]; I += 2)
    if (List[I] == CL_QUEUE_PROPERTIES)
      return &List[I + 1];
  return nullptr;
}

/// For a list that is only its end mark, PoCL gives the mark back and NVIDIA
/// gives nothing. A queue made with one tells which this implementation does.
bool reportsEmptyLists(const Library &Api, cl_command_queue Like) {
  const OwnCalls Uncounted;
  const auto Context =
      query<cl_context>(Api.GetCommandQueueInfo, Like, CL_QUEUE_CONTEXT);
  const auto Target =
      query<cl_device_id>(Api.GetCommandQueueInfo, Like, CL_QUEUE_DEVICE);
  const cl_queue_properties Empty = 0;
  cl_command_queue Trial =
      Api.CreateQueue && Context && Target
          ? Api.CreateQueue(*Context, *Target, &Empty, nullptr)
          : nullptr;
  size_t Size = sizeof Empty;
  if (Trial) {
    Api.GetCommandQueueInfo(Trial, CL_QUEUE_PROPERTIES_ARRAY, 0, nullptr,
                            &Size);
    Api.ReleaseCommandQueue(Trial);
  }
  return Size != 0;
}

} // namespace

AddedFlag addProfilingFlag(cl_command_queue_properties &Bits) {
  // The host never enqueues to a queue on the device.
  if (Bits & (Flag | CL_QUEUE_ON_DEVICE))
    return AddedFlag::None;
  Bits |= Flag;
  return AddedFlag::ToBits;
}

AddedFlag addProfilingFlag(const cl_queue_properties *&List,
                           PropertyList &Copy) {
  Copy.clear();
  for (const cl_queue_properties *Next = List; Next && *Next; Next += 2)
    Copy.insert(Copy.end(), Next, Next + 2);
  AddedFlag Added = List ? AddedFlag::AsEntry : AddedFlag::AsList;
  if (cl_queue_properties *Bits = findBits(Copy)) {
    if (addProfilingFlag(*Bits) == AddedFlag::None)
      return AddedFlag::None;
    Added = AddedFlag::ToEntry;
  } else {
    Copy.insert(Copy.end(), {CL_QUEUE_PROPERTIES, Flag});
  }
  Copy.push_back(0);
  List = Copy.data();
  sanitizers::markWritten(List, Copy.size() * sizeof *List);
  return Added;
}

PropertyList withoutProfilingFlag(PropertyList List, AddedFlag Added) {
  cl_queue_properties *Bits = findBits(List);
  if (Added == AddedFlag::AsList)
    return {};
  if (Bits && Added == AddedFlag::AsEntry) {
    const auto Value = List.begin() + (Bits - List.data());
    List.erase(Value - 1, Value + 1);
  } else if (Bits) {
    *Bits &= ~Flag;
  }
  return List;
}

cl_int queryWithoutFlag(const Library &Api,
                        decltype(&clGetCommandQueueInfo) Real,
                        cl_command_queue Handle, AddedFlag Added, cl_uint Name,
                        size_t Size, void *Value, size_t *SizeOut) {
  size_t RealSize = 0;
  if (Name != CL_QUEUE_PROPERTIES_ARRAY ||
      Real(Handle, Name, 0, nullptr, &RealSize) != CL_SUCCESS || !RealSize) {
    const cl_int Status = Real(Handle, Name, Size, Value, SizeOut);
    if (Name == CL_QUEUE_PROPERTIES && Status == CL_SUCCESS && Value) {
      cl_command_queue_properties Bits = 0;
      std::memcpy(&Bits, Value, sizeof Bits);
      Bits &= ~Flag;
      std::memcpy(Value, &Bits, sizeof Bits);
    }
    return Status;
  }
  PropertyList List(RealSize / sizeof(cl_queue_properties));
  if (const cl_int Status = Real(Handle, Name, RealSize, List.data(), nullptr))
    return Status;
  List = withoutProfilingFlag(std::move(List), Added);
  if (List.size() == 1 && !reportsEmptyLists(Api, Handle))
    List.clear();
  const size_t Needed = List.size() * sizeof(cl_queue_properties);
  if (Value && Size < Needed)
    return CL_INVALID_VALUE;
  if (Value && Needed)
    std::memcpy(Value, List.data(), Needed);
  if (SizeOut)
    *SizeOut = Needed;
  sanitizers::markWritten(Value, Needed);
  sanitizers::markWritten(SizeOut, sizeof *SizeOut);
  return CL_SUCCESS;
}

} // namespace gpuinstr::opencl
