#include "cuda/counters/TurnTaker.h"

#include "cuda/counters/CountedLaunch.h"

namespace gpuinstr::cuda {

TurnTaker::TurnTaker(Process &Owner, const Cupti &Tracing,
                     const Driver &DriverApi, const ProfilerApi &Api,
                     DeviceControl Device, Candidates &Choices)
    : Owner(Owner), Tracing(Tracing), DriverApi(DriverApi), Api(Api),
      Device(std::move(Device)), Choices(Choices), Log(Owner.names()),
      Summary(Owner.names().define(format::CollectionRecord{})) {}

void TurnTaker::addModule(std::string_view Bytes) {
  const Cubin Code(Bytes);
  PaddedParameters<CUpti_GetCubinCrcParams> Get{};
  Get.size = ParameterSize<CUpti_GetCubinCrcParams>::Value;
  Get.cubinSize = Bytes.size();
  Get.cubin = Bytes.data();
  if (LineTable Lines(Code); !Lines.isEmpty() && !Api.GetCubinCrc(&Get))
    Log.addLines(static_cast<uint32_t>(Get.cubinCrc), std::move(Lines),
                 Opcodes(Code));
  Kernels.add(Code);
}

Rota *TurnTaker::rotaFor(CUcontext Context) {
  uint32_t Ordinal = 0;
  Tracing.GetDeviceId(Context, &Ordinal);
  std::unique_ptr<Rota> &Known = Rotas[Ordinal];
  if (Known)
    return Known.get();
  CUptiResult Result = CUPTI_SUCCESS;
  if (const auto Chip = Api.openCatalog(Context, Ordinal, Result))
    Known = Rota::plan(Api, *Chip, Ordinal, Options, Failure);
  else
    Failure = explainCounterFailure(Tracing, Result);
  if (Known && Summary)
    Summary->Turns = std::max<uint32_t>(
        Summary->Turns,
        Known->turns(Options.MetricsReplay && Api.seesKernels()).Launches);
  return Known.get();
}

// A replay restores device memory, but a printf would come out again.
bool TurnTaker::isReplayable(const char *Kernel, void *Handle) {
  Device.loadKernel(Handle);
  return Kernels.of(Kernel).IsSelfContained;
}

bool TurnTaker::plan(Collection &Own, const Launch &Next) {
  Rota *OfDevice = rotaFor(Next.Context);
  if (!OfDevice)
    return false;
  if (Options.MetricsReplay && Api.seesKernels()) {
    Own.Replays = isReplayable(Next.Kernel, Next.Request.Kernel);
    if (!Own.Replays)
      Owner.names().note(
          "kernels that may call printf, malloc or assert are not "
          "replayed, so their passes take one launch each");
  }
  Own.Plan = &OfDevice->turns(Own.Replays);
  Own.Operation = Next.Description.Call.Operation;
  const auto Guard = Choices.lock();
  std::vector<bool> AreJoined;
  AreJoined.reserve(Own.Plan->Turns.size());
  for (const Turn &Each : Own.Plan->Turns)
    AreJoined.push_back(Each.Metrics != nullptr);
  // One pass gives no verdict, and its mean over any launches is still true.
  const Turn &First = Own.Plan->Turns.front();
  const bool IsOnePass =
      AreJoined.size() == 1 &&
      !(Own.Replays && First.Metrics && First.Metrics->Setup.Passes > 1);
  Next.Of->Done.emplace(AreJoined, Own.Plan->Rounds, IsOnePass);
  Choices.setLaunchesNeeded(Own.Replays ? 1 : Own.Plan->Launches);
  return true;
}

const char *TurnTaker::objectionTo(const Turn &Due, const Launch &Next) const {
  if (Due.Is == Turn::Kind::Stalls && Patched.count(hashText(Next.Kernel)))
    return "stalls are sampled only in the first shape and call path of a "
           "kernel, before other counters have patched it";
  return Due.By->objectionTo(Next.Context, Next.Request);
}

const Turn *TurnTaker::turnFor(Collection &Own, const Launch &Next) {
  if (!Failure.empty() || (!Own.Plan && !plan(Own, Next)))
    return nullptr;
  const std::vector<Turn> &Turns = Own.Plan->Turns;
  if (Own.Passes.Next)
    return &Turns[Own.Turn];
  const auto Guard = Choices.lock();
  Progress &Done = *Next.Of->Done;
  // The hardware is slow to set up for another turn, so kernels go on from the
  // last one taken. But one that may never run again is best served by the
  // first in its list, and stalls must come first.
  size_t From = 0;
  if (Done.hasStarted() ||
      (Turns.front().Is != Turn::Kind::Stalls && !Own.Replays &&
       Choices.isThrifty(Owner.work().collectionNs())))
    for (size_t Index = 0; Index < Turns.size(); ++Index)
      From = &Turns[Index] == LastTurn ? Index : From;
  while (const std::optional<size_t> Due = Done.next(From)) {
    const char *Objection = objectionTo(Turns[*Due], Next);
    if (!Objection)
      return &Turns[Own.Turn = *Due];
    Owner.names().note(Objection);
    Done.skip(*Due);
  }
  return nullptr;
}

bool TurnTaker::awaitIdle(CUcontext Context) {
  constexpr unsigned MostTimeOuts = 3;
  auto Result = DeviceControl::Wait::Failed;
  Device.within(Context, [&] {
    Result = Device.awaitEarlierWork(Context, CounterPatienceMs);
  });
  if (Result == DeviceControl::Wait::TimedOut && ++TimeOuts == MostTimeOuts)
    Failure = "earlier work has outlasted a wait of 5 seconds three times; "
              "choose other launches with --kernels";
  return Result == DeviceControl::Wait::Idle;
}

bool TurnTaker::awaitAllIdle(CUcontext Context) {
  if (!awaitIdle(Context) ||
      (Attached && AttachedTo != Context && !awaitIdle(AttachedTo))) {
    Owner.names().note(
        "some launches got no counters, because earlier work had "
        "failed, or did not finish within 5 seconds");
    return false;
  }
  // Now, so that CUPTI's own thread has nothing to flush during the turn.
  Tracing.ActivityFlushAll(0);
  return true;
}

bool TurnTaker::beginRehearsal(CUcontext Context) {
  if (!Failure.empty() || !awaitAllIdle(Context))
    return false;
  detach();
  for (const CUpti_ActivityKind Kind : WorkKinds)
    pauseTracing(Kind);
  return IsRehearsing = true;
}

bool TurnTaker::begin(const Launch &Next, Gate &Others) {
  Collection &Own = Collections[Next.Of];
  const Turn *Due = turnFor(Own, Next);
  if (!Due || !awaitAllIdle(Next.Context))
    return false;
  Own.Passes.Replays =
      Own.Replays && Due->Metrics && Due->Metrics->Setup.Passes > 1;
  if (Own.Passes.Replays && !Others.bar())
    return false;
  if (Attached != Due->By || AttachedTo != Next.Context)
    detach();

  if (Due->By->excludesTracing())
    pauseTracing(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (Options.MetricsCold && Due->Metrics && !Device.sweepCache(Next.Context))
    Owner.names().note("the cache could not be emptied before some launches");
  CUptiResult Result = attach(*Due->By, Next.Context);
  if (!Result)
    Result = Attached->start(Due->Metrics, Own.Passes);
  if (Result) {
    detach();
    Failure = explainCounterFailure(Tracing, Result);
    return false;
  }
  if (Due->Is == Turn::Kind::Accesses ||
      (Due->Metrics &&
       std::any_of(Due->Metrics->Members.begin(), Due->Metrics->Members.end(),
                   metrics::isInSoftware)))
    Patched.insert(hashText(Next.Kernel));
  LastTurn = Due;
  Current = Next;
  return true;
}

void TurnTaker::end(bool WasLaunched, bool RanAlone) {
  constexpr unsigned MostMisses = 4;
  Collection &Own = Collections[Current.Of];
  const bool Ran = Device.awaitLaunch() && WasLaunched;
  Readings Read;
  const CUptiResult Result = Attached->stop(Own.Passes, Read);
  if (Result)
    detach();
  if (WasLaunched)
    describeCounted(Current.Kernel, Current.Request, DriverApi, Owner.names(),
                    Current.Description);
  if (WasLaunched && !IsRehearsing)
    Counted = Current.Description;
  if (Ran && !Result && RanAlone) {
    if (!Own.Passes.Next)
      keep(Own, std::move(Read));
    return;
  }
  Own.Passes = {};
  if (Ran && Result)
    Failure = explainCounterFailure(Tracing, Result);
  else if (Ran)
    Owner.names().note(
        "some counters were dropped, because a launch kept other "
        "threads waiting for over 5 seconds");
  const auto Guard = Choices.lock();
  Current.Of->IsDropped = ++Own.Misses >= MostMisses;
}

void TurnTaker::keep(Collection &Own, Readings Read) {
  auto Guard = Choices.lock();
  const size_t Kind = Current.Of->Done->finish(Own.Turn, Read.Seen);
  const Workload Seen = Current.Of->Done->work(Kind);
  const bool IsWhole = Current.Of->Done->isWhole(Kind);
  // CUPTI joins these passes itself, so they cannot be compared.
  if (LastTurn->Metrics && LastTurn->Metrics->Setup.Passes > 1 &&
      !Own.Replays && Current.Of->hasVaried()) {
    Read.Whole.clear();
    Read.Loss = "a metric that takes several passes needs launches that do the "
                "same work, so some kernels lack it; --replay gets it from one "
                "launch";
  }
  Guard.unlock();
  if (Kind == Own.Records.size())
    Own.Records.push_back(Owner.names().define(format::CountedWorkRecord{
        0, Owner.work().defineShape(Current.Description), 0, 0, 0, 0}));
  format::CountedWorkRecord *Record = Own.Records[Kind];
  if (!Record)
    return Owner.names().note(CounterTotals::NoRoom);
  Record->Flags = IsWhole ? 0 : format::LacksPasses;
  if (Kernels.of(Current.Kernel).IsDebugBuild)
    Record->Flags |= format::IsDebugBuild;
  ++Record->Launches;
  Record->Instructions = static_cast<uint64_t>(Seen.Instructions);
  Record->Ns = static_cast<uint64_t>(Seen.Ns);
  Log.add(
      CounterTotals::keyOf(Own.Operation, Current.Description.Name, Record->Id),
      Read);
}

void TurnTaker::resumeProgram(uint64_t StartNs) {
  resumeTracing();
  IsRehearsing = false;
  const uint64_t Now = os::monotonicNs();
  if (Summary)
    Summary->Ns += Now - StartNs;
  Owner.work().addCollection(StartNs, Now, std::exchange(Counted, {}));
}

void TurnTaker::pauseTracing(CUpti_ActivityKind Kind) {
  if (!Paused.count(Kind) && !Tracing.ActivityDisable(Kind))
    Paused.insert(Kind);
}

void TurnTaker::resumeTracing() {
  for (const CUpti_ActivityKind Kind : std::exchange(Paused, {}))
    if (const CUptiResult Result = Tracing.ActivityEnable(Kind))
      Failure = "kernels could not be timed again after them (" +
                Tracing.describe(Result) + ")";
}

CUptiResult TurnTaker::attach(Collector &Next, CUcontext Context) {
  if (Attached)
    return CUPTI_SUCCESS;
  Attached = &Next;
  AttachedTo = Context;
  return Next.attach(Context);
}

void TurnTaker::detach() {
  if (Attached)
    Device.within(AttachedTo, [this] { Attached->detach(); });
  Attached = nullptr;
  AttachedTo = nullptr;
}

void TurnTaker::release() {
  if (Attached && awaitIdle(AttachedTo))
    detach();
}

void TurnTaker::forget(CUcontext Context) {
  if (AttachedTo == Context)
    std::exchange(Attached, nullptr)->detach();
  AttachedTo = Attached ? AttachedTo : nullptr;
  Device.forget(Context);
  for (const auto &[Ordinal, Plan] : Rotas)
    if (Plan)
      Plan->forget(Context);
}

} // namespace gpuinstr::cuda
