#include "profile/MissingData.h"

#include "contract/Metrics.h"
#include "profile/Grouping.h"
#include "profile/Job.h"
#include "profile/RecordTotals.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

std::string nameOf(const Process &Owner) {
  return Owner.Rank ? ranksText(*Owner.Rank)
                    : "process " + std::to_string(Owner.Pid);
}

/// Describes how a process failed to finish. Returns null if it finished.
const char *endingOf(const record::Header &Header, const Process &Owner) {
  if (Owner.IsRunning)
    return " did not finish yet: it is still running, and this is what it has "
           "recorded so far";
  if (!Header.EndNs)
    return " did not finish: it crashed, was killed, or called _exit or exec, "
           "and this is what it had recorded";
  if (Header.ExitedInCall)
    return " did not finish: it called exit during a GPU call, as a signal "
           "handler may";
  return Owner.Complete ? nullptr
                        : " did not finish: another thread called exit while "
                          "its main thread was running";
}

/// Adds one note for each text, which names all the ranks that the text applies
/// to.
void noteByRanks(const std::map<std::string, std::set<int64_t>> &RanksByText,
                 Profile &Into) {
  for (const auto &[Text, Ranks] : RanksByText)
    Into.Notes.add((Ranks.size() > 1 ? "each of " : "") +
                   ranksText(std::vector(Ranks.begin(), Ranks.end())) + Text);
}

void noteDamage(const Recording &Source, const Process &Owner, Profile &Into) {
  if (!Source.Damage.empty())
    Into.Notes.add("only part of " + Source.Place.label() +
                   (Owner.Rank ? ", of " + nameOf(Owner) + "," : "") +
                   " could be read: " + Source.Damage);
}

/// Says in which MPI call an unfinished rank was. A call is counted before it
/// is made and timed after it, so such a call has a count and no time.
void noteUnendedCalls(Profile &Run) {
  std::map<std::string, std::set<int64_t>> Places;
  for (const Process &Owner : Run.Processes)
    for (const record::CallTotals &Sum : Owner.Recorded->CallTotals)
      if (const Subject &Of = Owner.CallSubjects.get(Sum.Operation);
          !Owner.Complete && Owner.Rank && Of.Kind == GPUINSTR_KIND_MPI &&
          Sum.Calls > Sum.HostWeight)
        Places[(Owner.IsRunning ? " is in " : " ended in ") + Of.Api + " at " +
               Of.From->Where.File + ":" + std::to_string(Of.From->Where.Line)]
            .insert(*Owner.Rank);
  noteByRanks(Places, Run);
}

void noteProbeGaps(const CounterSet &Main, Profile &Run) {
  const auto Has = [&](const char *Name) { return Main.mean(Name) > 0.0; };
  if (Main.HasVaried)
    Run.Notes.add("some kernels do different work in launches of one shape, or "
                  "in the groups that were sampled; "
                  "their probes' counts are the mean of a few launches, and "
                  "give no rates");
  else if (!Has("duration"))
    Run.Notes.add("some kernels have no time and no rates, because probes "
                  "counted all their launches; a run without counters times "
                  "them");
  if (Main.isOpenCL())
    Run.Notes.add("an OpenCL driver may finish compiling a twin at its first "
                  "launch; that time is shown in the program's next wait, and "
                  "not as the cost of collecting counters");
  if (Has("unjudged_accesses"))
    Run.Notes.add(
        "some accesses are counted, but are in no figure of sectors or "
        "rounds: they are to packed members, or came only in late "
        "rounds of a loop or in groups that were not logged; see "
        "unjudged_accesses");
  if (Has("unfollowed_calls"))
    Run.Notes.add(
        Main.isOpenCL()
            ? "probes do not count inside a kernel that another kernel calls; "
              "see unfollowed_calls"
            : "probes do not count inside functions that are recursive, "
              "declare shared or static variables, or are called through a "
              "pointer or from another file; see unfollowed_calls");
  if (Has("unfollowed_accesses"))
    Run.Notes.add(
        Main.isOpenCL()
            ? "probes do not count the traffic through generic pointers, or "
              "that of built-in functions such as async_work_group_copy; see "
              "unfollowed_accesses"
            : "probes do not count the traffic of textures, bulk copies "
              "and some matrix loads; see unfollowed_accesses");
}

