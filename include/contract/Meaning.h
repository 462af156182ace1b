// What a call means: whose API it is, which way it copies, whether it blocks.
// The runtime stores this with each operation, so the analyzer never has to
// guess it from a function's name. The numbers are in recordings, and never
// change.
#ifndef GPUINSTR_CONTRACT_MEANING_H
#define GPUINSTR_CONTRACT_MEANING_H

#include "contract/probe.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuinstr {

enum class ApiFamily : uint8_t {
  Unknown = 0,
  Cuda = 1,
  OpenCL = 2,
  Mpi = 3,
  Nccl = 4,
  OpenAcc = 5,
  /// A range from gpuinstr.h or NVTX.
  Annotation = 6,
};

enum class Trait : uint16_t {
  /// The host waits for the device inside the call.
  Blocks = 1 << 0,
  /// An argument decides whether the call blocks, and the argument's value was
  /// not recorded.
  MayBlock = 1 << 1,
  /// The call reads the time between two of the program's events.
  ReadsTimer = 1 << 2,
  /// The call allocates from a stream-ordered memory pool.
  UsesPool = 1 << 3,
  SelectsDevice = 1 << 4,
  /// A rank waits in this call until all the job's ranks have been launched.
  StartsJob = 1 << 5,
  /// A launch written with <<<>>>, which returns no status.
  IsChevronLaunch = 1 << 6,
  /// The call can give the program an event that later calls wait for.
  GivesEvent = 1 << 7,
  /// The events that the call waited for were not recorded, because the program
  /// was built or run with gpuinstr's first release.
  WaitsAreUnknown = 1 << 8,
  LaunchesGraph = 1 << 9,
};

struct Meaning {
  ApiFamily Family = ApiFamily::Unknown;
  /// A gpuinstr_direction. It is NONE if the direction is known only from the
  /// record of the finished copy.
  uint8_t Direction = GPUINSTR_DIRECTION_NONE;
  uint16_t Traits = 0;

  constexpr bool has(Trait Which) const {
    return Traits & static_cast<uint16_t>(Which);
  }
  constexpr void set(Trait Which, bool On = true) {
    const auto Bit = static_cast<uint16_t>(Which);
    Traits = On ? Traits | Bit : Traits & ~Bit;
  }
};

/// The API name in the site of a launch written with <<<>>>.
constexpr std::string_view ChevronLaunchApi = "<<<>>>";

/// The names of copies, by gpuinstr_direction.
constexpr std::array<std::string_view, 11> DirectionNames = {
    "",     "HtoH", "HtoD",  "DtoH",    "DtoD", "",
    "PtoP", "Map",  "Unmap", "Migrate", "SVM"};

/// Returns "" for a direction that is known only once the copy has finished.
constexpr std::string_view directionName(unsigned Direction) {
  return Direction < DirectionNames.size() ? DirectionNames[Direction] : "";
}

} // namespace gpuinstr

#endif
