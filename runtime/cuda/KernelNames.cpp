#include "cuda/KernelNames.h"

#include "core/Shortcuts.h"

#include <array>
#include <atomic>
#include <string>

namespace gpuinstr::cuda {
namespace {

struct Registration {
  const void *HostFunction;
  KernelName Name;
  const Registration *Older;
};

std::atomic<const Registration *> &bucketOf(const void *HostFunction) {
  constexpr unsigned Bits = 12;
  static std::array<std::atomic<const Registration *>, 1 << Bits> Buckets;
  return Buckets[slotOf<Bits>(reinterpret_cast<uintptr_t>(HostFunction))];
}

} // namespace

void registerKernel(const void *HostFunction, std::string_view Name) {
  if (const KernelName *Known = registeredKernel(HostFunction);
      Known && Known->Text == Name)
    return;
  // The newest comes first, and so hides one from an unloaded library.
  auto &Bucket = bucketOf(HostFunction);
  auto *New = new Registration{
      HostFunction, {std::string(Name), hashText(Name)}, Bucket};
  while (!Bucket.compare_exchange_weak(New->Older, New)) {
  }
  Shortcuts::forgetAll();
}

const KernelName *registeredKernel(const void *HostFunction) {
  for (const Registration *Entry = bucketOf(HostFunction); Entry;
       Entry = Entry->Older)
    if (Entry->HostFunction == HostFunction)
      return &Entry->Name;
  return nullptr;
}

} // namespace gpuinstr::cuda
