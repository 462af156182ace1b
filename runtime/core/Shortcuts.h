// Most launches repeat an earlier one. A shortcut leads from the probe's raw
// fields straight to all that was worked out about that one.
#ifndef GPUINSTR_RUNTIME_CORE_SHORTCUTS_H
#define GPUINSTR_RUNTIME_CORE_SHORTCUTS_H

#include "contract/RecordingLayout.h"
#include "core/Hash.h"
#include "core/Os.h"

#include <atomic>

namespace gpuinstr {

struct Counter;

struct alignas(64) Shortcut {
  uint64_t Key = 0;
  uint64_t Epoch = 0;
  Counter *Counted = nullptr;
  format::StreamRecord *Stream = nullptr;
  format::DeviceRecord *Device = nullptr;
  /// Set where it holds only while this gives the device's ordinal.
  int (*GetCurrentDevice)(int *Ordinal) = nullptr;
  uint32_t Name = 0;
  uint32_t Range = 0;
  /// For a call path that can be unloaded: os::modulesUnloaded() when it was
  /// recorded.
  uint64_t Unloads = NotUnloadable;

  static constexpr uint64_t NotUnloadable = UINT64_MAX;
};

class Shortcuts {
public:
  /// Call when the same fields may have come to mean something else: a handle
  /// is reused, recording stops, a capture begins.
  static void forgetAll() { ++Epoch; }
  /// Read it before working out what a shortcut will hold.
  static uint64_t epoch() { return Epoch.load(std::memory_order_acquire); }

  const Shortcut *find(uint64_t Key) const {
    const Shortcut &Known = Entries[Key >> (64 - Bits)];
    if (Known.Key != Key || Known.Epoch != epoch())
      return nullptr;
    if (Known.Unloads != Shortcut::NotUnloadable &&
        Known.Unloads != os::modulesUnloaded())
      return nullptr;
    int Ordinal = 0;
    if (Known.GetCurrentDevice &&
        (Known.GetCurrentDevice(&Ordinal) != 0 ||
         static_cast<uint32_t>(Ordinal) != Known.Device->Ordinal))
      return nullptr;
    return &Known;
  }

  void add(const Shortcut &New) { Entries[New.Key >> (64 - Bits)] = New; }

private:
  static constexpr unsigned Bits = 8;
  static inline std::atomic<uint64_t> Epoch{1};
  std::array<Shortcut, 1 << Bits> Entries;
};

} // namespace gpuinstr

#endif
