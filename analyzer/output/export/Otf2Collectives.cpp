#include "output/export/Otf2Collectives.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

/// What a call's own bytes are. A broadcast's depend on whether it is the root.
enum class Side : uint8_t { Sent, Received, Both, SentByRoot };

struct CollectiveKind {
  gpuinstr_collective Recorded;
  OTF2_CollectiveOp Operation;
  Side Bytes;
};

// clang-format off
#define KIND(Name, Bytes) {GPUINSTR_COLLECTIVE_##Name, OTF2_COLLECTIVE_OP_##Name, Side::Bytes}
constexpr CollectiveKind Kinds[] = {
    KIND(BARRIER, Both),      KIND(BCAST, SentByRoot),
    KIND(GATHER, Sent),       KIND(GATHERV, Sent),
    KIND(SCATTER, Received),  KIND(SCATTERV, Received),
    KIND(ALLGATHER, Sent),    KIND(ALLGATHERV, Sent),
    KIND(ALLTOALL, Both),     KIND(ALLTOALLV, Received), KIND(ALLTOALLW, Received),
    KIND(ALLREDUCE, Both),    KIND(REDUCE, Sent),
    KIND(SCAN, Both),         KIND(EXSCAN, Both),
    KIND(REDUCE_SCATTER, Received), KIND(REDUCE_SCATTER_BLOCK, Received)};
#undef KIND
// clang-format on

} // namespace

bool Otf2Collectives::takesPart(const Process &Owner) {
  return Owner.Rank && Owner.Mode == format::Mode::Trace &&
         llvm::any_of(llvm::make_second_range(Owner.Recorded->Communicators),
                      [](const record::Communicator &In) {
                        return In.MpiRank.has_value();
                      });
}

void Otf2Collectives::Ending::write(OTF2_EvtWriter *Events,
                                    uint64_t AtNs) const {
  OTF2_EvtWriter_MpiCollectiveEnd(Events, nullptr, AtNs, Operation,
                                  Communicator, Root, SentBytes, ReceivedBytes);
}

// MPI_Startall can start several collectives, and OTF2's cannot overlap. All
// but the last therefore end at once.
void Otf2Collectives::begin(const Slice &Call, OTF2_EvtWriter *Events) {
  std::optional<Ending> Open;
  for (const record::CollectiveEvent &Joined : Call.Collectives) {
    const std::optional<Ending> Next = describe(Call.On->ProcessIndex, Joined);
    if (!Next)
      continue;
    if (Open)
      Open->write(Events, Call.StartNs);
    OTF2_EvtWriter_MpiCollectiveBegin(Events, nullptr, Call.StartNs);
    Open = Next;
  }
  if (Open)
    Unfinished.emplace(Call.Number, *Open);
}

void Otf2Collectives::end(const Slice &Call, OTF2_EvtWriter *Events) {
  if (Call.isWork())
    return;
  if (const auto Open = Unfinished.extract(Call.Number))
    Open.mapped().write(Events, Call.EndNs);
}

std::optional<Otf2Collectives::Ending>
Otf2Collectives::describe(size_t Process,
                          const record::CollectiveEvent &Joined) {
  const auto &Owner = Run.Processes[Process];
  const record::Communicator &In =
      Owner.Recorded->Communicators.get(Joined.Communicator);
  const Membership *Members = Groups.find(Owner, In);
  const auto *Kind = llvm::find_if(Kinds, [&](const CollectiveKind &Next) {
    return Next.Recorded == Joined.Kind;
  });
  if (!Members || Kind == std::end(Kinds) || !takesPart(Owner))
    return std::nullopt;
  const Numbered &Communicator = numbered(*Members, In.IsWorld);
  uint32_t Root = OTF2_UNDEFINED_UINT32;
  const GroupMembers &Peers = Members->peersOf(In);
  if (const auto Peer = Joined.Root ? Peers.find(*Joined.Root) : Peers.end();
      Peer != Peers.end())
    if (const auto Rank = Communicator.RanksByProcess.find(Peer->second);
        Rank != Communicator.RanksByProcess.end())
      Root = Rank->second;
  const bool IsRoot = !In.Side && Joined.Root == In.MpiRank;
  const Side Bytes = Kind->Bytes != Side::SentByRoot ? Kind->Bytes
                     : IsRoot                        ? Side::Sent
                                                     : Side::Received;
  return Ending{Kind->Operation, Communicator.Id, Root,
                Bytes == Side::Received ? 0 : Joined.Bytes,
                Bytes == Side::Sent ? 0 : Joined.Bytes};
}

const Otf2Collectives::Numbered &
Otf2Collectives::numbered(const Membership &Members, bool IsWorld) {
  const auto [Entry, IsNew] = Known.try_emplace(&Members);
  if (!IsNew)
    return Entry->second;
  std::vector<size_t> Processes;
  for (const auto &[Side, Group] : Members.GroupsBySide)
    for (const auto &[Rank, Process] : Group)
      if (takesPart(Run.Processes[Process]) &&
          Entry->second.RanksByProcess.try_emplace(Process, Processes.size())
              .second)
        Processes.push_back(Process);
  // Communicator 0 has other members if the folder holds several jobs, or if a
  // rank has never used MPI_COMM_WORLD.
  if (IsWorld && llvm::is_sorted(Processes) &&
      Processes.size() ==
          static_cast<size_t>(llvm::count_if(Run.Processes, takesPart)))
    return Entry->second;
  Defined.push_back(std::move(Processes));
  Entry->second.Id = Defined.size();
  return Entry->second;
}

} // namespace gpuinstr
