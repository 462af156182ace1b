#include "messages/Communicators.h"

namespace gpuinstr::messages {
namespace {

constexpr size_t MostCommunicators = 1 << 14;
constexpr uint64_t WithoutParent = 1;

/// Of some only, since MPI takes time in proportion to the world for each.
uint64_t hashOfMembers(const gpuinstr_mpi &Mpi, uint64_t Group, int Size) {
  constexpr int64_t MostAsked = 64;
  const int64_t Asked = std::min<int64_t>(Size, MostAsked);
  uint64_t Hash = mixHash(0, Size);
  for (int64_t I = 0; I < Asked; ++I)
    Hash = mixHash(Hash,
                   Mpi.world_rank(Group, static_cast<int>(I * Size / Asked)));
  return Hash;
}

format::CommunicatorRecord recordOf(const gpuinstr_message &Call,
                                    const Communicator &Made, uint64_t Key) {
  if (!Call.mpi)
    return {0, Call.peer, Key, 0, 0, 0, 0};
  return {0,
          -1,
          Key,
          static_cast<uint32_t>(Made.OwnRank),
          static_cast<uint32_t>(Made.PeerCount),
          Made.Side,
          Made.IsWorld};
}

} // namespace

int Communicator::worldRank(const gpuinstr_mpi &Mpi, int Rank) const {
  const uint64_t Group = Peers;
  return Group && Rank < PeerCount ? Mpi.world_rank(Group, Rank) : -1;
}

void Communicators::askForWorld(const gpuinstr_mpi &Mpi) {
  int Rank = 0;
  int Size = 0;
  if (const uint64_t Handle = Mpi.world(&Rank, &Size);
      Handle && !World.exchange(Handle))
    Owner.setRank(Rank, Size);
}

Communicator &Communicators::find(const gpuinstr_message &Call,
                                  uint64_t Handle) {
  {
    const std::lock_guard Guard(Lock);
    if (const auto Known = ByHandle.find(Handle); Known != ByHandle.end())
      return *Known->second;
  }
  return Call.mpi ? describe(Call, Handle, Handle, 0) : Unknown;
}

void Communicators::add(const gpuinstr_message &Call) {
  // The handle's earlier use may have ended where no probe saw it.
  forget(Call);
  uint64_t Birth = WithoutParent;
  if (Call.parent) {
    Communicator &Parent = find(Call, Call.parent);
    Birth = mixHash(0, Parent.Key, ++Parent.Children);
  }
  // Nothing may be asked of a copy that is still being made.
  describe(Call, Call.communicator,
           Call.flags & GPUINSTR_MAKES_REQUEST ? Call.parent
                                               : Call.communicator,
           Birth);
}

void Communicators::forget(const gpuinstr_message &Call) {
  std::unique_lock Guard(Lock);
  const auto Old = ByHandle.extract(Call.communicator);
  Epoch = newEpoch();
  Guard.unlock();
  if (const uint64_t Group = Old ? Old.mapped()->Peers.exchange(0) : 0;
      Group && Call.mpi)
    Call.mpi->free_group(Group);
}

uint64_t Communicators::describeMpi(const gpuinstr_mpi &Mpi, uint64_t Like,
                                    Communicator &Into) const {
  const uint64_t Own =
      World ? Mpi.group(Like, 0, &Into.OwnRank, &Into.PeerCount) : 0;
  if (!Own)
    return 0;
  uint64_t Members = Into.IsWorld ? 1 : hashOfMembers(Mpi, Own, Into.PeerCount);
  int NotAMember = 0;
  const uint64_t Remote = Mpi.group(Like, 1, &NotAMember, &Into.PeerCount);
  Into.IsInter = Remote != 0;
  Into.Side = Remote ? static_cast<uint32_t>(Members >> 32) | 1 : 0;
  // A sum, which is the same from both sides.
  if (Remote)
    Members += hashOfMembers(Mpi, Remote, Into.PeerCount);
  Into.Peers = Remote || Into.IsWorld ? Remote : Own;
  if (Into.Peers != Own)
    Mpi.free_group(Own);
  return Members;
}

// MPI is called without the lock: it may have a lock of its own.
Communicator &Communicators::describe(const gpuinstr_message &Call,
                                      uint64_t Handle, uint64_t Like,
                                      uint64_t Birth) {
  constexpr size_t NcclIdSize = 128;
  auto Made = std::make_unique<Communicator>();
  Made->IsWorld = Handle == World;
  Made->IsForeign = !Birth && !Made->IsWorld;
  uint64_t Key =
      Call.mpi ? describeMpi(*Call.mpi, Like, *Made)
               : hashBytes(reinterpret_cast<const void *>(Call.buffers[0]),
                           NcclIdSize);
  if (!Key)
    return Unknown;
  if (!Call.mpi)
    Made->PeerCount = Call.tag;
  std::unique_lock Guard(Lock);
  Communicator *&Known = ByHandle[Handle];
  if (!Known && All.size() < MostCommunicators) {
    // With no parent in common, its members still make it in the same turn.
    if (Call.mpi)
      Made->Key = Key = mixHash(
          0, Key, Birth == WithoutParent ? ++MadeWithMembers[Key] : Birth);
    if (const auto *Record = Owner.names().define(recordOf(Call, *Made, Key)))
      Made->Id = Record->Id;
    return *(Known = All.emplace_back(std::move(Made)).get());
  }
  Communicator &Result = *(Known = Known ? Known : &Unknown);
  Guard.unlock();
  if (&Result == &Unknown)
    Owner.names().note(
        "there were more than " + std::to_string(MostCommunicators) +
        " communicators; messages in the later ones have no peer");
  if (Made->Peers)
    Call.mpi->free_group(Made->Peers);
  return Result;
}

} // namespace gpuinstr::messages
