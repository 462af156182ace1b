// Hands items from the program's threads to whoever collects them. Posting
// takes no lock, and allocates only when a box holds more than it ever has.
#ifndef GPUINSTR_RUNTIME_CORE_MAILBOXES_H
#define GPUINSTR_RUNTIME_CORE_MAILBOXES_H

#include "core/HotPath.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpuinstr {

/// One thread's items: a ring of blocks, into which the poster links another
/// block when it is full.
template <typename Item> class Mailbox {
public:
  bool hasRoom() const {
    return Written.load(std::memory_order_relaxed) % BlockSize != 0;
  }

  void post(const Item &Posted) {
    const uint64_t Count = Written.load(std::memory_order_relaxed);
    if (Count % BlockSize == 0 && Count)
      nextBlock();
    const size_t At = Count % BlockSize;
    Writing->Items[At] = Posted;
    const Block &Ahead = At + 3 < BlockSize ? *Writing : *Writing->Next;
    fetchForWriting(&Ahead.Items[(At + 3) % BlockSize]);
    Written.store(Count + 1, std::memory_order_release);
  }

  template <typename Action> void drain(Action &Take) {
    Block *From = Reading.load(std::memory_order_relaxed);
    for (const uint64_t End = Written.load(std::memory_order_acquire);
         Read < End;) {
      if (Read % BlockSize == 0 && Read)
        Reading.store(From = From->Next, std::memory_order_release);
      Take(From->Items[Read++ % BlockSize]);
    }
  }

  Mailbox *Older = nullptr;
  Mailbox *NextListed = nullptr;
  std::atomic<bool> IsListed{false};

private:
  static constexpr size_t BlockSize = 64;
  static constexpr size_t CacheLine = 64;

  struct Block {
    std::array<Item, BlockSize> Items;
    Block *Next = this;
  };

  GPUINSTR_SLOW_PATH void nextBlock() {
    if (Writing->Next == Reading.load(std::memory_order_acquire))
      Writing->Next = new Block{{}, Writing->Next};
    Writing = Writing->Next;
  }

  Block First;
  alignas(CacheLine) Block *Writing = &First;
  std::atomic<uint64_t> Written{0};
  alignas(CacheLine) std::atomic<Block *> Reading{&First};
  uint64_t Read = 0;
};

/// Never freed, like the threads' slots that own the boxes.
template <typename Item> class Mailboxes {
public:
  using Box = Mailbox<Item>;

  /// Own is the calling thread's box, and starts as null.
  void post(Box *&Own, const Item &Posted) {
    if (!Own)
      Own = add();
    Own->post(Posted);
  }

  /// Then post will not allocate.
  static bool hasRoom(const Box *Own) { return Own && Own->hasRoom(); }

  /// Each thread's items come in their order. One caller at a time.
  template <typename Action> void drain(Action Take) {
    for (Box *Next = Newest.load(std::memory_order_acquire); Next;
         Next = Next->Older)
      Next->drain(Take);
  }

  /// This pair costs a poster an atomic exchange, and spares the collector the
  /// boxes of idle threads.
  void postAndList(Box *&Own, const Item &Posted) {
    post(Own, Posted);
    Box *Full = Own;
    if (Full->IsListed.exchange(true))
      return;
    Full->NextListed = Listed.load();
    while (!Listed.compare_exchange_weak(Full->NextListed, Full)) {
    }
  }
  template <typename Action> void drainListed(Action Take) {
    for (Box *Next = Listed ? Listed.exchange(nullptr) : nullptr; Next;) {
      Box *Full = std::exchange(Next, Next->NextListed);
      Full->IsListed.exchange(false);
      Full->drain(Take);
    }
  }

private:
  GPUINSTR_SLOW_PATH Box *add() {
    auto *New = new Box;
    New->Older = Newest.load();
    while (!Newest.compare_exchange_weak(New->Older, New)) {
    }
    return New;
  }

  std::atomic<Box *> Newest{nullptr};
  std::atomic<Box *> Listed{nullptr};
};

} // namespace gpuinstr

#endif
