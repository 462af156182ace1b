#include "model/Gaps.h"

#include "contract/Metrics.h"
#include "model/Grouping.h"
#include "model/Job.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

std::string nameOf(const Process &Owner) {
  return Owner.Rank ? ranksText(*Owner.Rank)
                    : "process " + std::to_string(Owner.Pid);
}

/// Null for one that finished.
const char *endingOf(const format::FileHeader &Header, const Process &Owner) {
  if (Owner.IsRunning)
    return " did not finish yet: it is still running, and this is what it has "
           "recorded so far";
  if (!Header.EndNs)
    return " did not finish: it crashed, was killed, or called _exit or exec, "
           "and this is what it had recorded";
  if (Header.EndingFlags & format::ExitedInCall)
    return " did not finish: it called exit during a GPU call, as a signal "
           "handler may";
  return Owner.Complete ? nullptr
                        : " did not finish: another thread called exit while "
                          "its main thread was running";
}

/// One sentence for all the ranks of which the same is to be said.
void noteByRanks(const std::map<std::string, std::set<int64_t>> &Said,
                 Profile &Into) {
  for (const auto &[Text, Ranks] : Said)
    Into.note((Ranks.size() > 1 ? "each of " : "") +
              ranksText(std::vector(Ranks.begin(), Ranks.end())) + Text);
}

void noteDamage(const Recording &Source, const Process &Owner, Profile &Into) {
  if (!Source.Damage.empty())
    Into.note("only part of " + Source.Place.label() +
              (Owner.Rank ? ", of " + nameOf(Owner) + "," : "") +
              " could be read: " + Source.Damage);
}

} // namespace

void noteMissingRanks(Profile &Run) {
  if (!Run.MissingRanks.empty())
    Run.note("the job's " + ranksText(Run.MissingRanks) +
             (Run.MissingRanks.size() == 1 ? " is" : " are") +
             " missing, and in no figure");
}

void noteEndings(Profile &Run) {
  std::map<std::string, std::set<int64_t>> Endings;
  for (const auto &[Source, Owner] : llvm::zip(Run.Recordings, Run.Processes))
    if (const char *Text = endingOf(Source.Header, Owner); Text && Owner.Rank)
      Endings[Text].insert(*Owner.Rank);
    else if (Text)
      Run.note(nameOf(Owner) + Text);
  noteByRanks(Endings, Run);
}

// A call is counted before it is made, and timed after it.
void noteUnendedCalls(Profile &Run) {
  std::map<std::string, std::set<int64_t>> Places;
  for (const auto &[Source, Owner, Subjects] :
       llvm::zip(Run.Recordings, Run.Processes, Run.CallSubjects))
    for (const format::CallTotalsRecord &Sum : Source.CallTotals)
      if (const Subject &Of = Subjects.get(Sum.Operation);
          !Owner.Complete && Owner.Rank && Of.Kind == GPUINSTR_KIND_MPI &&
          Sum.Calls > Sum.HostWeight)
        Places[(Owner.IsRunning ? " is in " : " ended in ") + Of.Api + " at " +
               Of.From->Where.File + ":" + std::to_string(Of.From->Where.Line)]
            .insert(*Owner.Rank);
  noteByRanks(Places, Run);
}

llvm::Expected<std::vector<std::string>> gapsIn(const std::string &Path,
                                                const std::string &ShownAs) {
  llvm::Expected<Contents> Found = listContents({Path});
  if (!Found)
    return Found.takeError();
  Profile Run;
  std::string FirstFailure = "there is no recording";
  for (const Stored &Next : Found->Recordings) {
    llvm::Expected<Recording> Source = readRecording(Next);
    if (!Source) {
      llvm::consumeError(Source.takeError());
      Run.note(
          FirstFailure =
              Next.Name +
              " is not a gpuinstr recording, or is damaged from its start");
      continue;
    }
    Source->Place.Path = ShownAs;
    noteDamage(*Source, Run.Processes.emplace_back(processOf(*Source)), Run);
    // No more than this of each, for the sake of a large job.
    Recording &Kept = Run.Recordings.emplace_back();
    Kept.Header = Source->Header;
    Kept.Jobs = Source->Jobs;
  }
  if (Run.Recordings.empty())
    return llvm::createStringError(FirstFailure);
  findRanks(Run);
  noteMissingRanks(Run);
  noteEndings(Run);
  return std::move(Run.Notes);
}

