#include "analysis/advice/Adviser.h"

namespace gpuinstr {

void findStagedPeerCopies(Adviser &Advice) {
  // A direct copy crosses one link instead of two, so it takes at most half as
  // long.
  for (const auto &[Of, Sum] : Advice.lines())
    if (Sum.StagedBytes && Advice.isWorthReporting(Sum.StagedNs / 2))
      Advice.add({Of, evidence::StagedPeerCopy{*Sum.StagedBytes}, Sum.StagedNs,
                  Sum.StagedNs / 2});
}

} // namespace gpuinstr
