// Follows driver calls through CUPTI's callbacks, to learn
// which call each piece of work comes from. A call that no probe surrounds is
// counted here, with a path from the unwind tables.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_CALLFOLLOWER_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_CALLFOLLOWER_H

#include "core/Process.h"
#include "cuda/Waits.h"
#include "cuda/counters/CounterSession.h"
#include "cuda/cupti/GraphFollower.h"
#include "cuda/cupti/Issuers.h"
#include "cuda/cupti/SampledGraphs.h"
#include "cuda/cupti/Switches.h"
#include "cuda/cupti/TracedFunctions.h"

namespace gpuinstr::cuda {

class CallFollower {
public:
  CallFollower(Process &Owner, const Cupti &Api, const Driver &DriverApi,
               Topology &Devices, Waits &Marks, Correlations &Calls,
               GraphNodes &Nodes, Switches &Power)
      : Owner(Owner), Api(Api), DriverApi(DriverApi), Devices(Devices),
        Marks(Marks), Calls(Calls), Power(Power), Graphs(Owner, Api, Nodes) {}

  /// Counting is null unless counters are wanted.
  CUptiResult subscribe(CounterSession *Counting);
  void unsubscribe() { Api.Unsubscribe(Subscriber); }
  /// Does nothing until the driver has a context.
  void enableManagedCounters();
  /// Any call that issued work through the driver has returned.
  void end(ThreadLog &Thread, Call &Open);
  bool hasLaunchedGraphs() const { return HasLaunchedGraphs; }

private:
  static void CUPTIAPI onCallback(void *Self, CUpti_CallbackDomain Domain,
                                  CUpti_CallbackId Id, const void *Data);
  static void CUPTIAPI onCallbackWithCounters(void *Self,
                                              CUpti_CallbackDomain Domain,
                                              CUpti_CallbackId Id,
                                              const void *Data);
  void enterCounted(CUpti_CallbackId Id, const CUpti_CallbackData &Data);
  void describeKernel(const Call &Open);
  void enableFunctions(CUpti_CallbackDomain Domain, bool All,
                       std::vector<Switches::Callback> &Switched);
  bool followQuickly(CUpti_CallbackId Id, const CUpti_CallbackData &Data);
  uint64_t shortcutKey(const ThreadLog &Thread, const TracedFunction &Function,
                       const CUpti_CallbackData &Data) const;
  GPUINSTR_SLOW_PATH void followControl(Control Does,
                                        const CUpti_CallbackData &Data);
  GPUINSTR_SIDE_PATH void follow(CUpti_CallbackDomain Domain,
                                 CUpti_CallbackId Id, const void *Data);
  void guardSample(const TracedFunction &Function,
                   const CUpti_CallbackData &Data);
  void onEnter(const TracedFunction &Function, const CUpti_CallbackData &Data);
  void correlate(ThreadLog &Thread, Call &Open, uint32_t Correlation);
  void onExit(const TracedFunction &Function, const CUpti_CallbackData &Data);
  Call *beginUnprobed(ThreadLog &Thread, const TracedFunction &Function,
                      const CUpti_CallbackData &Data);
  void describeUnprobed(ThreadLog &Thread, Call &Open,
                        const CUpti_CallbackData &Data);
  void countUnprobed(ThreadLog &Thread, Call &Open);
  void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data);
  GPUINSTR_SLOW_PATH void noteManagedFailure();

  Process &Owner;
  const Cupti &Api;
  const Driver &DriverApi;
  Topology &Devices;
  Waits &Marks;
  Correlations &Calls;
  Switches &Power;
  GraphFollower Graphs;
  SampledGraphs Sampled;
  const bool IsLight = Owner.file().mode() == format::Mode::Light;
  CounterSession *Counters = nullptr;
  CUpti_SubscriberHandle Subscriber = nullptr;
  // By callback id.
  std::array<uint8_t, CallbackIdLimit> DriverKinds{};
  std::array<Control, CallbackIdLimit> Controls{};
  std::vector<std::optional<TracedFunction>> DriverFunctions;
  std::vector<std::optional<TracedFunction>> RuntimeFunctions;
  std::atomic<uint64_t> ModulesUnloaded{0};
  std::atomic<bool> CountsManaged{false};
  std::atomic<CUptiResult> ManagedFailure{CUPTI_SUCCESS};
  std::atomic<bool> HasLaunchedGraphs{false};
};

} // namespace gpuinstr::cuda

#endif
