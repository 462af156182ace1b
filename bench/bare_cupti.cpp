// The least that a tracer with call sites must ask of CUPTI: its records, which
// are thrown away, and a callback for each launch's id. The driver loads it
// through CUDA_INJECTION64_PATH.
#include "worker.h"

#include <cupti.h>
#include <mutex>
#include <vector>

namespace {

constexpr size_t BufferSize = 8 << 20;
std::mutex Lock;
auto &Spare = *new std::vector<uint8_t *>;

void lend(uint8_t **Buffer, size_t *Size, size_t *MostRecords) {
  const std::lock_guard<std::mutex> Guard(Lock);
  if (Spare.empty())
    Spare.push_back(new uint8_t[BufferSize]);
  *Buffer = Spare.back();
  *Size = BufferSize;
  *MostRecords = 0;
  Spare.pop_back();
}

void takeBack(CUcontext, uint32_t, uint8_t *Buffer, size_t, size_t) {
  const std::lock_guard<std::mutex> Guard(Lock);
  Spare.push_back(Buffer);
}

void ignore(void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *) {}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle Subscriber = nullptr;
  MUST(cuptiSubscribe(&Subscriber, ignore, nullptr));
  for (const CUpti_CallbackId Id :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
        CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
        CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2})
    MUST(cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id));
  MUST(cuptiActivityRegisterCallbacks(lend, takeBack));
  MUST(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  MUST(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY));
  return 1;
}
