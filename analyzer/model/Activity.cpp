#include "model/Activity.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

bool startsEarlier(const Span &A, const Span &B) {
  return A.StartNs < B.StartNs;
}

template <typename Item> auto orderOf(const Item &Next) {
  return std::pair(Next.Thread, Next.Sequence);
}

} // namespace

Activity::Activity(Profile &Run, size_t ProcessIndex) {
  matchMessages(Run);
  const Recording &Source = Run.Recordings[ProcessIndex];
  const uint64_t Zero = Run.zeroOf(Source);
  const uint64_t Stopped = Source.Header.EventsStoppedNs;
  std::set<std::pair<uint32_t, uint64_t>> LastOfThreads;
  const auto Add = [&](const Event &Next) {
    const uint64_t Start = minus(Next.StartNs, Zero);
    const Span When{Start, Start + Next.Fields[format::Duration]};
    // From there on the log has holes, which would pass for idle time.
    if (Stopped && When.EndNs >= minus(Stopped, Zero))
      return;
    if (Next.Kind == format::EventKind::Collection) {
      Busy.push_back(When);
    } else if (Next.Kind == format::EventKind::ThreadStart) {
      LastOfThreads.emplace(Next.Thread, Next.Sequence);
    } else if (Next.Kind == format::EventKind::Call) {
      const Subject &Of = Run.CallSubjects[ProcessIndex].get(
          Next.Fields[format::CallOperation]);
      if (Of.From && Of.Kind != GPUINSTR_KIND_RANGE)
        Calls.push_back({When, &Of, Next.Thread, Next.Sequence,
                         Next.Fields[format::CallHandle]});
    } else if (Next.Kind == format::EventKind::Work) {
      const uint64_t Id = Next.Fields[format::WorkTotals];
      if (const Subject &Of = Run.WorkSubjects[ProcessIndex].get(Id); Of.From)
        Work.push_back(
            {When, &Of, static_cast<uint32_t>(Next.Fields[format::WorkThread]),
             (Source.WorkTotals.get(Id).Flags & format::Pageable) != 0,
             Next.Sequence, Next.Fields[format::WorkBytes]});
    }
  };
  if (llvm::Error Damage = forEachEvent(Source, Add))
    Run.note(llvm::toString(std::move(Damage)));
  join(LastOfThreads);
  mergeBusySpans();
}

void Activity::join(
    const std::set<std::pair<uint32_t, uint64_t>> &LastOfThreads) {
  llvm::stable_sort(Work, startsEarlier);
  llvm::stable_sort(Calls, [](const HostCall &A, const HostCall &B) {
    return orderOf(A) < orderOf(B);
  });
  for (size_t I = 1; I < Calls.size(); ++I)
    if (Calls[I - 1].Thread == Calls[I].Thread &&
        LastOfThreads.lower_bound(orderOf(Calls[I - 1])) ==
            LastOfThreads.lower_bound(orderOf(Calls[I]))) {
      Calls[I - 1].Next = &Calls[I];
      Calls[I].Previous = &Calls[I - 1];
    }
  DeviceWork *Latest = nullptr;
  for (DeviceWork &Done : Work) {
    if (Latest && Done.StartNs < Latest->EndNs)
      Done.Overlaps = Latest->Overlaps = true;
    Latest = Latest && Latest->EndNs > Done.EndNs ? Latest : &Done;
    const auto Call = llvm::partition_point(
        Calls, [&](const HostCall &C) { return orderOf(C) < orderOf(Done); });
    if (Call == Calls.end() || orderOf(*Call) != orderOf(Done))
      continue;
    Done.Call = &*Call;
    if (!Call->Work)
      Call->Work = &Done;
  }
}

void Activity::mergeBusySpans() {
  std::vector<Span> All = std::move(Busy);
  All.insert(All.end(), Work.begin(), Work.end());
  llvm::stable_sort(All, startsEarlier);
  Busy.clear();
  for (const Span &Next : All)
    if (Busy.empty() || Next.StartNs > Busy.back().EndNs)
      Busy.push_back({Next.StartNs, std::max(Next.StartNs, Next.EndNs)});
    else
      Busy.back().EndNs = std::max(Busy.back().EndNs, Next.EndNs);
  for (const Span &Next : Busy)
    BusySoFar.push_back((BusySoFar.empty() ? 0 : BusySoFar.back()) + Next.ns());
}

uint64_t Activity::busyBefore(uint64_t Ns) const {
  const size_t Begun =
      llvm::partition_point(Busy,
                            [&](const Span &S) { return S.StartNs < Ns; }) -
      Busy.begin();
  return Begun ? BusySoFar[Begun - 1] - minus(Busy[Begun - 1].EndNs, Ns) : 0;
}

const DeviceWork *Activity::workFrom(uint64_t Ns) const {
  const auto Next = llvm::partition_point(
      Work, [&](const Span &S) { return S.StartNs < Ns; });
  return Next == Work.end() ? nullptr : &*Next;
}

uint64_t Activity::idleNs(Span Within) const {
  return minus(Within.ns(),
               minus(busyBefore(Within.EndNs), busyBefore(Within.StartNs)));
}

} // namespace gpuinstr
