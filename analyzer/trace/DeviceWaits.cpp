#include "trace/DeviceWaits.h"

namespace gpuinstr {
namespace {

class WaitFinder {
public:
  WaitFinder(std::vector<StepId> Work, Steps &Into)
      : Into(Into), All(Into.All), ByEnd(std::move(Work)) {
    // A graph's nodes run on streams of their own, but others wait for them as
    // for the stream of the launch.
    for (const StepId Id : ByEnd)
      if (const StepId Call = All[Id].Previous; Call != NoStep)
        Queues[streamOf(Call, Id)].push_back({Call, Id, Id});
      else if (wasIssuedBeforeTheLog(Id))
        Queues[All[Id].Of->OnStream].push_back({0, Id, Id});
    for (auto &[Which, Queue] : Queues) {
      llvm::stable_sort(Queue, [](const Entry &A, const Entry &B) {
        return A.Issuer < B.Issuer;
      });
      for (size_t I = 1; I < Queue.size(); ++I)
        if (All[Queue[I - 1].Latest].EndNs > All[Queue[I].Work].EndNs)
          Queue[I].Latest = Queue[I - 1].Latest;
    }
    llvm::stable_sort(
        ByEnd, [&](StepId A, StepId B) { return All[A].EndNs < All[B].EndNs; });
  }

  void addStreamOrder() {
    for (const auto &[Which, Queue] : Queues)
      for (size_t I = 0; I < Queue.size(); ++I) {
        const auto [Issuer, Work, Latest] = Queue[I];
        if (I && couldHoldUp(Queue[I - 1].Latest, Work))
          Into.await(Work, Queue[I - 1].Latest);
        if (All[Work].Previous == NoStep)
          continue;
        // A copy may block although its call is asynchronous.
        if (All[Issuer].Of->Means.has(Trait::Blocks) ||
            All[Issuer].Of->Kind != GPUINSTR_KIND_KERNEL)
          awaitIfEnded(Issuer, Work);
      }
  }

  void addEventWait(StepId Waiter, StepId Producer) {
    awaitSignal(Waiter, signalOf(Producer));
    // An event in CUDA's default stream stands for the other streams' work too.
    // The limit keeps the cost linear.
    constexpr size_t MostStreams = 64;
    const Subject &Of = *All[Producer].Of;
    if (!Of.OnStream || Of.OnStream->Role != format::StreamRole::Default)
      return;
    if (Queues.size() > MostStreams)
      return awaitSignal(Waiter,
                         lastToEnd(All[Waiter].EndNs, Of.OnDevice, Producer));
    for (const auto &[Which, Queue] : Queues)
      if (Which != Of.OnStream &&
          All[Queue.front().Work].Of->OnDevice == Of.OnDevice)
        awaitSignal(Waiter, latestUpTo(Which, Producer));
  }

  void addBlockingCall(StepId Call) {
    const Subject &Of = *All[Call].Of;
    const bool IsCudaFree = Of.Kind == GPUINSTR_KIND_FREE && !Of.OnStream &&
                            Of.Means.Family == ApiFamily::Cuda;
    if (Of.Means.has(Trait::Blocks) && Of.OnStream)
      awaitIfEnded(Call, latestUpTo(Of.OnStream, Call));
    // CUDA's default stream waits for the device's other streams too.
    const bool WaitsForAll =
        Of.OnStream ? Of.OnStream->Role == format::StreamRole::Default
                    : !All[Call].WaitsForEvents;
    if (IsCudaFree || (Of.Means.has(Trait::Blocks) && WaitsForAll))
      Into.await(Call, lastToEnd(All[Call].EndNs + SlackNs, Of.OnDevice, Call));
  }

  /// Work that starts late for no recorded reason has waited for the device, or
  /// for a stream with which the default stream synchronizes.
  void addWaitsForTheDevice() {
    for (const StepId Id : ByEnd) {
      const Step &Own = All[Id];
      const uint64_t ReadyNs =
          std::max(Own.Previous == NoStep ? 0 : All[Own.Previous].EndNs,
                   Own.Awaited == NoStep ? 0 : All[Own.Awaited].EndNs);
      const uint64_t LateNs = minus(Own.StartNs, ReadyNs);
      if (LateNs <= SlackNs)
        continue;
      if (const StepId Other = lastToEnd(Own.StartNs, Own.Of->OnDevice, NoStep);
          Other != NoStep && minus(All[Other].EndNs, ReadyNs) > LateNs / 2)
        Into.await(Id, Other);
    }
  }

private:
  struct Entry {
    StepId Issuer;
    StepId Work;
    /// Of this work and all that was issued before it, that which ends last.
    StepId Latest;
  };

