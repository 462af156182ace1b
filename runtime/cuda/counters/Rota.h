// The turns that one device's collectors take over each kernel's launches.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_ROTA_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_ROTA_H

#include "contract/Settings.h"
#include "cuda/counters/Collector.h"

namespace gpuinstr::cuda {

struct Turn {
  Collector *By;
  /// The range profiler's.
  const metrics::Group *Metrics;
};

/// How far one kernel, at one call path, has come.
struct Progress {
  size_t TurnsTaken = 0;
  /// Launches that could not be counted.
  unsigned Misses = 0;
  bool IsFinished = false;
  PassState Passes;
};

class Rota {
public:
  /// Null, with the reason, if the chip cannot count what is asked for.
  static std::unique_ptr<Rota> plan(const ProfilerApi &Api,
                                    const metrics::Catalog &Chip,
                                    unsigned Ordinal, const Settings &Options,
                                    std::string &Failure);

  /// Null once the kernel has had all its turns.
  const Turn *next(const Progress &Kernel) const {
    constexpr unsigned MostMisses = 4;
    return Kernel.TurnsTaken < Turns.size() * Rounds &&
                   Kernel.Misses < MostMisses
               ? &Turns[Kernel.TurnsTaken % Turns.size()]
               : nullptr;
  }
  size_t launchesPerRound() const { return Launches; }
  void forget(CUcontext Context) const {
    for (const Turn &Next : Turns)
      Next.By->forget(Context);
  }

private:
  std::vector<metrics::Group> Groups;
  std::unique_ptr<Collector> Ranges;
  std::unique_ptr<Collector> Stalls;
  std::unique_ptr<Collector> Accesses;
  std::vector<Turn> Turns;
  size_t Launches = 0;
  size_t Rounds = 0;
};

} // namespace gpuinstr::cuda

#endif
