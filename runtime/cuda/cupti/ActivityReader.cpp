#include "cuda/cupti/ActivityReader.h"

#include "contract/Twins.h"

namespace gpuinstr::cuda {
namespace {

/// An array is device memory, as it is for a call that names its direction.
gpuinstr_direction directionOf(uint8_t CopyKind) {
  switch (CopyKind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
    return GPUINSTR_DIRECTION_HTOD;
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    return GPUINSTR_DIRECTION_DTOH;
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    return GPUINSTR_DIRECTION_DTOD;
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
    return GPUINSTR_DIRECTION_HTOH;
  case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
    return GPUINSTR_DIRECTION_PTOP;
  default:
    return GPUINSTR_DIRECTION_NONE;
  }
}

template <typename Record> const Record &as(const CUpti_Activity *Activity) {
  return *reinterpret_cast<const Record *>(Activity);
}

std::array<uint64_t, 3> extent(int32_t X, int32_t Y, int32_t Z) {
  return {static_cast<uint32_t>(X), static_cast<uint32_t>(Y),
          static_cast<uint32_t>(Z)};
}

template <typename Record>
bool hasFinished(const CUpti_Activity *Activity, uint64_t ByNs) {
  const auto &Own = as<Record>(Activity);
  // Until CUPTI has converted them, the times are the device's, and far larger.
  return Own.start && Own.start <= Own.end && Own.end <= ByNs;
}

bool hasFinished(const CUpti_Activity *Activity, uint64_t ByNs) {
  switch (Activity->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    return hasFinished<CUpti_ActivityKernel9>(Activity, ByNs);
  case CUPTI_ACTIVITY_KIND_MEMCPY:
    return hasFinished<CUpti_ActivityMemcpy5>(Activity, ByNs);
  case CUPTI_ACTIVITY_KIND_MEMCPY2:
    return hasFinished<CUpti_ActivityMemcpyPtoP4>(Activity, ByNs);
  case CUPTI_ACTIVITY_KIND_MEMSET:
    return hasFinished<CUpti_ActivityMemset4>(Activity, ByNs);
  default:
    return false;
  }
}

} // namespace

size_t ActivityReader::finishedBytes(uint8_t *Buffer, size_t Size) const {
  const uint64_t NowNs = os::monotonicNs();
  // Only the start of the next record shows where one ends.
  size_t Bytes = 0;
  for (CUpti_Activity *Activity = nullptr;
       Api.ActivityGetNextRecord(Buffer, Size, &Activity) == CUPTI_SUCCESS;) {
    Bytes = reinterpret_cast<uint8_t *>(Activity) - Buffer;
    if (!hasFinished(Activity, NowNs))
      break;
  }
  return Bytes;
}

// These are CUDA 12.0's record types. Later ones only append to them.
const std::vector<Work> &ActivityReader::read(uint8_t *Buffer, size_t Size) {
  Calls.catchUp();
  Batch.clear();
  CUpti_Activity *Activity = nullptr;
  while (Size &&
         Api.ActivityGetNextRecord(Buffer, Size, &Activity) == CUPTI_SUCCESS) {
    switch (Activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      addKernel(as<CUpti_ActivityKernel9>(Activity));
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      addCopy(as<CUpti_ActivityMemcpy5>(Activity));
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      addCopy(as<CUpti_ActivityMemcpyPtoP4>(Activity));
      break;
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto &Memset = as<CUpti_ActivityMemset4>(Activity);
      addWork(Memset, GPUINSTR_KIND_MEMSET, {}).Bytes = Memset.bytes;
      break;
    }
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      addManagedActivity(as<CUpti_ActivityUnifiedMemoryCounter2>(Activity));
      break;
    default:
      break;
    }
  }
  if (!Batch.empty())
    Owner.work().add(Batch);
  return Batch;
}

uint32_t ActivityReader::nameId(std::string_view Name) {
  return Names.get(hashText(Name), [&] { return Owner.names().string(Name); });
}

