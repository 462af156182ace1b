#include "profile/Collectives.h"

#include "profile/Memberships.h"

namespace gpuinstr {
namespace {

using Flow = format::CollectiveFlow;

bool hasOnePeer(Flow Way) {
  return Way == Flow::ToPeer || Way == Flow::FromPeer;
}

/// A collective among all ranks fills the whole matrix, whose size is the
/// square of the job's.
bool hasTooManyPairs(const Profile &Run) {
  constexpr uint64_t MostPairs = 1 << 16;
  uint64_t Pairs = 0;
  for (const Recording &Source : Run.Recordings) {
    uint32_t Widest = 0;
    for (const record::CollectiveTraffic &Part : Source.Collectives)
      if (!hasOnePeer(Part.Flow))
        Widest = std::max(
            Widest, Source.Communicators.get(Part.Communicator).PeerCount);
    Pairs += Widest;
  }
  return Pairs > MostPairs;
}

class MatrixBuilder {
public:
  explicit MatrixBuilder(const Profile &Run)
      : Run(Run), Groups(Run), IsTooLarge(hasTooManyPairs(Run)) {}

  void add(const Process &Owner, const record::CollectiveTraffic &Part) {
    if (const char *Reason = attribute(Owner, Part))
      Result.CallsLeftOut[Reason] += Part.Calls;
  }

  CollectiveMatrix Result;

private:
  /// Returns the reason if some of the bytes are left out.
  const char *attribute(const Process &Owner,
                        const record::CollectiveTraffic &Part) {
    if (Part.Flow == Flow::Unknown)
      return "the code was built with an earlier gpuinstr-cc";
    const record::Communicator &In =
        Owner.Recorded->Communicators.get(Part.Communicator);
    const Membership *Members = Groups.find(Owner, In);
    if (!Members || !Owner.Rank || !In.MpiRank)
      return "the communicator was not recorded";
    if (IsTooLarge && !hasOnePeer(Part.Flow))
      return "collectives among all members make too many pairs of ranks";
    const uint64_t First = hasOnePeer(Part.Flow) ? Part.Peer
                           : Part.Flow == Flow::ToHigherRanks
                               ? uint64_t{*In.MpiRank} + 1
                               : 0;
    const uint64_t End = hasOnePeer(Part.Flow) ? First + 1 : In.PeerCount;
    const GroupMembers &Peers = Members->peersOf(In);
    const char *Reason = nullptr;
    for (uint64_t Peer = First; Peer < End; ++Peer) {
      if (In.IsWorld)
        addPair(*Owner.Rank, static_cast<int64_t>(Peer), Part);
      else if (const auto Known = Peers.find(Peer); Known != Peers.end())
        addPair(*Owner.Rank, Run.Processes[Known->second].Rank.value_or(0),
                Part);
      else
        Reason = "some members did not record the communicator";
    }
    return Reason;
  }

  void addPair(int64_t Own, int64_t Peer,
               const record::CollectiveTraffic &Part) {
    const bool Receives =
        Part.Flow == Flow::FromPeer || Part.Flow == Flow::FromEach;
    if (Own != Peer)
      Result.Passed[{Receives ? Peer : Own, Receives ? Own : Peer}].add(
          {Part.Calls, Part.Bytes});
  }

  const Profile &Run;
  const Memberships Groups;
  const bool IsTooLarge;
};

} // namespace

CollectiveMatrix trafficInCollectives(const Profile &Run) {
  MatrixBuilder Builder(Run);
  for (const Process &Owner : Run.Processes)
    for (const record::CollectiveTraffic &Part : Owner.Recorded->Collectives)
      Builder.add(Owner, Part);
  return std::move(Builder.Result);
}

} // namespace gpuinstr
