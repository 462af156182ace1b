// Finds the members of each MPI communicator. Every process records only its
// own rank in one, because asking MPI for all the others would be slow.
#ifndef GPUINSTR_ANALYZER_PROFILE_MEMBERSHIPS_H
#define GPUINSTR_ANALYZER_PROFILE_MEMBERSHIPS_H

#include "profile/Profile.h"

namespace gpuinstr {

/// The recorded members of one group, by their rank in it. Each value is an
/// index into Profile::Processes.
using GroupMembers = std::map<uint32_t, size_t>;

struct Membership {
  /// An intercommunicator has two groups, and any other communicator has one.
  std::map<uint32_t, GroupMembers> GroupsBySide;

  /// The group in which a member finds its peers.
  const GroupMembers &peersOf(const record::Communicator &Own) const;
};

class Memberships {
public:
  explicit Memberships(const Profile &Run);

  /// Null if the process has not recorded its rank in the communicator.
  const Membership *find(const Process &Owner,
                         const record::Communicator &Own) const;

private:
  /// A folder may hold several jobs, whose keys can be the same.
  std::map<std::pair<std::string_view, uint64_t>, Membership> ByRunAndKey;
};

} // namespace gpuinstr

#endif
