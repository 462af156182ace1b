// Shows how far slow work has come, in one line that it then erases.
#ifndef GPUINSTR_ANALYZER_RECORDING_PROGRESS_H
#define GPUINSTR_ANALYZER_RECORDING_PROGRESS_H

#include <cstdint>

namespace gpuinstr {

class Progress {
public:
  /// Steps are shown from two seconds after this, if standard error is a
  /// terminal.
  static void startClock();

  Progress(const char *Step, uint64_t Total) : Step(Step), Total(Total) {}
  Progress(const Progress &) = delete;
  ~Progress();

  void advance(uint64_t By = 1);

private:
  const char *Step;
  uint64_t Total;
  uint64_t Done = 0;
};

} // namespace gpuinstr

#endif
