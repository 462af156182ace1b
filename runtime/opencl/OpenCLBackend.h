#ifndef GPUINSTR_RUNTIME_OPENCL_OPENCLBACKEND_H
#define GPUINSTR_RUNTIME_OPENCL_OPENCLBACKEND_H

#include "opencl/Collector.h"
#include "opencl/ProfilingFlag.h"
#include "opencl/Queues.h"

namespace gpuinstr::opencl {

class OpenCLBackend final : public Backend {
public:
  static constexpr gpuinstr_backend Id = GPUINSTR_BACKEND_OPENCL;

  explicit OpenCLBackend(Process &Owner)
      : Owner(Owner), Known(Owner), Commands(Owner) {}

  GPUINSTR_SIDE_PATH void begin(ThreadLog &Thread, Call &Open) override;
  void measure(Call &Open) override;
  GPUINSTR_SIDE_PATH void end(ThreadLog &Thread, Call &Open) override;
  bool collect() override;
  /// Unfinished commands stay untimed; releasing them could block.
  void giveUpWaiting() override {}

  /// The answer to gpuinstr_opencl_query, unless the real one will do.
  std::optional<cl_int> correctQuery(unsigned Query, void (*Real)(),
                                     void *Object, cl_uint Name, size_t Size,
                                     void *Value, size_t *SizeOut);

private:
  static void beginQueueCreation(Call &Open);
  void beginOnQueue(const Library &Api, Call &Open);
  void endEnqueue(const Library &Api, ThreadLog &Thread, Call &Open,
                  Queue &Target);
  void markEvent(Call &Open);
  void endWait(const Library &Api, Call &Open, Queue *Target);

  Process &Owner;
  Queues Known;
  Collector Commands;
  EventMarks Marks;
  std::atomic<bool> SaidUnprofiled{false};
};

} // namespace gpuinstr::opencl

#endif
