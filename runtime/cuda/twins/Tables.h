// The memory that twins count into. Counts reach the host's own pages, so they
// are read without a call of the driver, even after the context has gone.
#ifndef GPUINSTR_RUNTIME_CUDA_TWINS_TABLES_H
#define GPUINSTR_RUNTIME_CUDA_TWINS_TABLES_H

#include "cuda/twins/TwinApi.h"

#include <map>
#include <vector>

namespace gpuinstr::cuda {

class Tables {
  struct Arena;

public:
  explicit Tables(const TwinApi &Api) : Api(Api) {}

  struct Room {
    CUdeviceptr Table;
    /// The results, as the device and the host see them.
    CUdeviceptr Results;
    const uint64_t *Words;
    uint32_t Counters;
    Arena *Within;
    /// Earlier launches have left all of the table cleared.
    bool IsClear;

    /// Empty until all the results have arrived.
    std::vector<uint64_t> counts() const;
  };
  /// Empty while earlier launches hold too much, and if there is no memory.
  std::optional<Room> take(CUcontext Context, uint32_t Counters);
  /// Its results must have arrived, which leaves its table cleared.
  static void giveBack(const Room &Own);
  /// For a room that was never used.
  static void cancel(const Room &Own);
  bool lacksMemory() const { return LacksMemory; }

private:
  struct Arena {
    CUdeviceptr Tables = 0;
    CUdeviceptr Results = 0;
    uint64_t *Words = nullptr;
    size_t UsedCounters = 0;
    size_t ClearCounters = 0;
    size_t Rooms = 0;
    bool HasCancelled = false;
  };

  Arena makeArena();

  const TwinApi &Api;
  /// By the context's id. Their memory on the device goes with the context.
  std::map<uint64_t, Arena> Arenas;
  bool LacksMemory = false;
};

} // namespace gpuinstr::cuda

#endif
