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
        return llvm::is_one_of<std::decay_t<decltype(Own)>, PageableCopy,
                               SmallGrid, LowOccupancy, Spills, Uncoalesced,
                               BankConflicts, Divergence, BelowPeak>::value;
      },
      Facts);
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
        "counting makes launches wait, so judge waits and overlap by a run "
        "without counters");
  if (Found.LacksCounters)
    Notes.emplace_back(
        "to look inside the kernels, compile with -lineinfo and use 'gpuinstr "
        "run --metrics advice'");
  if (Found.LateWork)
    Notes.push_back(countOf(Found.LateWork, "GPU operation", "GPU operations") +
                    " started more than " + countText(ActivityWindow) +
                    " calls after being issued; the advice on waits and "
                    "overlap leaves those out");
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
  const auto OnModel = [&](const Subject &Of) {
    return Found.HasSeveralModels && Of.OnDevice
               ? ", on the " + Of.OnDevice->Name
               : "";
  };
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
      Text.Summary += OnModel(Own.Of);
    Said.Findings.push_back({Own, std::move(Text)});
  }
  for (const auto &[Of, Busiest] : Found.NearPeak)
    Said.Notes.push_back(phraseFor(Of, Words) + " at " + Words.place(Of) +
                         " is " + boundText(Busiest) + OnModel(Of));
  for (const Gap &Missing : Run.Gaps)
    Said.Notes.push_back(Missing.Text);
  llvm::append_range(Said.Notes, Run.Notes.all());
  llvm::append_range(Said.Notes, Events.notes());
  return Said;
}

} // namespace gpuinstr
