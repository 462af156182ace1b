// The least that a tracer with call sites must ask of CUPTI: its records, which
// are thrown away, and a callback for each launch's id. The driver loads it
// through CUDA_INJECTION64_PATH. With BARE_CUPTI_IDLE it is the least that a
// sampler must ask between samples: it records only its first launch.
#include "worker.h"

#include <atomic>
#include <cstdlib>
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

const bool IsIdle = std::getenv("BARE_CUPTI_IDLE");

void record(bool On) {
  const auto Switch = On ? cuptiActivityEnable : cuptiActivityDisable;
  MUST(Switch(CUPTI_ACTIVITY_KIND_MEMCPY));
  MUST(Switch(CUPTI_ACTIVITY_KIND_MEMSET));
  MUST(Switch(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void onCall(void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *Data) {
  static std::atomic<bool> HasSampled{false};
  if (!IsIdle || HasSampled)
    return;
  HasSampled = static_cast<const CUpti_CallbackData *>(Data)->callbackSite ==
               CUPTI_API_EXIT;
  record(!HasSampled);
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle Subscriber = nullptr;
  MUST(cuptiSubscribe(&Subscriber, onCall, nullptr));
  for (const CUpti_CallbackId Id :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
        CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
        CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
        CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2})
    MUST(cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id));
  MUST(cuptiActivityRegisterCallbacks(lend, takeBack));
  if (!IsIdle)
    record(true);
  return 1;
}
