#include "model/Gaps.h"

#include "gpuinstr/Metrics.h"
#include "model/Grouping.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

void noteEnding(const format::FileHeader &Header, const Process &Owner,
                const std::string &Who, Profile &Into) {
  if (Owner.IsRunning)
    Into.note(Who + " did not finish yet: it is still running, and this is "
                    "what it has recorded so far");
  else if (!Header.EndNs)
    Into.note(Who + " did not finish: it crashed, was killed, or called _exit "
                    "or exec, and this is what it had recorded");
  else if (Header.EndingFlags & format::ExitedInCall)
    Into.note(Who + " did not finish: it called exit during a GPU call, as a "
                    "signal handler may");
  else if (!Owner.Complete)
    Into.note(Who + " did not finish: another thread called exit while its "
                    "main thread was running");
  if (Header.DeviceError)
    Into.note("a device failed in " + Who +
              ", so the work that was under way has no device time");
  else if (Header.EndingFlags & format::GaveUpWaiting)
    Into.note("work was still unfinished at exit, so it has no device time; "
              "GPUINSTR_EXIT_WAIT sets how many milliseconds to wait for it");
}

} // namespace

void noteGaps(const Recording &Source, const Process &Owner, Profile &Into) {
  const std::string Who = "process " + std::to_string(Owner.Pid);
  noteEnding(Source.Header, Owner, Who, Into);
  if (Owner.Mode == format::Mode::Light)
    Into.note(
        "light mode counts probed calls exactly and estimates their times "
        "from samples; it cannot see the work of closed libraries or other "
        "code without probes, the inside of graphs, or managed memory's "
        "migrations");
  if (!Source.Damage.empty())
    Into.note("only part of " + Source.FilePath +
              " could be read: " + Source.Damage);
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
                "; OpenCL calls through a pointer are in no figure");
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
