// Tells device memory from the host's by address, without a lock.
#ifndef GPUINSTR_RUNTIME_CORE_REGIONS_H
#define GPUINSTR_RUNTIME_CORE_REGIONS_H

#include "core/Allocations.h"

namespace gpuinstr {

/// One thread's memory of the regions that it has asked about.
class RegionCache {
public:
  const Region &around(Allocations &Memory, uint64_t Address) {
    if (const uint64_t Now = Memory.regionsVersion(); Now != Version) {
      Version = Now;
      Recent = {};
    }
    for (const Region &Known : Recent)
      if (Address - Known.Begin < Known.End - Known.Begin)
        return Known;
    return Recent[Replaced++ % Recent.size()] = Memory.regionAround(Address);
  }

private:
  uint64_t Version = 0;
  size_t Replaced = 0;
  std::array<Region, 16> Recent{};
};

} // namespace gpuinstr

#endif
