// What the core asks of the code for one vendor API.
#ifndef GPUINSTR_RUNTIME_CORE_BACKEND_H
#define GPUINSTR_RUNTIME_CORE_BACKEND_H

#include "core/ThreadLog.h"

namespace gpuinstr {

class Backend {
public:
  virtual ~Backend() = default;

  /// Before the call: gives it a name, stream and device where it has them.
  virtual void begin(ThreadLog &Thread, Call &Open) = 0;
  /// Once it is counted, if it is to get a device time.
  virtual void measure(Call &Open) = 0;
  /// After the call, before its outcome is added to the totals.
  virtual void end(ThreadLog &Thread, Call &Open) = 0;

  /// Records work that has finished, without waiting. True if none is left.
  virtual bool collect() = 0;
  /// The process is exiting and will wait no longer.
  virtual void giveUpWaiting() = 0;
};

} // namespace gpuinstr

#endif
