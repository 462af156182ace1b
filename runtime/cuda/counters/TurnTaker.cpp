#include "cuda/counters/TurnTaker.h"

namespace gpuinstr::cuda {

TurnTaker::TurnTaker(Process &Owner, const Cupti &Tracing,
                     const Driver &DriverApi, const ProfilerApi &Api,
                     DeviceControl Device)
    : Owner(Owner), Tracing(Tracing), DriverApi(DriverApi), Api(Api),
      Device(std::move(Device)), Log(Owner.names()),
      Summary(Owner.names().define(format::CollectionRecord{})) {}

void TurnTaker::addModule(std::string_view Bytes) {
  const Cubin Code(Bytes);
  PaddedParameters<CUpti_GetCubinCrcParams> Get{};
  Get.size = ParameterSize<CUpti_GetCubinCrcParams>::Value;
  Get.cubinSize = Bytes.size();
  Get.cubin = Bytes.data();
  if (LineTable Lines(Code); !Lines.isEmpty() && !Api.GetCubinCrc(&Get))
    Log.addLines(static_cast<uint32_t>(Get.cubinCrc), std::move(Lines));
  if (!Options.MetricsReplay)
    return;
  const std::lock_guard Guard(ReplayableLock);
  const std::vector<std::string_view> Contained = Code.selfContainedFunctions();
  const std::set<std::string_view> Safe(Contained.begin(), Contained.end());
  for (const Cubin::Symbol &Next : Code.symbols())
    if (Next.IsFunction)
      (Safe.count(Next.Name) ? Replayable : NotReplayable)
          .insert(hashText(Next.Name));
}

const Rota *TurnTaker::rotaFor(CUcontext Context) {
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
    Summary->Turns =
        std::max<uint32_t>(Summary->Turns, Known->launchesPerRound());
  return Known.get();
}

// A replay restores device memory, but a printf would come out again.
bool TurnTaker::mayReplay(const Launch &Next) {
  Device.loadKernel(Next.Request.Kernel);
  const std::lock_guard Guard(ReplayableLock);
  const uint64_t Name = hashText(Next.Kernel);
  const bool IsSafe = Replayable.count(Name) && !NotReplayable.count(Name);
  if (!IsSafe)
    Owner.names().note("kernels that may call printf, malloc or assert are not "
                       "replayed, so their passes take one launch each");
  return IsSafe;
}

const Turn *TurnTaker::turnFor(Progress &Done, const Launch &Next) {
  constexpr unsigned MostOtherShapes = 256;
  const Rota *Plan = Failure.empty() ? rotaFor(Next.Context) : nullptr;
  const Turn *Due = Plan ? Plan->next(Done) : nullptr;
  for (; Due && Due->By->objectionTo(Next.Context, Next.Request);
       Due = Plan->next(Done)) {
    Owner.names().note(Due->By->objectionTo(Next.Context, Next.Request));
    ++Done.TurnsTaken;
  }
  Done.IsFinished = !Due;
  PassState &Passes = Done.Passes;
  if (!Passes.Next)
    Passes.First = Next.Request;
  if (Passes.First.Grid == Next.Request.Grid &&
      Passes.First.Block == Next.Request.Block)
    return Due;
  Owner.names().note("a metric that takes several passes needs launches of one "
                     "shape, so some kernels "
                     "may lack it; --replay gets it from one launch");
  if (++Passes.OtherShapes == MostOtherShapes) {
    Passes = {};
    ++Done.TurnsTaken;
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

bool TurnTaker::begin(Progress &Done, const Launch &Next, Gate &Others) {
  const Turn *Due = turnFor(Done, Next);
  if (!Due)
    return false;
  if (!awaitIdle(Next.Context) ||
      (Attached && AttachedTo != Next.Context && !awaitIdle(AttachedTo))) {
    Owner.names().note(
        "some launches got no counters, because earlier work had "
        "failed, or did not finish within 5 seconds");
    return false;
  }
  // Now, so that CUPTI's own thread has nothing to flush during the turn.
  Tracing.ActivityFlushAll(0);
  Done.Passes.Replays = Options.MetricsReplay && Due->Metrics &&
                        Due->Metrics->Setup.Passes > 1 && mayReplay(Next) &&
                        Others.bar();
  if (Attached != Due->By || AttachedTo != Next.Context)
    detach();

  if (Due->By->excludesTracing())
    TracingIsPaused =
        !Tracing.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (Options.MetricsCold && Due->Metrics && !Device.sweepCache(Next.Context))
    Owner.names().note("the cache could not be emptied before some launches");
  CUptiResult Result = attach(*Due->By, Next.Context);
  if (!Result)
    Result = Attached->start(Due->Metrics, Done.Passes);
  if (Result) {
    detach();
    Failure = explainCounterFailure(Tracing, Result);
    return false;
  }
  Counting = &Done;
  Current = Next;
  return true;
}

void TurnTaker::end(bool WasLaunched, bool RanAlone) {
  Progress &Done = *Counting;
  const bool Ran = Device.awaitLaunch() && WasLaunched;
  Readings Read;
  const CUptiResult Result = Attached->stop(Done.Passes, Read);
  if (Result)
    detach();
  if (WasLaunched)
    recordLaunch();
  if (Ran && !Result && RanAlone) {
    Log.add(Current.Description.Call.Operation, Current.Description.Name, Read);
    Done.TurnsTaken += Done.Passes.Next == 0;
    return;
  }
  Done.Passes = {};
  ++Done.Misses;
  if (Ran && Result)
    Failure = explainCounterFailure(Tracing, Result);
  else if (Ran)
    Owner.names().note(
        "some counters were dropped, because a launch kept other "
        "threads waiting for over 5 seconds");
}

void TurnTaker::recordLaunch() {
  const LaunchRequest &Asked = Current.Request;
  const auto Get = [&](KernelAttribute Which) {
    return DriverApi.kernelAttribute(Asked.Kernel, Which);
  };
  Work &Done = Current.Description;
  Done.Name = Owner.names().string(Current.Kernel);
  Done.Flags = format::Profiled;
  Done.Shape = format::ShapeRecord{0,
                                   0,
                                   Asked.Grid,
                                   Asked.Block,
                                   Get(KernelAttribute::Registers),
                                   Get(KernelAttribute::StaticSharedBytes),
                                   Asked.DynamicSharedBytes,
                                   Get(KernelAttribute::LocalBytes)};
  Owner.work().add({Done});
}

void TurnTaker::resumeProgram(uint64_t StartNs) {
  resumeTracing();
  const uint64_t Now = os::monotonicNs();
  if (Summary)
    Summary->Ns += Now - StartNs;
  Owner.work().addCollection(StartNs, Now);
}

void TurnTaker::resumeTracing() {
  if (!std::exchange(TracingIsPaused, false))
    return;
  if (const CUptiResult Result =
          Tracing.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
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
