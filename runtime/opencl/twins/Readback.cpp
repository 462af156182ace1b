#include "opencl/twins/Readback.h"

namespace gpuinstr::opencl {
namespace {

void noteDoubts(const Tallied &Found, const std::string &Kernel,
                bool IsFromSample, Catalog &Names) {
  if (IsFromSample && Found.IsUneven)
    Names.note("the work-groups of " + Kernel +
               " do uneven work, so a sample of them may be far off; use "
               "--all-blocks");
  else if (IsFromSample && Found.IsMostlyUnreached)
    Names.note("most of " + Kernel +
               "'s code ran in no sampled work-group of a launch, but other "
               "groups may have run it; use --all-blocks");
  if (Found.HasOtherLateRounds)
    Names.note("in " + Kernel +
               ", the late rounds of a loop differ from those that are logged, "
               "so the figures of its sub-groups may be far off");
}

} // namespace

void Readback::add(std::unique_ptr<TwinLaunch> Launched) {
  HeldBytes += Launched->Words.size() * sizeof(uint32_t);
  const std::lock_guard Guard(Lock);
  Pending.push_back(std::move(Launched));
}

// The driver may run the program's callbacks, so no lock is held meanwhile.
bool Readback::collect() {
  if (!HeldBytes)
    return true;
  const OwnCalls Unfollowed;
  std::unique_lock Guard(Lock);
  auto Taken = std::exchange(Pending, {});
  Guard.unlock();
  for (auto Next = Taken.begin(); Next != Taken.end();)
    if (advance(**Next)) {
      HeldBytes -= (*Next)->Words.size() * sizeof(uint32_t);
      Next = Taken.erase(Next);
    } else {
      ++Next;
    }
  Guard.lock();
  Pending.splice(Pending.begin(), Taken);
  return !HeldBytes;
}

bool Readback::advance(TwinLaunch &Own) {
  // The program may end by _exit at any time, so the copy gets a moment.
  constexpr unsigned CopyMs = 50;
  const Library &Api = Own.On.Api;
  cl_int Status = statusOf(Api, Own.Event.get());
  if (Status != CL_COMPLETE)
    return Status < CL_COMPLETE;
  const uint64_t StartNs = os::monotonicNs();
  if (!Own.Queue) {
    Own.Queue.reset(
        Api.CreateCommandQueue(Own.On.Context, Own.On.Device, 0, nullptr));
    cl_event Copy = nullptr;
    if (!Own.Queue ||
        Api.EnqueueReadBuffer(Own.Queue.get(), Own.Buffer.get(), CL_FALSE, 0,
                              Own.Words.size() * sizeof(uint32_t),
                              Own.Words.data(), 0, nullptr, &Copy))
      return true;
    Own.Event.reset(Copy);
    Api.Flush(Own.Queue.get());
    Status = pollFor(Api, Copy, CopyMs);
  }
  if (Status == CL_COMPLETE)
    record(Own);
  Log.addDelay(StartNs, std::nullopt);
  return Status <= CL_COMPLETE;
}

void Readback::record(const TwinLaunch &Own) {
  const bool CountsAll = currentRun().Options.MetricsAllBlocks;
  const Tallied Found =
      tally({*Own.Program, *Own.Twin, Own.Plan, Own.Words, CountsAll},
            Own.Model, Own.Items);
  const FigureSums &Sums = Found.Sums;
  if (Sums.empty())
    return Log.refuse(Own.Of, Own.Twin->Name.c_str(),
                      "none of its work-groups left a count");
  Catalog &Names = Owner.names();
  std::map<uint32_t, uint32_t> Sources;
  const auto LineOf = [&](const Place &Where) {
    uint32_t &Source = Sources[Where.File];
    if (const SourceFile &File = Own.Program->Files.at(Where.File); !Source)
      Source = Names.deviceSource(
          {0, File.Path.empty() ? 0 : Names.string(File.Path),
           Names.sourceText(File.Text), Names.string(Own.Folder)});
    return Names.deviceLine({0, Source, Where.Line, 0, Where.Column});
  };
  TwinLog::Counts Counted{Sums.at({WholeKernel, Figure::ItemOperations}),
                          Own.Plan.Shift && !CountsAll};
  if (Counted.IsFromSample)
    Counted.Variance =
        Found.RelativeVariance * Counted.Instructions * Counted.Instructions;
  noteDoubts(Found, "kernel " + Own.Twin->Name, Counted.IsFromSample, Names);
  for (const auto &[Key, Value] : Sums) {
    const auto [Where, Which] = Key;
    const uint32_t Line =
        Where == WholeKernel ? 0 : LineOf(Own.Program->Places.at(Where));
    if (Line || Where == WholeKernel)
      Counted.Figures.push_back(
          {Line, nameOf(Which), factsOf(Which).Unit, Value});
  }
  Log.record(Own.Of, Own.Description, Counted);
}

} // namespace gpuinstr::opencl
