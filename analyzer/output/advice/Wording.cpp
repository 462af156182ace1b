#include "output/advice/Wording.h"

#include "output/text/CounterText.h"
#include "trace/Activity.h"

namespace gpuinstr {

namespace {

/// Whether the rule behind this evidence depends on the limits of one device
/// model.
bool usesDeviceLimits(const Evidence &Facts) {
  using namespace evidence;
  return std::visit(
      [](const auto &Own) {
        return llvm::is_one_of<
            std::decay_t<decltype(Own)>, PageableCopy, SmallGrid, LowOccupancy,
            Spills, Uncoalesced, BankConflicts, Divergence, BelowPeak, TailWave,
            ContendedAtomics, DoublePrecision, Barriers, IntegerDivision,
            ShortThreads, RepeatedLoads>::value;
      },
      Facts);
}

std::string placesText(llvm::ArrayRef<const Location *> Places,
                       const Labels &Words) {
  constexpr size_t MostShown = 4;
  std::string Text;
  for (const Location *Place : Places.take_front(MostShown))
    Text += (Text.empty() ? "" : ", ") + Words.place(*Place);
  return Places.size() > MostShown
             ? Text + " and " + countText(Places.size() - MostShown) + " more"
             : Text;
}

std::vector<std::string> limitsOf(const Verdict &Found, const Profile &Run) {
  std::vector<std::string> Notes;
  if (Found.LacksEvents)
    Notes.emplace_back(
        "waits, idle time, overlap and loops are judged only in a run with "
        "GPUINSTR_MODE=trace, and with device times for 99% of its work");
  if (Run.isBlind())
    Notes.emplace_back(
        "some device work may be missing, so there is no advice on waits, idle "
        "time, overlap, loops, leaks or the balance of ranks");
  if (Run.Overall.Profiled)
    Notes.emplace_back(
        "counting holds launches up, so judge waits and overlap by a run "
        "without counters");
  if (llvm::any_of(Run.Overall.Counted, [](const auto &Set) {
        return Set->IsFromProbes && !Set->isOpenCL();
      }))
    Notes.emplace_back(
        "kernel probes see no caches, waits or spilled registers, so savings "
        "inside kernels are rough, and the rules barriers, below-peak, "
        "short-threads and tail-wave need hardware counters");
  if (llvm::any_of(Run.Overall.Counted,
                   [](const auto &Set) { return Set->isOpenCL(); }))
    Notes.emplace_back(
        "OpenCL's probes count what the source asks for, and see no caches, "
        "waits or "
        "compiler's optimizations, so savings inside kernels are rough");
  if (Found.HasCountsOnCpu)
    Notes.emplace_back("kernels that ran on a CPU get no advice that is meant "
                       "for GPUs, such as that on "
                       "coalescing, banks and divergence; 'gpuinstr annotate' "
                       "has their figures");
  if (Found.IsTooLongToReplay && !Found.Findings.empty())
    Notes.emplace_back("this run has too many events to replay for each "
                       "finding, so the savings are not of wall time; "
                       "'gpuinstr whatif' replays one change");
  if (Found.Hidden)
    Notes.push_back(
        countOf(Found.Hidden, "finding is", "findings are") +
        " left out, because other work hides the time that would be "
        "saved");
  if (Found.LacksCounters)
    Notes.emplace_back(
        Labels(Run).isOpenCL()
            ? "to look inside the kernels, use 'gpuinstr run --metrics advice'"
            : "to look inside the kernels, compile with -lineinfo and use "
              "'gpuinstr "
              "run --metrics advice'");
  if (Found.LateWork)
    Notes.push_back(countOf(Found.LateWork, "GPU operation", "GPU operations") +
                    " started more than " + countText(ActivityWindow) +
                    " calls after being issued; the advice on waits and "
                    "overlap leaves those out");
  return Notes;
}

std::string onModel(const Verdict &Found, const Subject &Of) {
  return Found.HasSeveralModels && Of.OnDevice ? ", on the " + Of.OnDevice->Name
                                               : "";
}

std::vector<std::string> notesOnKernels(const Verdict &Found,
                                        const Labels &Words) {
  std::vector<std::string> Notes;
  std::vector<const Location *> Short;
  for (const KernelVerdict &Own : Found.Kernels) {
    if (Own.HasAdvice)
      continue;
    if (Own.Limit.Is != Bound::Kind::LaunchOverhead)
      Notes.push_back(
          phraseFor(Own.Of, Words) + " at " + Words.place(Own.Of) + " is " +
          boundText(Own.Limit) + onModel(Found, Own.Of) +
          (Own.Limit.isThroughput() && !Own.Limit.IsEstimate &&
                   Own.Limit.Share >= NearPeakShare
               ? "; that is near its limit, so only less work would make it "
                 "faster"
               : ""));
    else if (!llvm::is_contained(Short, Own.Of.From->Where.SameLine))
      Short.push_back(Own.Of.From->Where.SameLine);
  }
  if (!Short.empty())
    Notes.push_back("the launches at " + placesText(Short, Words) +
                    " are so short that they mostly start and end");
  const auto Lines = [&](const std::vector<Subject> &Kernels) {
    std::vector<const Location *> Places;
    for (const Subject &Of : Kernels)
      if (!llvm::is_contained(Places, Of.From->Where.SameLine))
        Places.push_back(Of.From->Where.SameLine);
    return placesText(Places, Words);
  };
  if (!Found.Unjudged.empty())
    Notes.push_back("the counters do not tell what limits some kernels at " +
                    Lines(Found.Unjudged) +
                    "; use --metrics advice --replay, with --kernels");
  if (!Found.UnjudgedByProbes.empty())
    Notes.push_back("kernel probes do not tell what limits the kernels at " +
                    Lines(Found.UnjudgedByProbes) +
                    (Words.isOpenCL() ? "" : "; that takes hardware counters"));
  return Notes;
}

} // namespace

std::string phraseFor(const Subject &Of, const Labels &Words) {
  constexpr size_t Longest = 64;
  if (Of.isMapping())
    return "the " + Words.title(Of);
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return Of.Name.empty() ? "the copy" : "the " + Of.Name + " copy";
  if (Of.Kind == GPUINSTR_KIND_KERNEL && !Of.Name.empty())
    return "kernel " + Words.title(Of, Longest);
  return Labels::what(Of);
}

WordedVerdict putIntoWords(const Verdict &Found, const Trace &Events) {
  const Profile &Run = Events.profile().whole();
  const Labels Words(Run);
  WordedVerdict Said{{}, limitsOf(Found, Run)};
  if (const std::string &Options = Events.profile().Kept.Options;
      !Options.empty())
    Said.Notes.push_back("only the findings at the lines that " + Options +
                         " keeps are shown; their figures are those of the "
                         "whole run");
  for (const Finding &Own : Found.Findings) {
    Wording Text = std::visit(
        [&](const auto &Facts) { return wordingOf(Facts, Own, Words); },
        Own.Facts);
    if (usesDeviceLimits(Own.Facts))
      Text.Summary += onModel(Found, Own.Of);
    if (Own.Limit && !std::holds_alternative<evidence::DebugBuild>(Own.Facts))
      Text.Evidence =
          "The kernel is " + boundText(*Own.Limit) + ". " + Text.Evidence;
    if (!Own.AlsoAt.empty())
      Text.Evidence +=
          " It also happens at " + placesText(Own.AlsoAt, Words) + ".";
    Said.Findings.push_back({Own, std::move(Text)});
  }
  Said.Kernels = Found.Kernels;
  llvm::append_range(Said.Notes, notesOnKernels(Found, Words));
  if (!Found.TimedWaits.empty())
    Said.Notes.push_back(
        "the waits at " + placesText(Found.TimedWaits, Words) +
        " are not judged, because the source then reads a timer");
  for (const Gap &Missing : Run.Gaps)
    Said.Notes.push_back(Missing.Text);
  llvm::append_range(Said.Notes, Run.Notes.all());
  llvm::append_range(Said.Notes, Events.notes());
  return Said;
}

} // namespace gpuinstr
