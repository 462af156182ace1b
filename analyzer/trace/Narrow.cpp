#include "trace/Narrow.h"

#include "profile/Grouping.h"
#include "trace/Recount.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {
namespace {

/// Decides which calls of one process a filter by time keeps.
class CallChooser final : public EventVisitor {
public:
  CallChooser(const Filter &Wanted, const Selector &Chosen)
      : Wanted(Wanted), Chosen(Chosen),
        GoesByInstance(Chosen.choosesInstances() ||
                       (Wanted.WarmUp && !Wanted.Ranges.empty())) {}

  void call(const TimedCall &Made) override {
    // A call whose record was lost is in no total.
    if (!Made.Of->From)
      return;
    if (GoesByInstance && Made.StartNs >= InstanceEndNs &&
        Chosen.isChosenRange(*Made.Of, Made.Numbers)) {
      InstanceEndNs = Made.EndNs;
      IsInstanceKept = ++Instances > Wanted.WarmUp;
    }
    const bool IsWarm = GoesByInstance
                            ? IsInstanceKept && Made.StartNs <= InstanceEndNs
                            : ++callsSoFar(*Made.Of) > Wanted.WarmUp;
    if (IsWarm && Made.StartNs >= Wanted.FromNs.value_or(0) &&
        Made.StartNs < Wanted.ToNs.value_or(UINT64_MAX))
      Kept.add(Made.Id.Thread, Made.Id.Sequence);
  }

  KeptCalls Kept;
  /// How often the chosen ranges were entered, without counting nested entries.
  uint64_t Instances = 0;

private:
  /// One call path has a subject for each range and stream that it is used in.
  uint64_t &callsSoFar(const Subject &Of) {
    uint64_t *&Calls = CallsOfSubject[&Of];
    if (!Calls) {
      Subject Any = Of;
      if (Of.Kind == GPUINSTR_KIND_RANGE)
        Any.Name = format::splitRangeName(Of.Name).Pattern;
      Calls = &CallsOfPath[groupOf(Any, Grouping::Path)];
    }
    return *Calls;
  }

  const Filter &Wanted;
  const Selector &Chosen;
  const bool GoesByInstance;
  std::map<GroupKey, uint64_t> CallsOfPath;
  llvm::DenseMap<const Subject *, uint64_t *> CallsOfSubject;
  uint64_t InstanceEndNs = 0;
  bool IsInstanceKept = false;
};

/// The recordings that remain after a filter, and what is to be said of them.
struct Remainder {
  std::vector<Recording> Recordings;
  Narrowing Kept;
  std::vector<std::string> Notes;
  uint64_t MostInstances = 0;
};

void keepByTime(const Trace &Events, size_t Process, const Filter &Wanted,
                const Selector &Chosen, Remainder &Into, Span &Period) {
  CallChooser Chooser(Wanted, Chosen);
  Events.visit(Process, Chooser);
  Chooser.Kept.finish();
  recount(Events, Process, Chooser.Kept, Into.Recordings.back(), Period);
  Into.Kept.Calls.push_back(std::move(Chooser.Kept));
  Into.MostInstances = std::max(Into.MostInstances, Chooser.Instances);
  if (const Count StoppedNs = Events.eventsStoppedNs(Process);
      StoppedNs && *StoppedNs < Wanted.ToNs.value_or(UINT64_MAX))
    Into.Notes.emplace_back(
        "a filter by time counts events, so the calls after the event log "
        "stopped are in no figure here");
}

Remainder remainderOf(const Profile &Whole, const Filter &Wanted,
                      const Selector &Chosen, bool ByTime, bool WantsEachTime) {
  Remainder Rest{{}, {Wanted.Text}, {}};
  std::optional<Trace> Events;
  if ((ByTime || WantsEachTime) && whyNoEvents(Whole).empty())
    Events.emplace(Whole, /*BoundsMemory=*/true);
  else if (WantsEachTime)
    Rest.Notes.emplace_back(
        "this run kept totals only, so percentiles of device time are "
        "estimates, and the rest of the spread needs GPUINSTR_MODE=trace");
  Span Period{UINT64_MAX, 0};
  for (const auto &[Index, Owner] : llvm::enumerate(Whole.Processes)) {
    if (!Chosen.keepsRank(Owner.Rank))
      continue;
    Rest.Recordings.push_back(*Owner.Recorded);
    if (ByTime)
      keepByTime(*Events, Index, Wanted, Chosen, Rest, Period);
    else if (Events)
      addEachTime(*Events, Index, Rest.Recordings.back());
  }
  if (ByTime) {
    std::tie(Rest.Kept.FromNs, Rest.Kept.ToNs) =
        std::pair(Period.StartNs, Period.EndNs);
    llvm::append_range(Rest.Notes, Events->notes());
    Rest.Notes.emplace_back(
        "a filter by time leaves out the totals of device memory, OpenCL's "
        "queued time and "
        "the traffic between ranks, which are known only for the whole run");
  }
  return Rest;
}

std::string whyNothingIsLeft(const Filter &Wanted, const Profile &Whole,
                             uint64_t Instances) {
  const std::string Start = "no call is left by " + Wanted.Text + "; ";
  if (Wanted.FromNs || Wanted.ToNs) {
    Span Calls{UINT64_MAX, 0};
    Trace(Whole, true).forEachCall([&](const TimedCall &Made) {
      Calls = {std::min(Calls.StartNs, Made.StartNs), Made.StartNs};
    });
    return Start +
           "a call is kept if it starts in that period, and this run's first "
           "and last calls start at " +
           std::to_string(std::min(Calls.StartNs, Calls.EndNs) / 1'000'000) +
           " and " + std::to_string(Calls.EndNs / 1'000'000) + " ms";
  }
  if (Wanted.WarmUp && Wanted.Ranges.empty())
    return Start + "no chosen call path has more calls than that";
  if (Wanted.WarmUp && Instances <= Wanted.WarmUp)
    return Start + "that range has only " + std::to_string(Instances) +
           (Instances == 1 ? " instance" : " instances");
  return Start + "'gpuinstr report --calls' lists the calls and the ranges";
}

} // namespace

llvm::Expected<std::unique_ptr<const Profile>>
narrow(std::unique_ptr<const Profile> Whole, const Filter &Wanted,
       bool WantsEachTime) {
  if (Wanted.Text.empty() && !WantsEachTime)
    return Whole;
  if (Wanted.FromNs && Wanted.ToNs && *Wanted.FromNs >= *Wanted.ToNs)
    return llvm::createStringError("--from must be earlier than --to");
  llvm::Expected<Selector> Chosen = Selector::resolve(Wanted, *Whole);
  if (!Chosen)
    return Chosen.takeError();
  const bool ByTime = Wanted.FromNs || Wanted.ToNs || Wanted.WarmUp ||
                      Chosen->choosesInstances();
  if (const std::string Why = whyNoEvents(*Whole); ByTime && !Why.empty())
    return llvm::createStringError(
        "--from, --to, --warm-up and a range's number need events, but " + Why);
  Remainder Rest = remainderOf(*Whole, Wanted, *Chosen, ByTime, WantsEachTime);
  std::unique_ptr<const Profile> Part =
      buildPart(std::move(Whole), std::move(Rest.Recordings), *Chosen,
                std::move(Rest.Kept), Rest.Notes);
  if (Part->Rows.empty() && !Wanted.Text.empty())
    return llvm::createStringError(
        whyNothingIsLeft(Wanted, Part->whole(), Rest.MostInstances));
  return Part;
}

} // namespace gpuinstr
