#include "trace/Matcher.h"

#include "support/Invariant.h"

namespace gpuinstr {

using format::MessageRole;

void Matcher::beginProcess(size_t Index) {
  invariant(Index == WholeLogs.size(), "processes are matched in order");
  const Process &Owner = Run.Processes[Index];
  OwnRank = static_cast<uint32_t>(Owner.Rank.value_or(0));
  RunKey = std::hash<std::string>()(Owner.RunId);
  OwnRoutes.clear();
}

void Matcher::add(const MessageEnd &Call, const record::MessageEvent &Passed) {
  const auto Key = [&] {
    return RunKey ^ Run.Recordings[Call.ProcessIndex]
                        .Communicators.get(Passed.Communicator)
                        .Key;
  };
  const bool Sends = Passed.Role == MessageRole::Send;
  if (!Sends && Passed.Role != MessageRole::Receive)
    return addToCollective(Communicators[Key()], Call, Passed);
  std::vector<Half> *&Ends =
      OwnRoutes[{uint64_t{Passed.Communicator} << 32 | Passed.Peer, Sends}];
  if (!Ends) {
    OpenRoute &Route = OpenRoutes[{
        std::max(OwnRank, Passed.Peer),
        {Key(), Sends ? OwnRank : Passed.Peer, Sends ? Passed.Peer : OwnRank}}];
    Ends = Sends ? &Route.Sends : &Route.Receives;
  }
  Ends->push_back(
      {Call, minus(Call.StartNs, Passed.PostedNs), Passed.Bytes, Passed.Tag});
}

void Matcher::addToCollective(Communicator &Group, const MessageEnd &Call,
                              const record::MessageEvent &Passed) {
  ++Group.CallsByProcess[Call.ProcessIndex];
  Collective &Own = Group.ByNumber[Passed.Tag];
  if (Passed.Role != MessageRole::Takes) {
    const Member Arrived{Call.ProcessIndex, Call.StartNs};
    Own.Giver = Own.Giver.value_or(Arrived);
    Own.AwaitTaker.push_back(Arrived);
  }
  if (Passed.Role != MessageRole::Gives) {
    const Member Left{Call.ProcessIndex, Call.EndNs};
    Own.Taker = Own.Taker.value_or(Left);
    Own.AwaitGiver.push_back(Left);
  }
  if (!Own.Giver || !Own.Taker)
    return;
  const auto Bound = [&](const Member &Arrived, const Member &Left) {
    Group.Bounds.add(Arrived.Process, Left.Process,
                     static_cast<int64_t>(Arrived.Ns - Left.Ns));
  };
  for (const Member &Left : std::exchange(Own.AwaitGiver, {}))
    Bound(*Own.Giver, Left);
  for (const Member &Arrived : std::exchange(Own.AwaitTaker, {}))
    Bound(Arrived, *Own.Taker);
}

void Matcher::endProcess(bool IsWhole) {
  const Process &Owner = Run.Processes[WholeLogs.size()];
  WholeLogs.push_back(IsWhole);
  const bool IsLastOfRank = WholeLogs.size() == Run.Processes.size() ||
                            Run.Processes[WholeLogs.size()].Rank != Owner.Rank;
  // Only a damaged rank is too large, and its number would wrap around.
  if (Owner.Rank && IsLastOfRank && Run.Ranks.back() <= UINT32_MAX)
    matchRoutesUpTo(OwnRank);
}

void Matcher::matchRoutesUpTo(uint32_t Rank) {
  // MPI delivers the messages of one route and tag in order, to receives in the
  // order in which they were posted.
  const auto ComesFirst = [](const Half &A, const Half &B) {
    return std::tie(A.Tag, A.PostedNs, A.End.Sequence) <
           std::tie(B.Tag, B.PostedNs, B.End.Sequence);
  };
  std::vector<Message> Matched;
  while (!OpenRoutes.empty() && OpenRoutes.begin()->first.first <= Rank) {
    auto Route = OpenRoutes.extract(OpenRoutes.begin());
    for (std::vector<Half> *Ends :
         {&Route.mapped().Sends, &Route.mapped().Receives})
      if (!llvm::is_sorted(*Ends, ComesFirst))
        llvm::stable_sort(*Ends, ComesFirst);
    llvm::ArrayRef<Half> Sends = Route.mapped().Sends;
    llvm::ArrayRef<Half> Receives = Route.mapped().Receives;
    Matched.clear();
    Matched.reserve(std::min(Sends.size(), Receives.size()));
    while (!Sends.empty() && !Receives.empty()) {
      const uint32_t Tag = std::min(Sends.front().Tag, Receives.front().Tag);
      const auto Take = [Tag](llvm::ArrayRef<Half> &Ends) {
        const auto Taken =
            Ends.take_while([Tag](const Half &End) { return End.Tag == Tag; });
        Ends = Ends.drop_front(Taken.size());
        return Taken;
      };
      matchTag(Take(Sends), Take(Receives), Matched);
    }
    Result.Unmatched += Sends.size() + Receives.size();
    Result.Messages.add(Route.key().second, Matched);
  }
}

void Matcher::matchTag(llvm::ArrayRef<Half> Sends,
                       llvm::ArrayRef<Half> Receives,
                       std::vector<Message> &Into) {
  const auto Fewer = Sends.size() < Receives.size() ? Sends : Receives;
  // If the counts differ although the shorter log is whole, code without probes
  // has used the route too, and pairing in order would be wrong.
  const bool IsSound =
      Sends.size() == Receives.size() ||
      (!Fewer.empty() && !WholeLogs[Fewer.front().End.ProcessIndex]);
  const size_t Pairs = IsSound ? Fewer.size() : 0;
  Result.Unmatched += Sends.size() + Receives.size() - 2 * Pairs;
  for (size_t I = 0; I < Pairs; ++I)
    if (Sends[I].End.Operation && Receives[I].End.Operation) {
      Into.push_back(
          {Sends[I].End, Receives[I].End, Sends[I].Bytes, Sends[I].Tag});
      Result.FromMessages.add(Sends[I].End, Receives[I].End);
    }
}

MatchedMessages Matcher::finish() {
  matchRoutesUpTo(UINT32_MAX);
  Result.Messages.finish(Run.Processes.size());
  for (const auto &[Key, Group] : Communicators) {
    // Ranks number their collectives alike only if each has recorded all of
    // them.
    std::set<uint64_t> Counts;
    for (const auto &[Process, Calls] : Group.CallsByProcess)
      if (WholeLogs[Process])
        Counts.insert(Calls);
    if (Counts.size() <= 1)
      Result.FromCollectives.add(Group.Bounds);
  }
  Communicators.clear();
  return std::move(Result);
}

} // namespace gpuinstr
