// This process's recording: a header, and chunks handed out to their writers.
#ifndef GPUINSTR_RUNTIME_CORE_RECORDINGFILE_H
#define GPUINSTR_RUNTIME_CORE_RECORDINGFILE_H

#include "contract/RecordingLayout.h"
#include "core/ChunkRing.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace gpuinstr {

/// Orders a store after those before it, for a reader of the mapping.
template <typename Word> void publish(Word &Field, Word Value) {
  __atomic_store_n(&Field, Value, __ATOMIC_RELEASE);
}

/// These two are for a field of the mapping that several threads write.
template <typename Word> Word current(const Word &Field) {
  return __atomic_load_n(&Field, __ATOMIC_RELAXED);
}
/// If the field is not Expected, that takes its value instead.
template <typename Word> bool replace(Word &Field, Word &Expected, Word Value) {
  return __atomic_compare_exchange_n(&Field, &Expected, Value, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

class RecordingFile {
public:
  /// Null, after a warning, when the file cannot be made.
  static std::unique_ptr<RecordingFile> create(const std::string &Folder,
                                               format::FileHeader Header,
                                               uint64_t EventLimitBytes);

  format::FileHeader &header() { return *Header; }

  format::Mode mode() const { return static_cast<format::Mode>(Header->Mode); }
  void markEnding(format::EndingFlag Flag) {
    __atomic_fetch_or(&Header->EndingFlags, Flag, __ATOMIC_RELAXED);
  }

  void markCoverage(format::CoverageFlag Flag) {
    __atomic_fetch_or(&Header->CoverageFlags, Flag, __ATOMIC_RELAXED);
  }

  /// Size includes the chunk's header. Null when the disk is full, or when an
  /// event chunk would pass the limit.
  GPUINSTR_SLOW_PATH format::ChunkHeader *
  newChunk(format::ChunkKind Kind, size_t Size, uint32_t Thread);

  /// Takes back a thread's full chunk, or null, and gives it a larger one.
  format::ChunkHeader *nextEventChunk(format::ChunkHeader *Full,
                                      uint32_t Thread);
  /// For a background thread: makes the system calls that the next change of
  /// chunk needs, once a thread is filling them quickly.
  void prepareEventChunk();

  /// At exit, for readers on other hosts.
  void flush();

  void countLoss(format::Loss What, uint64_t Count = 1) {
    __atomic_fetch_add(&Header->Losses[static_cast<size_t>(What)], Count,
                       __ATOMIC_RELAXED);
  }

  bool eventsStopped() const {
    // A flight recorder goes on in the chunks that it has.
    return EventsStopped.load(std::memory_order_relaxed) && !Header->KeepLastNs;
  }

  /// Work is logged late, so the gap may begin before the log stopped.
  void noteMissingEvent(uint64_t StartNs) {
    for (uint64_t Old = current(Header->EventsStoppedNs);
         (!Old || StartNs < Old) &&
         !replace(Header->EventsStoppedNs, Old, StartNs);) {
    }
  }

private:
  RecordingFile() = default;
  format::ChunkHeader *newEventChunk(size_t Size, uint32_t Thread);
  format::ChunkHeader *nextInRing(format::ChunkHeader *Full, size_t Size,
                                  uint32_t Thread);

  os::FileHandle Created;
  format::FileHeader *Header = nullptr;
  std::atomic<bool> EventsStopped{false};
  bool FlushHasFailed = false;

  std::mutex Lock;
  os::FileHandle File;
  uint64_t End = 0;
  uint64_t EventBytesLeft = 0;
  bool Broken = false;
  bool HasWarned = false;

  std::mutex RingLock;
  ChunkRing Ring;

  std::atomic<bool> WantsPrepared{false};
  std::atomic<format::ChunkHeader *> Prepared{nullptr};
  std::atomic<format::ChunkHeader *> Retired{nullptr};
};

} // namespace gpuinstr

#endif
