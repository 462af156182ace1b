#include "messages/CollectiveLog.h"

#include "messages/Neighbors.h"

namespace gpuinstr::messages {
namespace {

using format::CollectiveFlow;

CollectiveFlow flowOf(gpuinstr_collective Kind) {
  switch (Kind) {
  case GPUINSTR_COLLECTIVE_BCAST:
  case GPUINSTR_COLLECTIVE_SCATTER:
  case GPUINSTR_COLLECTIVE_SCATTERV:
    return CollectiveFlow::FromPeer;
  case GPUINSTR_COLLECTIVE_GATHER:
  case GPUINSTR_COLLECTIVE_GATHERV:
  case GPUINSTR_COLLECTIVE_REDUCE:
    return CollectiveFlow::ToPeer;
  case GPUINSTR_COLLECTIVE_ALLGATHER:
  case GPUINSTR_COLLECTIVE_ALLGATHERV:
  case GPUINSTR_COLLECTIVE_ALLREDUCE:
    return CollectiveFlow::ToEach;
  case GPUINSTR_COLLECTIVE_ALLTOALL:
  case GPUINSTR_COLLECTIVE_REDUCE_SCATTER:
  case GPUINSTR_COLLECTIVE_REDUCE_SCATTER_BLOCK:
    return CollectiveFlow::FromEach;
  case GPUINSTR_COLLECTIVE_SCAN:
  case GPUINSTR_COLLECTIVE_EXSCAN:
    return CollectiveFlow::ToHigherRanks;
  default:
    return CollectiveFlow::Unknown;
  }
}

/// Reads a count or a handle, which has 4 or 8 bytes.
uint64_t entryAt(const void *List, size_t Offset, unsigned Size) {
  const auto Read = [&](auto Entry) {
    std::memcpy(&Entry, static_cast<const char *>(List) + Offset, sizeof Entry);
    return static_cast<uint64_t>(Entry);
  };
  return Size == sizeof(int32_t) ? Read(int32_t{}) : Read(int64_t{});
}

} // namespace

const std::vector<int> &CollectiveLog::neighborsIn(const Communicator &In,
                                                   uint64_t Handle) {
  const auto [Entry, IsNew] = NeighborsByCommunicator.try_emplace(In.Id);
  // All the communicators past the limit have the id 0.
  if (!IsNew && In.Id)
    return Entry->second;
  if (std::optional<std::vector<int>> Found = sourceNeighbors(Handle))
    Entry->second = std::move(*Found);
  else
    Owner.names().note("MPI's neighborhood collectives have no bytes, because "
                       "MPI is linked statically");
  return Entry->second;
}

uint64_t CollectiveLog::readShares(const gpuinstr_message &Call,
                                   const Communicator &In) {
  const gpuinstr_shares &Given = Call.shares;
  const std::vector<int> *Neighbors =
      collectiveIn(Call.flags) == GPUINSTR_COLLECTIVE_NEIGHBORS
          ? &neighborsIn(In, Call.communicator)
          : nullptr;
  const size_t Entries = Neighbors ? Neighbors->size() : Given.peers;
  // Datatypes and requests are handles of the same size in every known MPI.
  const unsigned TypeSize = Call.mpi->request_size;
  uint64_t Sum = 0;
  uint64_t ElementBytes = 0;
  Shares.clear();
  for (size_t I = 0; I < Entries; ++I) {
    const int Peer = Neighbors ? (*Neighbors)[I] : static_cast<int>(I);
    const uint64_t Count =
        entryAt(Given.counts, I * Given.count_step, Given.count_size);
    if (Peer < 0 || !Count)
      continue;
    if (Given.type_step || !ElementBytes)
      ElementBytes = Call.mpi->bytes(
          1, entryAt(Given.types, I * Given.type_step, TypeSize));
    Shares.push_back({Peer, Count * ElementBytes});
    Sum += Count * ElementBytes;
  }
  return Sum;
}

void CollectiveLog::addEven(const Posting &Joined) {
  if (!Joined.Operation || !Joined.Bytes)
    return;
  const gpuinstr_collective Kind = collectiveIn(Joined.Flags);
  // An all-to-all's bytes are those from all its peers together.
  addFlow(*Joined.In, flowOf(Kind), hasRoot(Kind) ? Joined.Peer : 0,
          Kind == GPUINSTR_COLLECTIVE_ALLTOALL
              ? Joined.Bytes / std::max(Joined.In->PeerCount, 1)
              : Joined.Bytes);
}

void CollectiveLog::addShares(const Posting &Joined) {
  if (!Joined.Operation || !Joined.Bytes)
    return;
  const Communicator &In = *Joined.In;
  if (!In.Id)
    return addFlow(In, CollectiveFlow::FromEach, 0, 0);
  for (const auto [Peer, Bytes] : Shares)
    addFlow(In, CollectiveFlow::FromPeer, Peer, Bytes);
}

format::CollectiveRecord *
CollectiveLog::totalsFor(format::CollectiveRecord Empty) {
  constexpr size_t MostDetailed = 1 << 17;
  const auto Key = [&] {
    return sumHash(Empty.Communicator, Empty.Flow, Empty.Peer);
  };
  if (Totals.size() >= MostDetailed && !Totals.count(Key()))
    Empty.Communicator = Empty.Peer = 0;
  format::CollectiveRecord *&Known = Totals[Key()];
  if (!Known)
    Known = Writer.append(Empty);
  return Known;
}

void CollectiveLog::addFlow(const Communicator &In, CollectiveFlow Flow,
                            int Peer, uint64_t Bytes) {
  const auto Way = static_cast<uint32_t>(Flow);
  const auto Rank = static_cast<uint32_t>(Peer);
  format::CollectiveRecord *Sum = RecentTotals.get(
      sumHash(In.Id, Way, Rank), [this, Id = In.Id, Way, Rank] {
        return totalsFor({Id, Way, Rank, 0, 0, 0});
      });
  if (!Sum)
    return Owner.file().countLoss(format::Loss::Calls);
  ++Sum->Calls;
  Sum->Bytes += Bytes;
}

} // namespace gpuinstr::messages
