// One thread's totals of the data that MPI's collectives pass between ranks.
// A transfer is recorded at the end whose own arguments give its size.
#ifndef GPUINSTR_RUNTIME_MESSAGES_COLLECTIVELOG_H
#define GPUINSTR_RUNTIME_MESSAGES_COLLECTIVELOG_H

#include "messages/Requests.h"

namespace gpuinstr::messages {

/// Flags are a probe's.
inline gpuinstr_collective collectiveIn(unsigned Flags) {
  return static_cast<gpuinstr_collective>(Flags / GPUINSTR_COLLECTIVE_UNIT);
}

inline bool hasRoot(gpuinstr_collective Kind) {
  return (Kind >= GPUINSTR_COLLECTIVE_BCAST &&
          Kind <= GPUINSTR_COLLECTIVE_SCATTERV) ||
         Kind == GPUINSTR_COLLECTIVE_REDUCE;
}

/// What a collective receives from one rank of its communicator.
struct Share {
  int Peer;
  uint64_t Bytes;
};

/// The shares of persistent collectives, which any thread may start. An entry
/// stays until MPI reuses its request's handle for another such collective.
class PersistentShares {
public:
  void keep(uint64_t Request, const std::vector<Share> &Shares) {
    const std::lock_guard Guard(Lock);
    ByRequest[Request] = Shares;
  }
  void fetch(uint64_t Request, std::vector<Share> &Into) {
    const std::lock_guard Guard(Lock);
    Into = ByRequest[Request];
  }

private:
  std::mutex Lock;
  std::unordered_map<uint64_t, std::vector<Share>> ByRequest;
};

class CollectiveLog {
public:
  CollectiveLog(Process &Owner, RecordWriter &Writer)
      : Owner(Owner), Writer(Writer) {}

  /// Fills Shares, and returns their sum.
  GPUINSTR_SIDE_PATH uint64_t readShares(const gpuinstr_message &Call,
                                         const Communicator &In);
  /// Takes the bytes from Shares.
  void addShares(const Posting &Joined);
  /// For a collective that passes the same amount to or from each of its peers.
  void addEven(const Posting &Joined);

  std::vector<Share> Shares;

private:
  const std::vector<int> &neighborsIn(const Communicator &In, uint64_t Handle);
  /// Null if there is no room.
  format::CollectiveRecord *totalsFor(format::CollectiveRecord Empty);
  void addFlow(const Communicator &In, format::CollectiveFlow Flow, int Peer,
               uint64_t Bytes);

  Process &Owner;
  RecordWriter &Writer;
  HashCache<format::CollectiveRecord *> RecentTotals;
  std::unordered_map<uint64_t, format::CollectiveRecord *> Totals;
  std::unordered_map<uint32_t, std::vector<int>> NeighborsByCommunicator;
};

} // namespace gpuinstr::messages

#endif