void noteCounterGaps(Profile &Run) {
  uint64_t Turns = 0;
  uint64_t Ns = 0;
  for (const Recording &Source : Run.Recordings)
    for (const auto &[Id, Record] : Source.Collections) {
      Turns = std::max<uint64_t>(Turns, Record.Turns);
      Ns += Record.Ns;
    }
  if (!Run.Overall.Profiled && Run.Overall.Counted.empty())
    return;
  Run.Notes.add(
      (Run.Overall.Profiled
           ? "counters were collected from " +
                 std::to_string(Run.Overall.Profiled) +
                 " of the launches, which have no host time, and at most an "
                 "estimate of their device time; that added "
           : "collecting counters added ") +
      std::to_string(Ns / 1'000'000) + " ms to the wall time");
  const std::vector<Row> Lines = groupRows(Run, Grouping::Line);
  uint64_t LackingNs = 0;
  bool IsAnyLacking = false;
  for (const auto &[Of, Sum] : Lines) {
    const CounterSet Main = Sum.mainCounters();
    if (Main.IsFromProbes)
      noteProbeGaps(Main, Run);
    if (Main.IsMixed)
      Run.Notes.add("some kernels' counters come from launches of different "
                    "shapes, and are not judged; record them again");
    // The first release did not record whether passes were missing.
    if (Main.LacksPasses ||
        (!Main.Instructions && Sum.Profiled && Sum.Profiled < Turns)) {
      IsAnyLacking = true;
      LackingNs += Sum.DeviceNs.value_or(0);
    } else if (Sum.Profiled && Sum.Counted.empty()) {
      Run.Notes.add("some counted launches have no counts, because they failed "
                    "or had not finished when the program ended");
    }
  }
  const uint64_t Percent =
      scaled(LackingNs, 100, Run.Overall.DeviceNs.value_or(0));
  if (IsAnyLacking)
    Run.Notes.add(
        "these counters take " + std::to_string(Turns) +
        " launches of a kernel, with one shape and the same work; kernels "
        "with " +
        (Percent ? std::to_string(Percent) : "under 1") +
        "% of the GPU time lack some. Ask for fewer in each run, or allow "
        "passes to be replayed with --replay");
  if (llvm::any_of(Lines, [](const Row &R) {
        const Counters Counted = R.Sum.allCounters();
        return R.Of.From && R.Of.From->IsDirect && Counted.Lines.empty() &&
               (Counted.mean(metrics::inside::Samples) ||
                Counted.mean(metrics::inside::Instructions));
      }))
    Run.Notes.add(
        "some kernels have no counters by line; compile them with -lineinfo");
}

/// Says what the mode and the windows have left out.
void noteChosenLimits(const Process &Owner, Profile &Into) {
  const Recording &Source = *Owner.Recorded;
  const bool UsesCuda =
      llvm::any_of(llvm::make_second_range(Source.Operations),
                   [](const record::Operation &Own) {
                     return Own.Means.Family == ApiFamily::Cuda;
                   });
  if (Source.Sampling.get(1).UsesBursts)
    Into.Notes.add(
        "light mode counts probed calls exactly, and estimates their "
        "times and all other CUDA work from short bursts of tracing; "
        "it cannot see managed memory's migrations");
  else if (Owner.Mode == format::Mode::Light && !UsesCuda)
    Into.Notes.add("light mode counts calls exactly and estimates their times "
                   "from samples");
  else if (Owner.Mode == format::Mode::Light)
    Into.Notes.add(
        "light mode counts probed calls exactly and estimates their times from "
        "samples; without CUPTI it cannot see the CUDA work of closed "
        "libraries or other code without probes, the inside of graphs, or "
        "managed memory's migrations");
  if (!Source.keptFromNs() || Owner.Mode != format::Mode::Trace)
    return;
  const uint64_t AskedNs = Source.Header.KeepLastNs;
  const uint64_t KeptNs = minus(Source.LastActiveNs, Source.keptFromNs());
  Into.Notes.add(
      "the totals are of the whole run, but only the events of the last " +
      std::to_string(AskedNs / 1'000'000) +
      " ms are kept; the timeline, the wall time by line, filters by time and "
      "most advice are of that period");
  if (KeptNs < AskedNs - AskedNs / 10)
    Into.addGap(format::GapCause::Limit,
                "only " + std::to_string(KeptNs / 1'000'000) +
                    " ms of events of " + nameOf(Owner) +
                    " fitted in GPUINSTR_TRACE_LIMIT, or on the disk");
  if (!Source.Communicators.empty())
    Into.Notes.add(
        "without the first events, sends cannot be matched with their "
        "receives, so messages are not drawn, or judged by advice");
}

void noteIgnoredCalls(const Process &Owner, Profile &Into) {
  const Recording &Source = *Owner.Recorded;
  const bool WasStopped = !Source.pauses().empty();
  Into.Notes.add(
      "in " + nameOf(Owner) + ", " + std::to_string(Source.IgnoredCalls) +
      " calls are left out on request: " +
      (WasStopped ? "recording was stopped, or their site is excluded"
                  : "--select excludes them"));
  if (WasStopped &&
      llvm::none_of(Source.CallTotals,
                    [](const record::CallTotals &Sum) { return Sum.Calls; }))
    Into.Notes.add("no call of " + nameOf(Owner) +
                   " fell inside a window; record for longer, or at another "
                   "time");
}

} // namespace

