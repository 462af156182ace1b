#include "cuda/KernelNames.h"

#include "core/Hash.h"

#include <array>
#include <atomic>
#include <string>

namespace gpuinstr::cuda {
namespace {

struct Registration {
  const void *HostFunction;
  /// A copy, since the library may be unloaded.
  std::string Name;
  const Registration *Older;
};

std::atomic<const Registration *> &bucketOf(const void *HostFunction) {
  static std::array<std::atomic<const Registration *>, 1024> Buckets;
  return Buckets[mixHash(0, reinterpret_cast<uintptr_t>(HostFunction)) %
                 Buckets.size()];
}

} // namespace

void registerKernel(const void *HostFunction, std::string_view Name) {
  if (registeredKernel(HostFunction) == Name)
    return;
  // The newest comes first, and so hides one from an unloaded library.
  auto &Bucket = bucketOf(HostFunction);
  auto *New = new Registration{HostFunction, std::string(Name), Bucket};
  while (!Bucket.compare_exchange_weak(New->Older, New)) {
  }
}

std::string_view registeredKernel(const void *HostFunction) {
  for (const Registration *Entry = bucketOf(HostFunction); Entry;
       Entry = Entry->Older)
    if (Entry->HostFunction == HostFunction)
      return Entry->Name;
  return {};
}

} // namespace gpuinstr::cuda
