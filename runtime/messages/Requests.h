// MPI's requests of which a later call must know: receives, whose source and
// size come with their completion, and persistent sends and collectives. Any
// thread may complete one, so the table is shared, with a lock for each small
// part.
#ifndef GPUINSTR_RUNTIME_MESSAGES_REQUESTS_H
#define GPUINSTR_RUNTIME_MESSAGES_REQUESTS_H

#include "messages/Communicators.h"

#include <algorithm>

namespace gpuinstr::messages {

/// One end of a message, as the call that posts it describes it.
struct Posting {
  const Communicator *In = nullptr;
  /// gpuinstr_message_flag.
  unsigned Flags = 0;
  /// 0 if the call is left out on request.
  uint32_t Operation = 0;
  uint64_t PostedNs = 0;
  /// These three are a send's. A collective has its root and bytes here, and a
  /// receive what it expects, if its status may not tell.
  int Peer = 0;
  int Tag = 0;
  uint64_t Bytes = 0;
};

struct Request {
  uint64_t Handle;
  Posting Posted;
  bool IsActive;
};

class Requests {
public:
  void add(const Request &New) {
    Part &Own = partOf(New.Handle);
    const std::lock_guard Guard(Own);
    if (Own.Entries.size() < MostInPart)
      Own.Entries.push_back(New);
    else
      Own.Entries[New.Posted.PostedNs % MostInPart] = New;
    Own.IsUsed.store(true, std::memory_order_relaxed);
  }

  /// Calls Use(Request &), if there is one, and removes it if that gives false.
  template <typename Action> void update(uint64_t Handle, Action Use) {
    Part &Own = partOf(Handle);
    if (!Own.IsUsed.load(std::memory_order_relaxed))
      return;
    const std::lock_guard Guard(Own);
    const auto Found = Own.find(Handle);
    if (Found == Own.Entries.end() || Use(*Found))
      return;
    *Found = Own.Entries.back();
    Own.Entries.pop_back();
    Own.IsUsed.store(!Own.Entries.empty(), std::memory_order_relaxed);
  }

  void remove(uint64_t Handle) {
    update(Handle, [](Request &) { return false; });
  }

private:
  static constexpr unsigned PartBits = 10;
  static constexpr size_t MostInPart = 256;

  struct Part {
    std::atomic<bool> IsLocked{false};
    std::atomic<bool> IsUsed{false};
    std::vector<Request> Entries;

    // Half the price of a mutex, and held for a few instructions.
    void lock() {
      while (IsLocked.exchange(true, std::memory_order_acquire))
        os::sleepMs(0);
    }
    void unlock() { IsLocked.store(false, std::memory_order_release); }
    std::vector<Request>::iterator find(uint64_t Handle) {
      return std::find_if(Entries.begin(), Entries.end(),
                          [&](const Request &R) { return R.Handle == Handle; });
    }
  };

  Part &partOf(uint64_t Handle) { return Parts[slotOf<PartBits>(Handle)]; }

  std::array<Part, 1 << PartBits> Parts;
};

} // namespace gpuinstr::messages

#endif
