#ifndef GPUINSTR_RUNTIME_OPENCL_OPENCLBACKEND_H
#define GPUINSTR_RUNTIME_OPENCL_OPENCLBACKEND_H

#include "opencl/Collector.h"
#include "opencl/ProfilingFlag.h"
#include "opencl/Queues.h"
#include "opencl/twins/Session.h"

namespace gpuinstr::opencl {

class OpenCLBackend final : public Backend {
public:
  static constexpr gpuinstr_backend Id = GPUINSTR_BACKEND_OPENCL;

  explicit OpenCLBackend(Process &Owner)
      : Owner(Owner), Fakes(Owner.names()), Known(Owner, Fakes),
        Commands(Owner, Known, Recorded),
        Twins(areTwinsWanted() ? std::make_unique<TwinSession>(Owner)
                               : nullptr) {}

  GPUINSTR_SIDE_PATH void begin(ThreadLog &Thread, Call &Open) override;
  void measure(Call &Open) override;
  GPUINSTR_SIDE_PATH void end(ThreadLog &Thread, Call &Open) override;
  bool collect() override;
  /// Unfinished commands stay untimed; releasing them could block.
  void giveUpWaiting() override {}

  Collector &commands() { return Commands; }
  /// Null unless counters are asked for.
  TwinSession *twins() { return Twins.get(); }
  Queues &queues() { return Known; }
  /// Null for a queue that is not known.
  format::StreamRecord *streamRecord(void *Handle, ThreadLog &) {
    const Queue *Found = Known.find(static_cast<cl_command_queue>(Handle));
    return Found ? Found->Stream.load() : nullptr;
  }

  /// The answer to gpuinstr_opencl_query, unless the real one will do.
  std::optional<cl_int> correctQuery(unsigned Query, void (*Real)(),
                                     bool MayBeMock, void *Object, cl_uint Name,
                                     size_t Size, void *Value, size_t *SizeOut);

private:
  uint32_t nameOf(const Library *Api, const gpuinstr_probe &Probe,
                  ThreadLog &Thread);
  GPUINSTR_SLOW_PATH void beginQueueCreation(Call &Open);
  void beginOnQueue(const Library &Api, Call &Open);
  void endEnqueue(const Library &Api, ThreadLog &Thread, Call &Open,
                  Queue &Target);
  GPUINSTR_SIDE_PATH void followView(const Library &Api, gpuinstr_probe &Probe);
  GPUINSTR_SIDE_PATH void
  followInitialCopy(const Library &Api, ThreadLog &Thread, const Call &Open);
  void followEvents(const Library &Api, ThreadLog &Thread, Call &Open);
  void markEvent(Call &Open);
  /// Whether the flag that an event's or a queue's handle leads to is ours.
  static bool hasOurFlag(const Library &Api, const Queue &Target,
                         cl_command_queue Handle, cl_event Event);
  void endWait(const Library &Api, Call &Open, Queue *Target);

  Process &Owner;
  Mocks Fakes;
  Queues Known;
  RecordedEvents Recorded;
  Collector Commands;
  const std::unique_ptr<TwinSession> Twins;
  EventMarks Marks;
  std::atomic<bool> SaidUnprofiled{false};
};

} // namespace gpuinstr::opencl

#endif
