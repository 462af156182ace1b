#include "model/Unfinished.h"

namespace gpuinstr {
namespace {

/// By operation: the launches that have no device time.
std::map<uint32_t, uint64_t> untimedLaunches(const Recording &Source) {
  std::map<uint32_t, uint64_t> Untimed;
  for (const format::CallTotalsRecord &Calls : Source.CallTotals)
    Untimed[Calls.Operation] +=
        minus(minus(Calls.Calls, Calls.Failed), Calls.Captured);
  for (const auto &[Id, Work] : Source.WorkTotals)
    if (!(Work.Flags & format::CountsAsCall))
      Untimed[Work.Operation] = minus(Untimed[Work.Operation], Work.Timed);
  return Untimed;
}

/// A stream's launches finish in order, so the unfinished are the newest.
UnfinishedLaunches unfinishedOf(const format::PendingRecord &Run,
                                uint64_t FinishedTicket, uint64_t AtMost) {
  AtMost = std::min(AtMost, Run.Count);
  UnfinishedLaunches Found;
  for (; Found.Count < AtMost; ++Found.Count) {
    // A call that failed may have overwritten the place before these.
    if (Found.Count == Run.Newest.size() - 1)
      return {AtMost, AtMost == Run.Count ? Run.OldestNs : Found.OldestNs};
    const format::PendingLaunch &Launch =
        Run.Newest[(Run.Count - 1 - Found.Count) % Run.Newest.size()];
    if (Launch.Ticket < FinishedTicket)
      break;
    Found.OldestNs = Launch.StartNs;
  }
  return Found;
}

} // namespace

ById<UnfinishedLaunches> findUnfinished(const Recording &Source) {
  const format::FileHeader &Header = Source.Header;
  ById<UnfinishedLaunches> Found;
  if (Header.EndNs && !Header.DeviceError && !Header.EndingFlags)
    return Found;
  std::map<uint32_t, uint64_t> Untimed = untimedLaunches(Source);
  for (const format::PendingRecord &Run : Source.Pending) {
    const uint64_t AtMost = Untimed[Run.Operation];
    const UnfinishedLaunches More =
        unfinishedOf(Run,
                     std::max(Source.Streams.get(Run.Stream).FinishedTicket,
                              Source.Contexts.get(Run.Context).FinishedTicket),
                     AtMost);
    if (!More.Count)
      continue;
    UnfinishedLaunches &Sum = Found[Run.Operation];
    Sum.Count += std::min(More.Count, AtMost - Sum.Count);
    Sum.OldestNs = std::min(Sum.OldestNs, More.OldestNs);
  }
  return Found;
}

} // namespace gpuinstr
