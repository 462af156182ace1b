#include "profile/Job.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

std::string ranksText(llvm::ArrayRef<int64_t> Ranks) {
  constexpr size_t Longest = 200;
  std::string Text = Ranks.size() == 1 ? "rank " : "ranks ";
  for (size_t First = 0, Last = 0; First < Ranks.size(); First = ++Last) {
    if (Text.size() > Longest)
      return Text + " and " + std::to_string(Ranks.size() - First) + " more";
    while (Last + 1 < Ranks.size() && Ranks[Last + 1] - 1 == Ranks[Last])
      ++Last;
    Text += (First ? ", " : "") + std::to_string(Ranks[First]) +
            (Last > First ? "-" + std::to_string(Ranks[Last]) : "");
  }
  return Text;
}

void findRanks(Profile &Run) {
  // Limit the search, because a damaged file may claim any number of ranks.
  constexpr size_t MostTried = 1 << 20;
  std::map<std::string, std::pair<int64_t, std::set<int64_t>>> Jobs;
  std::set<int64_t> All;
  for (const auto &[Source, Owner] : llvm::zip(Run.Recordings, Run.Processes)) {
    if (!Owner.Rank)
      continue;
    auto &[Size, Present] = Jobs[Owner.RunId];
    Size = std::max<int64_t>(Size, Source.JobSize);
    Present.insert(*Owner.Rank);
    All.insert(*Owner.Rank);
    for (const auto &[Id, Group] : Source.Communicators)
      if (Group.NcclRank)
        Run.NcclRanks[{Group.Key, *Group.NcclRank}] = *Owner.Rank;
  }
  Run.Ranks.assign(All.begin(), All.end());
  std::set<int64_t> Missing;
  size_t Tried = 0;
  for (const auto &[RunId, Job] : Jobs)
    for (int64_t Rank = 0; Rank < Job.first && ++Tried <= MostTried; ++Rank)
      if (!Job.second.count(Rank))
        Missing.insert(Rank);
  Run.MissingRanks.assign(Missing.begin(), Missing.end());
}

void settleDeviceNumbers(Profile &Run) {
  std::map<std::pair<std::string, ApiFamily>, std::vector<Device *>> ByHost;
  for (Device &Gpu : Run.Devices)
    ByHost[{Gpu.Host, Gpu.Family}].push_back(&Gpu);
  for (auto &[Host, Devices] : ByHost) {
    std::set<unsigned> Numbers;
    if (llvm::all_of(Devices, [&](const Device *D) {
          return Numbers.insert(D->Ordinal).second;
        }))
      continue;
    for (const auto &[Number, Gpu] : llvm::enumerate(Devices)) {
      Gpu->Ordinal = Number;
      Gpu->IsRenumbered = true;
    }
  }
}

RankMatrix trafficBetweenRanks(const Profile &Run) {
  RankMatrix Sent;
  RankMatrix Received;
  for (const Row &ReportRow : Run.Rows) {
    if (!ReportRow.Of.Rank)
      continue;
    for (const auto &[Peer, Part] : ReportRow.Sum.Sent)
      if (Peer >= 0)
        Sent[{*ReportRow.Of.Rank, Peer}].add(Part);
    for (const auto &[Peer, Part] : ReportRow.Sum.Received)
      if (Peer >= 0)
        Received[{Peer, *ReportRow.Of.Rank}].add(Part);
  }
  // Use the receiver's count if it is higher, as when the sender's recording is
  // missing or its calls had no probes.
  for (const auto &[Pair, Part] : Received)
    if (Traffic &Known = Sent[Pair]; Part.Messages > Known.Messages)
      Known = Part;
  return Sent;
}

} // namespace gpuinstr
