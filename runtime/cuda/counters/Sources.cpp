// Chooses between hardware counters and kernel probes.
#include "contract/Metrics.h"
#include "cuda/counters/CounterSession.h"

namespace gpuinstr::cuda {
namespace {

/// Uses the hardware, or probes from the moment that it turns out to be denied.
class EitherSource final : public CounterSession {
public:
  EitherSource(const CounterSurroundings &Given, CounterSession &Probes)
      : Probes(Probes),
        Hardware(startHardwareCounters(
            Given, [this, &Owner = Given.Owner](const std::string &Reason) {
              Owner.names().warnOnce(
                  "hardware counters are not available, so only kernels that "
                  "were built with 'gpuinstr-cc --kernel-probes' are "
                  "counted: " +
                  Reason);
              UsesProbes = true;
            })) {}

  void enableCallbacks(CUpti_SubscriberHandle Subscriber) override {
    Probes.enableCallbacks(Subscriber);
    if (Hardware)
      Hardware->enableCallbacks(Subscriber);
  }
  void onResource(CUpti_CallbackId Id,
                  const CUpti_ResourceData &Data) override {
    Probes.onResource(Id, Data);
    if (Hardware)
      Hardware->onResource(Id, Data);
  }
  // Probes follow launches and graphs from the start, in case they are needed
  // later.
  bool enter(CUpti_CallbackId Id, const CUpti_CallbackData &Data,
             const TracedFunction *Issuing, Call *Open) override {
    return (Hardware && !UsesProbes &&
            Hardware->enter(Id, Data, Issuing, Open)) ||
           Probes.enter(Id, Data, Issuing, UsesProbes ? Open : nullptr);
  }
  void leave(CUpti_CallbackId Id, const CUpti_CallbackData &Data) override {
    Probes.leave(Id, Data);
    if (Hardware)
      Hardware->leave(Id, Data);
  }
  void observe(const std::vector<Work> &Batch) override {
    current().observe(Batch);
  }
  void sampleClocks() override { current().sampleClocks(); }
  void finish() override { current().finish(); }

private:
  CounterSession &current() { return UsesProbes ? Probes : *Hardware; }

  std::atomic<bool> UsesProbes{false};
  CounterSession &Probes;
  CounterSession *const Hardware;
};

} // namespace

CounterSession *startCounters(const CounterSurroundings &Given) {
  const Settings &Options = currentRun().Options;
  const bool WantsProbes = Options.Source == CounterSource::Probes ||
                           (Options.Source == CounterSource::Either &&
                            metrics::hasProbeFigure(Options.Metrics));
  CounterSession *Probes = WantsProbes ? startTwins(Given) : nullptr;
  if (Options.Source == CounterSource::Probes && !Probes)
    warnOfNoCounters(Given.Owner,
                     "kernel probes need the driver of CUDA 12.4 or later");
  if (Options.Source == CounterSource::Probes)
    return Probes;
  if (Probes)
    return new EitherSource(Given, *Probes);
  return startHardwareCounters(Given, [&Owner = Given.Owner](
                                          const std::string &Reason) {
    warnOfNoCounters(
        Owner,
        Reason +
            ". In a program that is built with 'gpuinstr-cc "
            "--kernel-probes', --metrics accesses needs no hardware counters");
  });
}

} // namespace gpuinstr::cuda
