// Memory that lasts as long as a thread. Thread-locals must stay small: they
// are taken out of the stack of every thread, even one that makes no GPU call.
#ifndef GPUINSTR_RUNTIME_CORE_THREADMEMORY_H
#define GPUINSTR_RUNTIME_CORE_THREADMEMORY_H

namespace gpuinstr {

/// Derive from it, and make the object with new.
class ThreadMemory {
public:
  ThreadMemory(const ThreadMemory &) = delete;
  ThreadMemory &operator=(const ThreadMemory &) = delete;

  /// Deletes the calling thread's.
  static void deleteAll() {
    while (ThreadMemory *Gone = Newest) {
      Newest = Gone->Older;
      delete Gone;
    }
  }

protected:
  /// Has deleteAll called when this thread ends.
  ThreadMemory();
  virtual ~ThreadMemory() = default;

private:
  static inline thread_local ThreadMemory *Newest = nullptr;
  ThreadMemory *Older;
};

} // namespace gpuinstr

#endif