void noteGaps(const Recording &Source, const Process &Owner, Profile &Into) {
  const std::string Who = nameOf(Owner);
  if (Source.Header.DeviceError)
    Into.note("a device failed in " + Who +
              ", so the work that was under way has no device time");
  else if (Source.Header.EndingFlags & format::GaveUpWaiting)
    Into.note("work was still unfinished at exit, so it has no device time; "
              "GPUINSTR_EXIT_WAIT sets how many milliseconds to wait for it");
  if (Owner.Mode == format::Mode::Light)
    Into.note(
        "light mode counts probed calls exactly and estimates their times "
        "from samples; it cannot see the work of closed libraries or other "
        "code without probes, the inside of graphs, or managed memory's "
        "migrations");
  noteDamage(Source, Owner, Into);
  for (const auto &[What, Text] :
       {std::pair{format::Loss::Calls,
                  " calls could not be recorded, and are in no figure"},
        {format::Loss::Work, " records of device work were lost"},
        {format::Loss::Timestamps,
         " device operations came back without valid times"}})
    if (const uint64_t Lost = Source.loss(What)) {
      Into.Lost += Lost;
      Into.note("in " + Who + ", " + std::to_string(Lost) + Text);
    }
  if (const uint64_t Lost = Source.loss(format::Loss::Events)) {
    Into.LostEvents += Lost;
    const uint64_t FromNs =
        minus(Source.Header.EventsStoppedNs, Source.Header.StartNs);
    Into.note("the event log of " + Who +
              " stopped, at GPUINSTR_TRACE_LIMIT or because the file could not "
              "grow (a full disk, say): from " +
              std::to_string(FromNs / 1'000'000) + " ms on, " +
              std::to_string(Lost) + " events are in the totals only");
  }
  if (Source.IgnoredCalls)
    Into.note("in " + Who + ", " + std::to_string(Source.IgnoredCalls) +
              " calls are left out on request: recording was stopped, or "
              "--select excludes them");
  for (const auto &[Id, Probe] : Source.Sites)
    if (!Probe.AddressTaken.empty())
      Into.note("the program takes the address of " + Probe.AddressTaken +
                "; calls of it through a pointer are in no figure");
  for (const std::string &Text : Source.Notes)
    Into.note(Text);
}

void noteCounterGaps(Profile &Run) {
  uint64_t Turns = 0;
  uint64_t Ns = 0;
  for (const Recording &Source : Run.Recordings)
    for (const auto &[Id, Record] : Source.Collections) {
      Turns = std::max<uint64_t>(Turns, Record.Turns);
      Ns += Record.Ns;
    }
  if (!Run.Overall.Profiled)
    return;
  Run.note("counters were collected from " +
           std::to_string(Run.Overall.Profiled) +
           " of the launches, which have no host or device time; that added " +
           std::to_string(Ns / 1'000'000) + " ms to the wall time");
  const std::vector<Row> Lines = groupRows(Run, Grouping::Line);
  if (llvm::any_of(Lines, [&](const Row &R) {
        return R.Sum.Profiled && R.Sum.Profiled < Turns;
      }))
    Run.note("these counters take " + std::to_string(Turns) +
             " launches of a kernel, so those with fewer lack some; ask for "
             "fewer in each run, or allow passes to be replayed with --replay");
  if (llvm::any_of(Lines, [](const Row &R) {
        const Counters &Counted = R.Sum.Counted;
        return R.Of.From && R.Of.From->IsDirect && Counted.Lines.empty() &&
               (Counted.mean(metrics::inside::Samples) ||
                Counted.mean(metrics::inside::Instructions));
      }))
    Run.note(
        "some kernels have no counters by line; compile them with -lineinfo");
}

} // namespace gpuinstr
