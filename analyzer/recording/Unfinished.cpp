#include "recording/Unfinished.h"

namespace gpuinstr {
namespace {

/// Counts, for each operation, the launches that have no device time.
std::map<uint32_t, uint64_t> untimedLaunches(const Recording &Source) {
  std::map<uint32_t, uint64_t> Untimed;
  for (const record::CallTotals &Calls : Source.CallTotals)
    Untimed[Calls.Operation] +=
        minus(minus(Calls.Calls, Calls.Failed), Calls.Captured);
  for (const auto &[Id, Work] : Source.WorkTotals)
    if (!Work.CountsAsCall)
      Untimed[Work.Operation] = minus(Untimed[Work.Operation], Work.Timed);
  return Untimed;
}

/// Launches on a stream finish in order, so the unfinished launches are always
/// the newest ones.
UnfinishedLaunches unfinishedOf(const record::Pending &Run,
                                uint64_t FinishedTicket, uint64_t AtMost) {
  AtMost = std::min(AtMost, Run.Launches);
  UnfinishedLaunches Found;
  for (; Found.Count < AtMost; ++Found.Count) {
    if (Found.Count == Run.Newest.size())
      return {AtMost, AtMost == Run.Launches ? Run.OldestNs : Found.OldestNs};
    const record::Pending::Launch &Launch = Run.Newest[Found.Count];
    if (Launch.Ticket < FinishedTicket)
      break;
    Found.OldestNs = Launch.StartNs;
  }
  return Found;
}

} // namespace

ById<UnfinishedLaunches> findUnfinished(const Recording &Source) {
  const record::Header &Header = Source.Header;
  ById<UnfinishedLaunches> Found;
  if (Header.EndNs && !Header.DeviceError && !Header.ExitedFromOtherThread &&
      !Header.ExitedInCall && !Header.GaveUpWaiting)
    return Found;
  std::map<uint32_t, uint64_t> Untimed = untimedLaunches(Source);
  for (const record::Pending &Run : Source.Pending) {
    const uint64_t AtMost = Untimed[Run.Operation];
    const UnfinishedLaunches More =
        unfinishedOf(Run,
                     std::max(Source.Streams.get(Run.Stream).FinishedTicket,
                              Source.FinishedTickets.get(Run.Context)),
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
