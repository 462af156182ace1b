#include "advice/Adviser.h"

#include "contract/Metrics.h"
#include "model/Grouping.h"
#include "model/Names.h"

namespace gpuinstr {
namespace {

namespace inside = metrics::inside;

/// From counters alone, for a kernel whose only launch was counted.
double modelledNs(const KernelRow &Kernel) {
  const auto Of = [&](std::string_view Name) {
    return Kernel.Sum.Counted.mean(Name).value_or(0);
  };
  if (const double Ns = std::max(Of("duration"), Of("gpu__time_duration.sum"));
      Ns > 0)
    return Ns * static_cast<double>(Kernel.Sum.Profiled);
  return Kernel.nsOfCycles(std::max(
      {(Of(inside::Sectors) + Of(inside::LocalSectors)) * CyclesPerSector,
       Of(inside::Wavefronts) * CyclesPerWavefront,
       Of(inside::Instructions) * CyclesPerInstruction}));
}

/// Whether gaps in each one's events are gaps in the device's work.
std::vector<bool> knowIdleTime(const Profile &Run) {
  std::map<const Process *, std::pair<uint64_t, uint64_t>> Counts;
  for (const Row &Next : Run.Rows) {
    Counts[Next.Of.In].first += Next.Sum.Timed;
    Counts[Next.Of.In].second += Next.Sum.Untimed;
  }
  std::vector<bool> Known;
  for (const Process &Next : Run.Processes) {
    const auto [Timed, Untimed] = Counts[&Next];
    Known.push_back(Next.Mode == format::Mode::Trace && Untimed <= Timed / 100);
  }
  return Known;
}

} // namespace

Tally &Tallies::add(const Subject *Of, const Subject *Other, unsigned Case) {
  const auto PlaceOf = [](const Subject *S) {
    return S ? Place{S->From->Where.Source, S->From->Where.Line, S->Api,
                     S->Name}
             : Place();
  };
  Tally *&Known = BySubject[{Case, Of, Other}];
  if (!Known)
    Known = &ByLine
                 .try_emplace({Case, PlaceOf(Of), PlaceOf(Other)},
                              Tally{Of, 0, 0, 0, 0, Other})
                 .first->second;
  ++Known->Calls;
  return *Known;
}

double KernelRow::nsOfCycles(double CyclesPerLaunch) const {
  const double PerNs = 1e-6 * Limits.ClockKHz * Limits.Units;
  return PerNs > 0 ? CyclesPerLaunch / PerNs *
                         static_cast<double>(Sum.Calls - Sum.Failed)
                   : 0;
}

double KernelRow::savingOfCycles(double CyclesPerLaunch) const {
  const auto Of = [&](std::string_view Name) {
    return Sum.Counted.mean(Name).value_or(0);
  };
  // Caches may serve the traffic, so it bounds the saving only so far.
  const double Traffic = std::min(
      nsOfCycles(Of(inside::IdealSectors) * CyclesPerSector), 0.7 * Ns);
  const double Arithmetic =
      nsOfCycles(Of(inside::ThreadInstructions) / 32 * CyclesPerInstruction);
  return std::min(nsOfCycles(CyclesPerLaunch),
                  Ns - std::max(Traffic, Arithmetic));
}

Adviser::Adviser(Profile &Run)
    : Run(Run), Messages(matchMessages(Run)), Words(Run),
      Lines(groupRows(Run, Grouping::Line)) {
  findKernels();
  const std::vector<bool> KnowsIdleTime = knowIdleTime(Run);
  for (size_t I = 0; I < Run.Processes.size(); ++I)
    if (KnowsIdleTime[I])
      Activities.emplace_back(Run, I);
  if (Activities.size() < Run.Processes.size())
    note("waits, idle time, overlap and loops are judged only in a run with "
         "GPUINSTR_MODE=trace and device times");
  if (Run.Overall.Profiled)
    note("counting makes launches wait, so judge waits and overlap by a run "
         "without counters");
  if (!Run.Overall.Counted.mean(inside::Instructions) &&
      llvm::any_of(Kernels, [](const KernelRow &K) { return !isOpenCL(K.Of); }))
    note("to look inside the kernels, compile with -lineinfo and use 'gpuinstr "
         "run --metrics advice'");
}

void Adviser::findKernels() {
  for (const Row &Next : Lines) {
    const Totals &Sum = Next.Sum;
    if (Next.Of.Kind != GPUINSTR_KIND_KERNEL || Sum.Launches.empty() ||
        Sum.Calls <= Sum.Failed)
      continue;
    const auto Weight = [](const auto &Entry) {
      return std::pair(Entry.second.DeviceNs, Entry.second.Count);
    };
    const auto &[Launch, Part] =
        *llvm::max_element(Sum.Launches, [&](const auto &A, const auto &B) {
          return Weight(A) < Weight(B);
        });
    // Where a line has run on several devices, any one stands for them.
    const Device *On = Next.Of.OnDevice || Run.Devices.empty()
                           ? Next.Of.OnDevice
                           : &Run.Devices.front();
    const auto Timed = static_cast<double>(Sum.Device.Sum.value_or(0));
    KernelRow Kernel{Next, 0, Launch,
                     Timed > 0 ? static_cast<double>(Part.DeviceNs) / Timed : 1,
                     On ? On->Limits : format::DeviceLimitsRecord{}};
    Kernel.Ns = Sum.Timed ? Timed * (1 + static_cast<double>(Sum.Profiled) /
                                             static_cast<double>(Sum.Timed))
                          : modelledNs(Kernel);
    Kernel.LaunchNs =
        Part.DeviceNs ? static_cast<double>(Part.DeviceNs) /
                            std::max<double>(Part.Count, 1)
                      : Kernel.Ns / static_cast<double>(Sum.Calls - Sum.Failed);
    if (metrics::waitsForOthers(Next.Of.Name))
      continue;
    AllKernelsNs += Kernel.Ns;
    if (Next.Of.From && Next.Of.From->IsDirect)
      Kernels.push_back(std::move(Kernel));
  }
}

bool Adviser::matters(uint64_t SavingNs) const {
  return SavingNs >= 100'000 &&
         SavingNs >= Run.Overall.Device.Sum.value_or(0) / 20;
}

bool Adviser::matters(double SavingNs, const KernelRow &Kernel) const {
  // A shorter kernel's time is mostly that of starting and ending.
  constexpr double ShortestNs = 5000;
  return Kernel.LaunchNs >= ShortestNs && SavingNs >= 4 * ShortestNs &&
         SavingNs >= 0.15 * Kernel.Ns && SavingNs >= 0.02 * AllKernelsNs;
}

void Adviser::say(Advice New) {
  New.By = Current;
  if (New.SavingNs)
    New.SavingNs = std::min(*New.SavingNs, New.AtStakeNs);
  // How such a library allocates and copies is not the user's to change.
  const bool IsOutOfReach =
      New.Of.From && New.Of.From->IsByRuntime && !New.IsOfRanks &&
      (New.Of.Kind == GPUINSTR_KIND_COPY || New.Of.Kind == GPUINSTR_KIND_ALLOC);
  if (New.Of.From && !IsOutOfReach)
    Said.Findings.push_back(std::move(New));
}

bool Adviser::hasAdviceOn(const Subject &Of) const {
  return llvm::any_of(Said.Findings, [&](const Advice &Known) {
    return !Known.By->IsFault && Known.Of.Name == Of.Name &&
           Known.Of.From->Where.Line == Of.From->Where.Line &&
           Known.Of.From->Where.Source == Of.From->Where.Source;
  });
}

void Adviser::apply(const Rule &Next, void (*Find)(Adviser &)) {
  Current = &Next;
  Find(*this);
}

Verdict Adviser::finish() {
  llvm::stable_sort(Said.Findings, [](const Advice &A, const Advice &B) {
    return std::tie(A.AtStakeNs, A.SavingNs) >
           std::tie(B.AtStakeNs, B.SavingNs);
  });
  llvm::append_range(Said.Notes, Run.Notes);
  return std::move(Said);
}

Verdict advise(Profile &Run) {
  Adviser Given(Run);
  const Rule *Next = Rules;
#define RULE(Name, Function, IsFault, Description)                             \
  Given.apply(*Next++, Function);
#include "advice/Rules.def"
  return Given.finish();
}

bool isOpenCL(const Subject &Of) { return Of.Api.rfind("cl", 0) == 0; }

bool isWait(const Subject &Of) {
  return Of.Kind == GPUINSTR_KIND_SYNC &&
         (llvm::StringRef(Of.Api).contains("Synchronize") ||
          Of.Api == "clFinish" || Of.Api == "clWaitForEvents");
}

bool deliversResult(const Subject &Of) {
  return Of.Kind == GPUINSTR_KIND_COPY &&
         (Of.Name == "DtoH" || Of.Name == "Map" || Of.Name == "SVM");
}

std::string nameOf(const Subject &Of) {
  constexpr size_t Longest = 40;
  if (Of.Kind == GPUINSTR_KIND_COPY)
    return Of.Name.empty() ? "the copy" : "the " + Of.Name + " copy";
  if (Of.Kind == GPUINSTR_KIND_KERNEL && !Of.Name.empty())
    return "kernel " + shortened(withoutSignature(Of.Name), Longest);
  return Labels::what(Of);
}

} // namespace gpuinstr
