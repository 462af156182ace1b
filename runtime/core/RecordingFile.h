// This process's recording: a header, and chunks handed out to their writers.
#ifndef GPUINSTR_RUNTIME_CORE_RECORDINGFILE_H
#define GPUINSTR_RUNTIME_CORE_RECORDINGFILE_H

#include "core/Os.h"
#include "gpuinstr/Recording.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace gpuinstr {

/// Orders a store after those before it, for a reader of the mapping.
template <typename Word> void publish(Word &Field, Word Value) {
  __atomic_store_n(&Field, Value, __ATOMIC_RELEASE);
}

class RecordingFile {
public:
  /// Null, after a warning, when the file cannot be made.
  static std::unique_ptr<RecordingFile> create(const std::string &Folder,
                                               const format::FileHeader &Header,
                                               uint64_t EventLimitBytes);

  format::FileHeader &header() { return *Header; }

  /// Size includes the chunk's header. Null when the disk is full, or when an
  /// event chunk would pass the limit.
  format::ChunkHeader *newChunk(format::ChunkKind Kind, size_t Size,
                                uint32_t Thread);

  void countLoss(format::Loss What, uint64_t Count = 1) {
    __atomic_fetch_add(&Header->Losses[static_cast<size_t>(What)], Count,
                       __ATOMIC_RELAXED);
  }

  bool eventsStopped() const {
    return EventsStopped.load(std::memory_order_relaxed);
  }

private:
  RecordingFile() = default;
  void stopEvents();

  os::FileHandle File;
  format::FileHeader *Header = nullptr;
  std::atomic<bool> EventsStopped{false};

  std::mutex Lock;
  uint64_t End = 0;
  uint64_t EventBytesLeft = 0;
  bool Broken = false;
};

} // namespace gpuinstr

#endif
