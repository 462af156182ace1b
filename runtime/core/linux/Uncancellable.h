#ifndef GPUINSTR_RUNTIME_CORE_LINUX_UNCANCELLABLE_H
#define GPUINSTR_RUNTIME_CORE_LINUX_UNCANCELLABLE_H

#include <pthread.h>

namespace gpuinstr::os {

/// Keeps our system calls from adding cancellation points to the program.
class Uncancellable {
public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Before); }
  ~Uncancellable() { pthread_setcancelstate(Before, nullptr); }
  Uncancellable(const Uncancellable &) = delete;
  Uncancellable &operator=(const Uncancellable &) = delete;

private:
  int Before = PTHREAD_CANCEL_ENABLE;
};

} // namespace gpuinstr::os

#endif
