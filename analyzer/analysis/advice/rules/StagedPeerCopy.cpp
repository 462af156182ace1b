#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findStagedPeerCopies(Adviser &Given) {
  // A direct copy crosses one link instead of two, so it takes at most half as
  // long.
  for (const auto &[Of, Sum] : Given.lines())
    if (Sum.StagedBytes && Given.matters(Sum.StagedNs / 2))
      Given.add({Of, evidence::StagedPeerCopy{*Sum.StagedBytes}, Sum.StagedNs,
                 Sum.StagedNs / 2});
}

} // namespace gpuinstr