  /// A flight recorder may keep queued work and drop the call that issued it.
  bool wasIssuedBeforeTheLog(StepId Work) const {
    const Process *Owner = All[Work].Of->In;
    return All[Work].Previous == NoStep && Owner &&
           Owner->Recorded->keptFromNs();
  }

  void awaitSignal(StepId Waiter, StepId Signal) {
    const Subject &Of = *All[Waiter].Of;
    if (Signal == NoStep)
      return;
    if (Of.Means.has(Trait::Blocks))
      awaitIfEnded(Waiter, Signal);
    if (const llvm::ArrayRef<Entry> Later = issuedFrom(Of.OnStream, Waiter);
        !Later.empty() && couldHoldUp(Signal, Later.front().Work))
      Into.await(Later.front().Work, Signal);
  }

  const Stream *streamOf(StepId Call, StepId Work) const {
    const Stream *Asked = All[Call].Of->OnStream;
    return Asked ? Asked : All[Work].Of->OnStream;
  }

  /// The work that this call and later ones issued to a stream.
  llvm::ArrayRef<Entry> issuedFrom(const Stream *Which, StepId Call) const {
    const auto Queue = Queues.find(Which);
    if (!Which || Queue == Queues.end())
      return {};
    return llvm::ArrayRef(Queue->second)
        .drop_front(llvm::partition_point(
                        Queue->second,
                        [&](const Entry &Own) { return Own.Issuer < Call; }) -
                    Queue->second.begin());
  }

  StepId latestUpTo(const Stream *Which, StepId Call) const {
    const auto Queue = Queues.find(Which);
    if (!Which || Queue == Queues.end())
      return NoStep;
    const size_t Earlier =
        Queue->second.size() - issuedFrom(Which, Call + 1).size();
    return Earlier ? Queue->second[Earlier - 1].Latest : NoStep;
  }

  /// The work whose end completes a call's event. An OpenCL command has its
  /// own, whereas a marker or a CUDA event stands for all earlier work in its
  /// stream.
  StepId signalOf(StepId Producer) const {
    const Stream *Which = All[Producer].Of->OnStream;
    const llvm::ArrayRef<Entry> Later = issuedFrom(Which, Producer);
    return !Later.empty() && Later.front().Issuer == Producer
               ? Later.front().Work
               : latestUpTo(Which, Producer);
  }

  /// In an out-of-order queue, earlier work may run alongside. In a CUDA
  /// stream, a kernel that starts early still waits for the one before it.
  bool couldHoldUp(StepId Earlier, StepId Work) const {
    const Step &First = All[Earlier];
    const Step &Own = All[Work];
    return First.StartNs < Own.StartNs &&
           (First.EndNs <= Own.StartNs ||
            (!Own.Of->isOpenCL() && First.Previous != Own.Previous &&
             First.EndNs <= Own.EndNs));
  }

  void awaitIfEnded(StepId Call, StepId Work) {
    if (Work != NoStep && All[Work].EndNs <= All[Call].EndNs + SlackNs)
      Into.await(Call, Work);
  }

  /// The work on a device that ended last by a time, of that which was issued
  /// up to a call. Null stands for any device, and NoStep for any call.
  StepId lastToEnd(uint64_t Ns, const Device *On, StepId UpTo) const {
    // Work from other devices and threads can lie in between, but not much.
    constexpr size_t MostSkipped = 256;
    const size_t Ended =
        llvm::partition_point(ByEnd,
                              [&](StepId Id) { return All[Id].EndNs <= Ns; }) -
        ByEnd.begin();
    for (const StepId Id : llvm::reverse(
             llvm::ArrayRef(ByEnd).take_front(Ended).take_back(MostSkipped)))
      if ((!On || All[Id].Of->OnDevice == On) &&
          (All[Id].Previous <= UpTo || wasIssuedBeforeTheLog(Id)))
        return Id;
    return NoStep;
  }

  Steps &Into;
  const std::deque<Step> &All;
  std::vector<StepId> ByEnd;
  /// Each stream's work, in the order of issue.
  std::map<const Stream *, std::vector<Entry>> Queues;
};

} // namespace

void addDeviceWaits(IssuedWork Issued, StepId First, Steps &Into) {
  WaitFinder Finder(std::move(Issued.Work), Into);
  Finder.addStreamOrder();
  for (const auto [Waiter, Producer] : Issued.EventWaits) {
    Finder.addEventWait(Waiter, Producer);
    Into.All[Waiter].WaitsForEvents = true;
  }
  for (StepId Id = First; Id < Into.All.size(); ++Id)
    if (!Into.All[Id].IsWork)
      Finder.addBlockingCall(Id);
  Finder.addWaitsForTheDevice();
}

} // namespace gpuinstr
