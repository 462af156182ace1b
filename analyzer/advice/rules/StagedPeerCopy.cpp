#include "advice/Adviser.h"

namespace gpuinstr {

void findStagedPeerCopies(Adviser &Given) {
  for (const auto &[Of, Sum] : Given.lines())
    // A direct copy crosses one link in place of two, or a faster one.
    if (Sum.StagedBytes && Given.matters(Sum.StagedNs / 2))
      Given.say({Of, "this copy between GPUs goes through the host's memory",
                 bytesText(Sum.StagedBytes) +
                     " went to the host and on from there, in " +
                     durationText(Sum.StagedNs) + ".",
                 "Where cudaDeviceCanAccessPeer allows it, call "
                 "cudaDeviceEnablePeerAccess first.",
                 Sum.StagedNs, Sum.StagedNs / 2});
}

} // namespace gpuinstr