void noteMissingRanks(Profile &Run) {
  if (!Run.MissingRanks.empty())
    Run.Notes.add("the job's " + ranksText(Run.MissingRanks) +
                  (Run.MissingRanks.size() == 1 ? " is" : " are") +
                  " missing, and in no figure");
}

void noteEndings(Profile &Run) {
  std::map<std::string, std::set<int64_t>> Endings;
  for (const auto &[Source, Owner] : llvm::zip(Run.Recordings, Run.Processes))
    if (const char *Text = endingOf(Source.Header, Owner); Text && Owner.Rank)
      Endings[Text].insert(*Owner.Rank);
    else if (Text)
      Run.Notes.add(nameOf(Owner) + Text);
  noteByRanks(Endings, Run);
}

llvm::Expected<std::vector<std::string>>
missingDataIn(const std::string &Path, const std::string &ShownAs) {
  llvm::Expected<Contents> Found = listContents({Path});
  if (!Found)
    return Found.takeError();
  Profile Run;
  std::string FirstFailure = "there is no recording";
  for (const Stored &Place : Found->Recordings) {
    llvm::Expected<Recording> Source = readRecording(Place);
    if (!Source) {
      llvm::consumeError(Source.takeError());
      Run.Notes.add(
          FirstFailure =
              Place.Name +
              " is not a gpuinstr recording, or is damaged from its start");
      continue;
    }
    Source->Place.Path = ShownAs;
    noteDamage(*Source, Run.Processes.emplace_back(processOf(*Source)), Run);
    // Only these parts are kept, because a large job has many recordings.
    Run.Processes.back().Recorded = nullptr;
    Recording &Kept = Run.Recordings.emplace_back();
    Kept.Header = Source->Header;
    Kept.JobSize = Source->JobSize;
  }
  if (Run.Recordings.empty())
    return llvm::createStringError(FirstFailure);
  findRanks(Run);
  noteMissingRanks(Run);
  noteEndings(Run);
  return Run.Notes.all();
}

void noteMissingData(const Process &Owner, Profile &Into) {
  const Recording &Source = *Owner.Recorded;
  Into.Lost += lostBy(Owner);
  const std::string Who = nameOf(Owner);
  if (Source.Header.DeviceError)
    Into.Notes.add("a device failed in " + Who +
                   ", so the work that was under way has no device time");
  else if (Source.Header.GaveUpWaiting)
    Into.Notes.add(
        "work was still unfinished at exit, so it has no device time; "
        "GPUINSTR_EXIT_WAIT sets how many milliseconds to wait for it");
  noteChosenLimits(Owner, Into);
  noteDamage(Source, Owner, Into);
  for (const auto &[Lost, Text] :
       {std::pair{Source.Header.LostCalls,
                  " calls could not be recorded, and are in no figure"},
        {Source.Header.LostWork, " records of device work were lost"},
        {Source.Header.LostTimestamps,
         " device operations came back without valid times"}})
    if (Lost)
      Into.addGap(format::GapCause::Limit,
                  "in " + Who + ", " + std::to_string(Lost) + Text);
  if (const uint64_t Lost = Source.Header.LostEvents) {
    Into.LostEvents += Lost;
    const uint64_t FromNs =
        minus(Source.Header.EventsStoppedNs, Source.Header.StartNs);
    Into.addGap(
        format::GapCause::Limit,
        "the event log of " + Who +
            " stopped, at GPUINSTR_TRACE_LIMIT or because the file could not "
            "grow (a full disk, say): from " +
            std::to_string(FromNs / 1'000'000) + " ms on, " +
            std::to_string(Lost) + " events are in the totals only");
  }
  if (Source.IgnoredCalls)
    noteIgnoredCalls(Owner, Into);
  for (const std::string &Text : Source.Notes)
    Into.Notes.add(Text);
}

void noteRowGaps(Profile &Run) {
  noteUnendedCalls(Run);
  noteCounterGaps(Run);
  if (Run.Overall.Doubt.ns().value_or(0))
    Run.Notes.add("an error bar cannot allow for rare long launches that no "
                  "sample met; profile mode times every launch");
  std::set<llvm::StringRef> RunIds;
  for (const Process &Owner : Run.Processes)
    RunIds.insert(Owner.RunId);
  if (RunIds.size() > 1)
    Run.Notes.add("this folder holds " + std::to_string(RunIds.size()) +
                  " separate runs, which are added together");
  if (llvm::any_of(Run.Origins,
                   [](const Origin &From) { return From.LostToRebuild; }))
    Run.Notes.add(
        "a program or library has changed since the run, so the lines "
        "that called into libraries are unknown");
  else if (llvm::any_of(Run.Rows, [](const Row &Part) {
             return Part.Sum.DeviceNs && Part.Of.From->IsInLibrary;
           }))
    Run.Notes.add(
        "some work is shown at a library's line, because its callers have "
        "no line tables; build them with gpuinstr-cc, and do not strip them");
}

} // namespace gpuinstr
