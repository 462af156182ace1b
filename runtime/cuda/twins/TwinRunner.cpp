#include "cuda/twins/TwinRunner.h"

#include "contract/Metrics.h"
#include "cuda/counters/CountedLaunch.h"
#include "cuda/twins/Figures.h"

namespace gpuinstr::cuda {

/// With no Results, it only clears the table.
bool TwinRunner::gather(Substitution &Own, CUdeviceptr Results) const {
  uint32_t Shift = twins::Gather;
  std::vector<void *> Arguments(Own.Arguments.begin(), Own.Arguments.end() - 2);
  Arguments.insert(Arguments.end(), {&Results, &Shift});
  const auto &Block = Own.Request.Block;
  const auto Blocks = static_cast<unsigned>(
      (Own.Counts.Counters - 1) / Own.Request.threadsInBlock() + 1);
  return !Api.LaunchKernel(Own.Replacement.Function, Blocks, 1, 1, Block[0],
                           Block[1], Block[2], 0, Own.Stream, Arguments.data(),
                           nullptr);
}

std::unique_ptr<Substitution>
TwinRunner::begin(CUcontext Context, CUstream Stream, const char *Kernel,
                  const LaunchRequest &Request, const Work &Description) {
  Schedule::Series *Of =
      Log.seriesDue({Kernel, 0, Request.hashOfShape(),
                     Request.blocks() * Request.threadsInBlock()},
                    Description);
  if (!Of)
    return nullptr;
  const RelaxedCapture Relaxed(DriverApi);
  const Twin Found = findTwin(Api, Known, Kernel, Request, MayKernelWait);
  if (!Found.Function) {
    Of->IsRefused = true;
    if (Found.Refusal.empty())
      Owner.names().note(NotBuilt);
    else
      Log.refuse(*Of, Kernel, Found.Refusal);
    return nullptr;
  }
  harvest();
  std::unique_lock Guard(Lock);
  const std::vector<Tables::Room> Spare = std::exchange(Read, {});
  Guard.unlock();
  Guard = std::unique_lock(MemoryLock);
  std::for_each(Spare.begin(), Spare.end(), Tables::giveBack);
  const std::optional<Tables::Room> Room =
      Memory.take(Context, Found.About->Counters);
  if (!Room)
    Owner.names().note(
        Memory.lacksMemory()
            ? "kernel probes found no room for 8 MiB of counters on a device"
            : "some launches were not counted, because many counted ones were "
              "under way");
  Guard.unlock();
  if (!Room)
    return nullptr;
  auto Own = std::make_unique<Substitution>(
      Substitution{Found, *Room, Request, Stream, Description, Of,
                   Options.MetricsAllBlocks ? 0 : shiftFor(Request.blocks())});
  describeCounted(Kernel, Request, DriverApi, Owner.names(), Own->Description);
  Own->Arguments.assign(Request.Arguments,
                        Request.Arguments + Found.About->Parameters);
  Own->Arguments.insert(
      Own->Arguments.end(),
      {&Own->Counts.Table, &Own->Counts.Results, &Own->Shift});
  // The first clearing also shows that the twin can be launched.
  if ((Room->IsClear && Of->HasRunTwin) || gather(*Own, 0))
    return Own;
  Log.refuse(*Of, Kernel, "its twin cannot be launched");
  const std::lock_guard Again(MemoryLock);
  Tables::cancel(*Room);
  return nullptr;
}

// The room is in use until the results arrive, even if the launch has failed.
void TwinRunner::end(std::unique_ptr<Substitution> Own, bool WasLaunched) {
  const RelaxedCapture Relaxed(DriverApi);
  const bool WillArrive = gather(*Own, Own->Counts.Results);
  const std::lock_guard Guard(Lock);
  Own->Of->HasRunTwin = true;
  if (!WasLaunched)
    Own->Of = nullptr;
  if (WillArrive)
    Pending.push_back(std::move(Own));
}

void TwinRunner::noteLaunch(const char *Kernel) {
  if (MayKernelWait)
    return;
  const auto All =
      Kernel ? Known.of(Kernel) : std::vector<const twins::Manifest *>();
  if (All.empty() || std::any_of(All.begin(), All.end(), [](const auto *About) {
        return About->MayAwaitBlocks || !About->Refusal.empty();
      }))
    MayKernelWait = true;
}

void TwinRunner::harvest() {
  const std::lock_guard Guard(Lock);
  Pending.remove_if([&](const std::unique_ptr<Substitution> &Own) {
    const std::vector<uint64_t> Counts = Own->Counts.counts();
    if (Counts.empty())
      return false;
    if (Own->Of)
      record(*Own, Counts.data());
    Read.push_back(Own->Counts);
    return true;
  });
}

void TwinRunner::record(const Substitution &Own, const uint64_t *Counts) {
  Catalog &Names = Owner.names();
  if (!Counts[twins::SampledBlocks]) {
    Own.Of->IsRefused = true;
    return Names.note("kernel probes counted nothing: this driver has run the "
                      "original in place of its twin");
  }
  const twins::Manifest &About = *Own.Replacement.About;
  const ProbeFigures Figures = figuresFrom(About, Counts, Own.Request.blocks());
  std::vector<uint32_t> Lines = {0};
  for (const twins::Manifest::Place &Next : About.Places)
    Lines.push_back(Names.deviceLine(
        {0, Names.deviceSource({0, Names.string(About.Texts[Next.File])}),
         Next.Line, Lines[Next.Caller]}));
  TwinLog::Counts Counted{
      Figures.at({0, metrics::inside::PtxInstructions}).Value, Own.Shift != 0};
  for (const auto &[Key, Figure] : Figures)
    if (!Key.first || Lines[Key.first])
      Counted.Figures.push_back(
          {Lines[Key.first], Key.second, Figure.Unit, Figure.Value});
  Log.record(*Own.Of, Own.Description, Counted);
}

} // namespace gpuinstr::cuda
