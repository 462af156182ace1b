// Puts twins in the place of kernels, by changing the parameters of the driver
// call that launches them.
#include "cuda/counters/CallEffects.h"
#include "cuda/counters/CounterSession.h"
#include "cuda/twins/TwinGraphs.h"

namespace gpuinstr::cuda {
namespace {

/// What twins have taken of the driver call that this thread is in.
struct TakenCall {
  uint64_t StartNs;
  std::unique_ptr<Substitution> Launch;
  TwinGraphs::Turn Nodes;
};
thread_local TakenCall *OwnTakenCall = nullptr;

class TwinSession final : public CounterSession {
public:
  TwinSession(const CounterSurroundings &Given, const TwinApi &Loaded)
      : Owner(Given.Owner), Tracing(Given.Tracing), DriverApi(Given.DriverApi),
        Api(Loaded), Runner(Owner, DriverApi, Api),
        Graphs(Owner, Tracing, DriverApi, Api, Given.Nodes, Runner) {}

  void enableCallbacks(CUpti_SubscriberHandle Subscriber) override {
    Effects.enable(Tracing, Subscriber);
  }
  void onResource(CUpti_CallbackId Id,
                  const CUpti_ResourceData &Data) override {
    if (const std::string_view Code = loadedModule(Id, Data); !Code.empty())
      Runner.addModule(Code);
  }
  bool enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
             const TracedFunction *Issuing, Call *Open) override;
  void leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) override;
  void observe(const std::vector<Work> &) override { Runner.harvest(); }
  void sampleClocks() override { Runner.harvest(); }
  void finish() override;

private:
  /// Returns whether a twin has replaced the call's kernel.
  bool take(const CUpti_CallbackData &Data, const TracedFunction *Issuing,
            Call *Open);
  void followGraphs(Effect Does, const CUpti_CallbackData &Data);

  Process &Owner;
  const Cupti &Tracing;
  const Driver &DriverApi;
  const TwinApi Api;
  CallEffects Effects;
  TwinRunner Runner;
  TwinGraphs Graphs;
  std::atomic<bool> HasFinished{false};
};

void TwinSession::followGraphs(Effect Does, const CUpti_CallbackData &Data) {
  if (Does == Effect::ChangesGraph) {
    Graphs.forget(graphIn(Data));
  } else if (Does == Effect::DestroysNode) {
    Graphs.forgetAll();
  } else if (Does == Effect::DestroysGraph) {
    auto *Doomed =
        static_cast<CUgraph *>(const_cast<void *>(Data.functionParams));
    *Doomed = Graphs.spare(*Doomed);
  }
}

bool TwinSession::enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
                        const TracedFunction *Issuing, Call *Open) {
  const OwnCalls Unfollowed;
  followGraphs(Effects[Id], Data);
  if (!Issuing || !(Issuing->Kind == GPUINSTR_KIND_GRAPH ||
                    (Issuing->ReadLaunch && Data.symbolName)))
    return false;
  const bool IsReplaced = Open && Data.context && !Open->Ignored &&
                          Open->Counted && !OwnTakenCall && !HasFinished &&
                          take(Data, Issuing, Open);
  Runner.noteLaunch(Issuing->ReadLaunch ? Data.symbolName : nullptr);
  return IsReplaced;
}

bool TwinSession::take(const CUpti_CallbackData &Data,
                       const TracedFunction *Issuing, Call *Open) {
  gpuinstr_probe Probe{};
  Probe.flags = Issuing->Flags;
  Issuing->Describe(Data.functionParams, Probe);
  // A captured launch is counted when its graph runs.
  if (DriverApi.isCapturing(streamOf(Probe)).value_or(true))
    return false;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a probe keeps handles as numbers
  auto *Stream = reinterpret_cast<CUstream>(streamOf(Probe));
  TakenCall Taken{os::monotonicNs(), nullptr, {}};
  if (Issuing->ReadLaunch)
    Taken.Launch =
        Runner.begin(Data.context, Stream, Data.symbolName,
                     Issuing->ReadLaunch(Data.functionParams), workOf(*Open));
  else
    Taken.Nodes = Graphs.begin(graphIn(Data), Data.context, Stream, *Open);
  if (!Taken.Launch && Taken.Nodes.Taken.empty())
    return false;
  OwnTakenCall = new TakenCall(std::move(Taken));
  Substitution *Launch = OwnTakenCall->Launch.get();
  if (Launch)
    Launch->Request.redirect(Launch->Replacement.Function,
                             Launch->Arguments.data());
  else if (Open->HostWeight)
    Open->StartNs = os::monotonicNs();
  return Launch != nullptr;
}

void TwinSession::leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) {
  const OwnCalls Unfollowed;
  const auto Succeeded = [&] {
    return !*static_cast<const CUresult *>(Data.functionReturnValue);
  };
  if (Effects[Id] == Effect::InstantiatesGraph && Succeeded()) {
    const auto [Made, Original] =
        *static_cast<const Instantiation *>(Data.functionParams);
    Graphs.add(*Made, Original, Data.context);
  }
  const std::unique_ptr<TakenCall> Taken(std::exchange(OwnTakenCall, nullptr));
  if (!Taken)
    return;
  std::optional<Work> Counted;
  if (Taken->Launch) {
    const LaunchRequest &Asked = Taken->Launch->Request;
    Asked.redirect(Asked.Kernel, Asked.Arguments);
    if (Succeeded())
      Counted = Taken->Launch->Description;
    Runner.end(std::move(Taken->Launch), Succeeded());
  } else {
    Graphs.end(std::move(Taken->Nodes), Succeeded());
  }
  Runner.log().addDelay(Taken->StartNs, Counted);
}

void TwinSession::finish() {
  Runner.harvest();
  if (!HasFinished.exchange(true) && Runner.log().hasMatchedNoKernel())
    warnOfNoMatch(Owner);
}

} // namespace

CounterSession *startTwins(const CounterSurroundings &Given) {
  if (const std::optional<TwinApi> Api = TwinApi::load())
    return new TwinSession(Given, *Api);
  return nullptr;
}

} // namespace gpuinstr::cuda
