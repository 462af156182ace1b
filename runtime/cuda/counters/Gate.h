// Keeps other threads' work off the devices while one launch is counted. Waits
// are bounded, since that work may be what the launch is waiting for.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_GATE_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_GATE_H

#include <condition_variable>
#include <mutex>

namespace gpuinstr::cuda {

class Gate {
public:
  explicit Gate(std::chrono::milliseconds Patience) : Patience(Patience) {}

  /// Around a call that uses the device. Returns whether it had to wait.
  bool enter(bool MayForce = true) {
    std::unique_lock Guard(Lock);
    const auto IsOpen = [this] { return !IsClosed; };
    const bool Waits = IsClosed && !(WasForced && MayForce);
    if (Waits && !Changed.wait_for(Guard, Patience, IsOpen)) {
      if (MayForce && !IsBarred)
        WasForced = true;
      else
        Changed.wait(Guard, IsOpen);
    }
    ++Inside;
    return Waits;
  }
  void leave() {
    const std::lock_guard Guard(Lock);
    if (--Inside == 0)
      Changed.notify_all();
  }

  /// For a thread that is not inside. False if the others did not leave.
  bool close() {
    std::unique_lock Guard(Lock);
    if (!Changed.wait_for(Guard, Patience, [this] { return !IsClosed; }))
      return false;
    IsClosed = true;
    WasForced = IsBarred = false;
    if (Changed.wait_for(Guard, Patience, [this] { return Inside == 0; }))
      return true;
    IsClosed = false;
    Changed.notify_all();
    return false;
  }
  /// From now on nobody forces it. False if somebody has already.
  bool bar() {
    const std::lock_guard Guard(Lock);
    return IsBarred = !WasForced;
  }
  /// Whether nobody has gone through since it was closed.
  bool hasHeld() {
    const std::lock_guard Guard(Lock);
    return !WasForced;
  }
  /// For a thread that is inside: whether another has its turn all the same.
  bool isForced() {
    const std::lock_guard Guard(Lock);
    return IsClosed && WasForced;
  }
  void open() {
    const std::lock_guard Guard(Lock);
    IsClosed = false;
    Changed.notify_all();
  }

private:
  const std::chrono::milliseconds Patience;
  std::mutex Lock;
  std::condition_variable Changed;
  unsigned Inside = 0;
  bool IsClosed = false;
  bool WasForced = false;
  bool IsBarred = false;
};

} // namespace gpuinstr::cuda

#endif
