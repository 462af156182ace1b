// The length of the union of intervals that arrive roughly in order.
#ifndef GPUINSTR_RUNTIME_CORE_BUSYTIME_H
#define GPUINSTR_RUNTIME_CORE_BUSYTIME_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuinstr {

class BusyTime {
public:
  struct Interval {
    uint64_t Start;
    uint64_t End;
  };

  /// Remembers at least Window of the latest disjoint intervals.
  explicit BusyTime(size_t Window = size_t{1} << 17) : Window(Window) {}

  /// Leaves Batch empty.
  void add(std::vector<Interval> &Batch);

  uint64_t totalNs() const { return Total; }
  /// The part of the total that fell among forgotten intervals.
  uint64_t uncheckedNs() const { return Unchecked; }

private:
  size_t Window;
  /// Sorted and disjoint.
  std::vector<Interval> Recent;
  uint64_t ForgottenUntil = 0;
  uint64_t Total = 0;
  uint64_t Unchecked = 0;
};

} // namespace gpuinstr

#endif