template <typename Record>
Work &ActivityReader::addWork(const Record &Activity, gpuinstr_kind Kind,
                              std::string_view Name) {
  uint32_t Origin =
      Activity.graphNodeId ? Nodes.operationOf(Activity.graphNodeId) : 0;
  if (Activity.graphNodeId && !Origin)
    Origin = Nodes.operationOfNested(Activity.graphId, nameId(Name));
  // Before the match, because a sample is counted by its first kept record.
  if (Origin == GraphNodes::Excluded)
    return Discarded;
  const std::optional<Issuer> Source = Calls.match(Activity.correlationId);
  if (Source ? Source->Ignored : IsLight)
    return Discarded;
  Work &Done = Batch.emplace_back();
  Done.Kind = Kind;
  Done.GraphNode = Activity.graphNodeId;
  Done.StartNs = Activity.start;
  Done.EndNs = Activity.end;
  Done.Timed = Done.StartNs != 0 && Done.EndNs >= Done.StartNs;
  if (!Done.Timed && !Forced && !Owner.tickets().deviceFailed())
    Owner.file().countLoss(format::Loss::Timestamps);

  if (Source) {
    Done.Call = Source->Call;
    Done.Stream = Source->Stream;
  }
  if (Source && IsLight) {
    Done.Weight = Source->Weight;
    Done.Issuer = Source->Call.Operation;
    Done.Group = Source->Group;
    Done.FollowsOtherWork = Source->Matched;
  }
  if (Source && !Activity.graphNodeId) {
    Done.Device = Source->Device;
    Done.Continues = Source->Matched;
    if (!Source->NeedsName)
      return Done;
  } else {
    Done.Flags = format::CountsAsCall;
    Done.Range = Source ? Source->Range : 0;
    Done.Device = Devices.device(Activity.deviceId);
    // A node of unknown origin stays with the line that launched its graph.
    if (Origin)
      Done.Call.Operation = Origin;
  }
  Done.Name = Name.empty() ? 0 : nameId(Name);
  return Done;
}

void ActivityReader::addKernel(const CUpti_ActivityKernel9 &Kernel) {
  // A twin's time is not the kernel's. Its launch has been recorded already.
  if (MayMeetTwins && Kernel.name &&
      std::string_view(Kernel.name).find(twins::Mark) != std::string_view::npos)
    return;
  addWork(Kernel, GPUINSTR_KIND_KERNEL, Kernel.name ? Kernel.name : "").Shape =
      format::ShapeRecord{0,
                          0,
                          extent(Kernel.gridX, Kernel.gridY, Kernel.gridZ),
                          extent(Kernel.blockX, Kernel.blockY, Kernel.blockZ),
                          Kernel.registersPerThread,
                          static_cast<uint32_t>(Kernel.staticSharedMemory),
                          static_cast<uint32_t>(Kernel.dynamicSharedMemory),
                          Kernel.localMemoryPerThread};
}

void ActivityReader::addManagedActivity(
    const CUpti_ActivityUnifiedMemoryCounter2 &Counter) {
  format::ManagedActivity More{};
  switch (Counter.counterKind) {
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
    More.BytesToDevice = Counter.value;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
    More.BytesToHost = Counter.value;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
    More.GpuFaults = Counter.value;
    break;
  case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
    More.CpuFaults = 1;
    break;
  default:
    return;
  }
  if ((More.BytesToDevice || More.BytesToHost) && Counter.end > Counter.start)
    More.MigrationNs = Counter.end - Counter.start;
  Owner.memory().addManagedActivity(Counter.address, Counter.start, More);
}

template <typename Record> void ActivityReader::addCopy(const Record &Copy) {
  const gpuinstr_direction Direction = directionOf(Copy.copyKind);
  Work &Done = addWork(Copy, GPUINSTR_KIND_COPY, directionName(Direction));
  Done.Bytes = Copy.bytes;
  Done.Direction = Direction;
  if (Copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
      Copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
    Done.Flags |= format::Pageable;
  if (Direction == GPUINSTR_DIRECTION_HTOD ||
      Direction == GPUINSTR_DIRECTION_DTOH)
    Done.Flags |= format::TouchesHost;
  if constexpr (std::is_same_v<Record, CUpti_ActivityMemcpyPtoP4>) {
    const format::DeviceRecord *From = Devices.device(Copy.srcDeviceId);
    const format::DeviceRecord *To = Devices.device(Copy.dstDeviceId);
    if (From && To && From != To)
      Done.Between = {From->Id, To->Id};
  }
}

} // namespace gpuinstr::cuda
