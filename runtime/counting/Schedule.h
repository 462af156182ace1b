// Chooses the launches that a twin takes.
#ifndef GPUINSTR_RUNTIME_COUNTING_SCHEDULE_H
#define GPUINSTR_RUNTIME_COUNTING_SCHEDULE_H

#include <atomic>
#include <cstdint>
#include <unordered_map>

namespace gpuinstr {

class Schedule {
public:
  /// With Samples, that many launches in a row are taken.
  explicit Schedule(uint32_t Samples) : Samples(Samples) {}

  /// The launches of one kernel, at one call path and with one shape.
  struct Series {
    uint64_t Launches = 0;
    uint32_t Taken = 0;
    /// The samples of its work-groups that have been drawn.
    std::atomic<uint32_t> Draws{0};
    std::atomic<bool> HasRunTwin{false};
    std::atomic<bool> IsRefused{false};
  };
  /// Notes a launch, and returns its series if a twin should take it. Kernel is
  /// equal for one kernel, call path and device.
  Series *consider(uint64_t Kernel, uint64_t HashOfShape, uint64_t Threads);
  /// Whether a launch has been passed over because its kernel has many shapes.
  bool hasSkippedShapes() const { return HasSkippedShapes; }

private:
  struct Shapes {
    std::unordered_map<uint64_t, Series> ByHash;
    uint64_t MostThreads = 0;
  };

  const uint32_t Samples;
  std::unordered_map<uint64_t, Shapes> Kernels;
  bool HasSkippedShapes = false;
};

} // namespace gpuinstr

#endif
