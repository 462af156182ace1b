// Follows driver calls and graph nodes through CUPTI's callbacks, to learn
// which call each piece of work comes from. A call that no probe surrounds is
// counted here, with a path from the unwind tables.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_CALLFOLLOWER_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_CALLFOLLOWER_H

#include "core/Process.h"
#include "cuda/Waits.h"
#include "cuda/counters/CounterSession.h"
#include "cuda/cupti/GraphEdges.h"
#include "cuda/cupti/GraphNodes.h"
#include "cuda/cupti/Issuers.h"
#include "cuda/cupti/Library.h"
#include "cuda/cupti/TracedFunctions.h"

namespace gpuinstr::cuda {

class CallFollower {
public:
  CallFollower(Process &Owner, const Cupti &Api, const Driver &DriverApi,
               Topology &Devices, Waits &Marks, Correlations &Calls,
               GraphNodes &Nodes)
      : Owner(Owner), Api(Api), DriverApi(DriverApi), Devices(Devices),
        Marks(Marks), Calls(Calls), Nodes(Nodes) {}

  /// Counting is null unless counters are wanted.
  CUptiResult subscribe(CounterSession *Counting);
  void unsubscribe() { Api.Unsubscribe(Subscriber); }
  /// Any call that issued work through the driver has returned.
  void end(ThreadLog &Thread, Call &Open);

private:
  static void CUPTIAPI onCallback(void *Self, CUpti_CallbackDomain Domain,
                                  CUpti_CallbackId Id, const void *Data);
  static void CUPTIAPI onCallbackWithCounters(void *Self,
                                              CUpti_CallbackDomain Domain,
                                              CUpti_CallbackId Id,
                                              const void *Data);
  void enterCounted(CUpti_CallbackId Id, const CUpti_CallbackData &Data);
  void describeKernel(const Call &Open);
  void enableFunctions(CUpti_CallbackDomain Domain, bool All);
  bool followRepeat(CUpti_CallbackId Id, const CUpti_CallbackData &Data);
  GPUINSTR_SIDE_PATH void follow(CUpti_CallbackDomain Domain,
                                 CUpti_CallbackId Id, const void *Data);
  void onEnter(const TracedFunction &Function, const CUpti_CallbackData &Data);
  void correlate(ThreadLog &Thread, Call &Open, uint32_t Correlation);
  void onExit(const TracedFunction &Function, const CUpti_CallbackData &Data);
  Call *beginUnprobed(ThreadLog &Thread, const TracedFunction &Function,
                      const CUpti_CallbackData &Data);
  void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data);
  void enableManagedCounters();
  GPUINSTR_SLOW_PATH void noteManagedFailure();
  void onNodeCreated(uint64_t Node);
  void onNodeCloned(uint64_t Node, const CUpti_GraphData &Graph);
  void onInstantiated();
  void followEdges(CUpti_CallbackId Id, const CUpti_GraphData &Graph);
  uint64_t nodeId(CUgraphNode Node) const;

  Process &Owner;
  const Cupti &Api;
  const Driver &DriverApi;
  Topology &Devices;
  Waits &Marks;
  Correlations &Calls;
  GraphNodes &Nodes;
  GraphEdges Edges;
  CounterSession *Counters = nullptr;
  CUpti_SubscriberHandle Subscriber = nullptr;
  // By callback id.
  std::array<uint8_t, CallbackIdLimit> DriverKinds{};
  std::vector<std::optional<TracedFunction>> DriverFunctions;
  std::vector<std::optional<TracedFunction>> RuntimeFunctions;
  std::mutex CopiesLock;
  /// The nodes that each thread's latest call has copied, with its sequence
  /// number.
  std::map<uint32_t, std::pair<uint64_t, std::vector<GraphNodes::Copy>>>
      CopiesByThread;
  std::atomic<bool> CountsManaged{false};
  std::atomic<CUptiResult> ManagedFailure{CUPTI_SUCCESS};
};

} // namespace gpuinstr::cuda

#endif
