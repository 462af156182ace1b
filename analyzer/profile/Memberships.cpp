#include "profile/Memberships.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

const GroupMembers &Membership::peersOf(const record::Communicator &Own) const {
  static const GroupMembers Nobody;
  for (const auto &[Side, Members] : GroupsBySide)
    if (!Own.Side || Side != Own.Side)
      return Members;
  return Nobody;
}

Memberships::Memberships(const Profile &Run) {
  for (const auto &[Index, Owner] : llvm::enumerate(Run.Processes))
    for (const auto &[Id, Own] : Owner.Recorded->Communicators)
      if (Owner.Rank && Own.MpiRank)
        ByRunAndKey[{Owner.RunId, Own.Key}].GroupsBySide[Own.Side].try_emplace(
            *Own.MpiRank, Index);
}

const Membership *Memberships::find(const Process &Owner,
                                    const record::Communicator &Own) const {
  const auto Known = ByRunAndKey.find({Owner.RunId, Own.Key});
  return Own.MpiRank && Known != ByRunAndKey.end() ? &Known->second : nullptr;
}

} // namespace gpuinstr
