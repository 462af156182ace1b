// Shows the progress of a slow step in one line, and erases the line
// afterwards.
#ifndef GPUINSTR_ANALYZER_RECORDING_PROGRESS_H
#define GPUINSTR_ANALYZER_RECORDING_PROGRESS_H

#include <cstdint>

namespace gpuinstr {

class Progress {
public:
  /// Enables progress lines from two seconds after this call, if standard error
  /// is a terminal.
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
