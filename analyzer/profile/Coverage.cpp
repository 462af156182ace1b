#include "profile/Coverage.h"

namespace gpuinstr {
namespace {

using format::GapCause;

/// What one process has recorded of CUDA, or of OpenCL.
struct FamilySums {
  /// In the calls that wait for the device.
  uint64_t BlockedNs = 0;
  /// The most that the recorded work can have made the host wait.
  uint64_t ExplainedNs = 0;
  bool HasUntimedWork = false;
  bool HasUnseenGraphs = false;
  bool HasWholeGraphs = false;

  void add(const Row &Part) {
    const auto &[Of, Sum] = Part;
    if (Of.Means.has(Trait::Blocks) || Of.Means.has(Trait::MayBlock))
      BlockedNs += Sum.HostNs.value_or(0);
    ExplainedNs += Sum.DeviceNs.value_or(0) + Sum.QueuedNs.value_or(0);
    HasUntimedWork |= Sum.Untimed != 0;
    if (Of.Means.has(Trait::LaunchesGraph) && Sum.Calls > Sum.Failed)
      (Sum.DeviceNs || Sum.Untimed ? HasWholeGraphs : HasUnseenGraphs) = true;
  }

  /// The margins allow for the cost of the waits themselves, and for the error
  /// of light mode's estimates.
  bool waitedForUnseenWork() const {
    constexpr uint64_t LeastNs = 20'000'000;
    return !HasUntimedWork && BlockedNs > LeastNs + 4 * ExplainedNs;
  }
};

void markBlind(Process &Owner, const std::string &Text, Profile &Run) {
  Owner.IsBlind = true;
  Run.addGap(GapCause::UnseenWork, Text);
}

void addRecordedGaps(Process &Owner, Profile &Run) {
  const Recording &Source = *Owner.Recorded;
  for (const auto &[Id, Recorded] : Source.Gaps) {
    Owner.IsBlind |= Recorded.Cause == GapCause::UnseenWork;
    Run.addGap(Recorded.Cause, Source.Strings.get(Recorded.Text));
  }
  for (const auto &[Id, Probe] : Source.Sites) {
    const llvm::StringRef Taken = Probe.AddressTaken;
    const bool IsOpenCL = Taken.starts_with("cl");
    if (Taken.empty() || (IsOpenCL && Source.Header.SawAllOpenCL))
      continue;
    const std::string Text = "the program takes the address of " + Taken.str() +
                             "; calls of it through a pointer are in no figure";
    // CUPTI sees the CUDA work and memory that a pointer's calls lead to.
    if (IsOpenCL &&
        (Taken.starts_with("clEnqueue") || Taken.starts_with("clReleaseMem")))
      markBlind(Owner, Text, Run);
    else
      Run.Notes.add(Text);
  }
}

void inferGaps(Process &Owner, ApiFamily Family, const FamilySums &Sums,
               Profile &Run) {
  const bool IsCuda = Family == ApiFamily::Cuda;
  const bool SeesOnlyProbes =
      IsCuda
          ? Owner.Mode == format::Mode::Light &&
                !Owner.Recorded->Sampling.get(1).UsesBursts
          : Family == ApiFamily::OpenCL && !Owner.Recorded->Header.SawAllOpenCL;
  if (SeesOnlyProbes && IsCuda && Sums.HasWholeGraphs)
    Run.Notes.add("each CUDA graph is timed as a whole, at the line that "
                  "launches it, because its nodes are seen only with CUPTI");
  if (SeesOnlyProbes && IsCuda && Sums.HasUnseenGraphs)
    markBlind(Owner,
              "the work in CUDA graphs is in no figure, because light mode "
              "cannot see it without CUPTI",
              Run);
  else if (SeesOnlyProbes && Sums.waitedForUnseenWork())
    markBlind(Owner,
              std::string("the program waited far longer for ") +
                  (IsCuda ? "CUDA" : "OpenCL") +
                  " than its recorded work explains, so code without probes "
                  "has probably given the device work that is in no figure",
              Run);
}

void noteWhatRebuildAdds(Profile &Run) {
  for (const Recording &Source : Run.Recordings)
    if (Source.Header.WasInjected && !Source.Operations.empty() &&
        llvm::none_of(llvm::make_second_range(Source.Sites),
                      [](const record::Site &At) { return At.Line != 0; }) &&
        llvm::none_of(llvm::make_second_range(Source.Modules),
                      [](const record::Module &M) { return M.IsScript; }))
      Run.Notes.add(
          "a rebuild with gpuinstr-cc would add each call's exact line, "
          "even without -g; CUDA's event and stream calls; MPI; and the "
          "time before the first GPU call");
}

} // namespace

void findGaps(Profile &Run) {
  std::map<const Process *, std::map<ApiFamily, FamilySums>> Sums;
  for (const Row &Part : Run.Rows)
    Sums[Part.Of.In][Part.Of.Means.Family].add(Part);
  for (Process &Owner : Run.Processes) {
    addRecordedGaps(Owner, Run);
    for (const auto &[Family, Own] : Sums[&Owner])
      inferGaps(Owner, Family, Own, Run);
  }
  noteWhatRebuildAdds(Run);
}

} // namespace gpuinstr
