// Gives each communicator a key on which its members agree, and turns its ranks
// into the job's. Nothing is ever sent: other ranks may have no probes.
#ifndef GPUINSTR_RUNTIME_MESSAGES_COMMUNICATORS_H
#define GPUINSTR_RUNTIME_MESSAGES_COMMUNICATORS_H

#include "core/Process.h"

namespace gpuinstr::messages {

/// It outlasts its handle, for the receives that are still pending.
struct Communicator {
  /// 0 if nothing is known of it.
  uint32_t Id = 0;
  uint64_t Key = 0;
  bool IsWorld = false;
  /// No probe saw it made, so others with its members may have its key.
  bool IsForeign = false;
  bool IsInter = false;
  /// Differs between the two groups of an intercommunicator; otherwise it is 0.
  uint32_t Side = 0;
  int OwnRank = -1;
  /// The group that its peers are in, until it is freed.
  std::atomic<uint64_t> Peers{0};
  int PeerCount = 0;
  /// MPI lets one thread at a time start a collective on it.
  std::atomic<uint64_t> Collectives{0};
  std::atomic<uint64_t> Children{0};

  /// Below 0 if it is unknown.
  int worldRank(const gpuinstr_mpi &Mpi, int Rank) const;
};

class Communicators {
public:
  explicit Communicators(Process &Owner) : Owner(Owner) {}

  /// Takes rank and size from MPI itself, once it can say.
  void joinJob(const gpuinstr_mpi &Mpi) {
    if (!World.load(std::memory_order_relaxed))
      askForWorld(Mpi);
  }
  /// Changes whenever a handle changes its meaning.
  uint64_t epoch() const { return Epoch.load(std::memory_order_relaxed); }

  /// Each is for a call that has succeeded.
  Communicator &find(const gpuinstr_message &Call, uint64_t Handle);
  GPUINSTR_SIDE_PATH void add(const gpuinstr_message &Call);
  /// Before the call: after it, another thread may get the handle.
  GPUINSTR_SIDE_PATH void forget(const gpuinstr_message &Call);

private:
  GPUINSTR_SLOW_PATH void askForWorld(const gpuinstr_mpi &Mpi);
  /// Birth is 0 for one that no probe saw made. Like is one with its members.
  Communicator &describe(const gpuinstr_message &Call, uint64_t Handle,
                         uint64_t Like, uint64_t Birth);
  /// Returns a hash of its members; 0 if it has none.
  uint64_t describeMpi(const gpuinstr_mpi &Mpi, uint64_t Like,
                       Communicator &Into) const;

  Process &Owner;
  std::atomic<uint64_t> World{0};
  std::atomic<uint64_t> Epoch{newEpoch()};
  Communicator Unknown;
  std::mutex Lock;
  std::vector<std::unique_ptr<Communicator>> All;
  std::unordered_map<uint64_t, Communicator *> ByHandle;
  std::unordered_map<uint64_t, uint32_t> MadeWithMembers;
};

} // namespace gpuinstr::messages

#endif
