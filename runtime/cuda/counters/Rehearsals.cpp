#include "cuda/counters/Rehearsals.h"

namespace gpuinstr::cuda {

constexpr const char *Unsuited =
    "some graphs' kernels got no counters: the graph was updated, or has "
    "more than plain kernels, copies and memsets that may be replayed";

void Rehearsals::add(CUgraphExec Launched, CUgraph Original,
                     CUcontext Context) {
  if (!Api || !currentRun().Options.MetricsReplay)
    return;
  auto New = std::make_shared<GraphCopy>(
      *Api, Original, Context, [&](CUgraphNode Node) {
        uint64_t Id = 0;
        return Tracing.GetGraphNodeId(Node, &Id) ? 0 : Origins.operationOf(Id);
      });
  const std::lock_guard Guard(Lock);
  Copies[Launched] = std::move(New);
}

void Rehearsals::forget(CUgraphExec Launched) {
  std::unique_lock Guard(Lock);
  const auto Known = Copies.extract(Launched);
  Guard.unlock();
  if (Known)
    Known.mapped()->destroy();
}

void Rehearsals::refuse(CUgraphExec Launched) {
  forget(Launched);
  Owner.names().note(Unsuited);
}

std::shared_ptr<const GraphCopy> Rehearsals::copyOf(CUgraphExec Launched) {
  const std::lock_guard Guard(Lock);
  const auto Known = Copies.find(Launched);
  if (!currentRun().Options.MetricsReplay)
    Owner.names().note("kernels in graphs get counters only with --replay, or "
                       "from kernel probes with --counter-source probes");
  else if (Owner.memory().hasManaged())
    Owner.names().note("kernels in graphs get no counters in a program that "
                       "has managed memory");
  else if (Known == Copies.end() || Known->second->nodes().empty())
    Owner.names().note(Unsuited);
  else
    return Known->second;
  return nullptr;
}

bool Rehearsals::loadCheckpoints() {
  const auto Cupti =
      os::libraryHolding(reinterpret_cast<void *>(Tracing.GetVersion));
  void *Library =
      Cupti ? os::openLibrary(Cupti->substr(0, Cupti->rfind('/') + 1) +
                              "libcheckpoint.so")
            : nullptr;
  if (Library && os::bindSymbol(Library, "cuptiCheckpointRestore", Restore) &&
      os::bindSymbol(Library, "cuptiCheckpointFree", Free) &&
      os::bindSymbol(Library, "cuptiCheckpointSave", Save))
    return true;
  Owner.names().note("kernels in graphs get counters only if libcheckpoint.so "
                     "lies beside CUPTI");
  return false;
}

bool Rehearsals::rehearse(const GraphCopy &Graph,
                          const std::vector<TurnTaker::Launch> &Wanted,
                          TurnTaker &Taker, Gate &Others) {
  size_t End = 0;
  for (size_t I = 0; I < Wanted.size(); ++I)
    End = Wanted[I].Of ? I + 1 : End;
  for (size_t I = 0; I < End; ++I)
    if (const char *Kernel = Wanted[I].Kernel;
        Kernel && (metrics::waitsForOthers(Kernel) ||
                   !Taker.isReplayable(Kernel, Wanted[I].Request.Kernel)))
      return false;
  if (!Save && !loadCheckpoints())
    return false;
  Checkpoint Before;
  Before.Context = Wanted[End - 1].Context;
  if (!Taker.beginRehearsal(Before.Context) || !Others.bar())
    return true;
  if (const CUptiResult Result = Save(&Before)) {
    Owner.names().note("the device's memory could not be saved (" +
                       Tracing.describe(Result) + ")");
    return false;
  }
  bool Runs = true;
  for (size_t I = 0; Runs && I < End; ++I) {
    const bool IsCounted = Wanted[I].Of && Taker.begin(Wanted[I], Others);
    Runs = Graph.run(Graph.nodes()[I]);
    if (IsCounted)
      Taker.end(Runs, true);
  }
  Taker.detach();
  if (const CUptiResult Result = Restore(&Before))
    Owner.names().warnOnce(
        "memory could not be restored after a graph was replayed (" +
        Tracing.describe(Result) + "), so the program's results may be wrong");
  Free(&Before);
  return Runs;
}

} // namespace gpuinstr::cuda
