// The time between two events is longer than the work between them. This takes
// off the excess; docs/light.md has the method and its measurements.
#ifndef GPUINSTR_RUNTIME_CUDA_EVENTBIAS_H
#define GPUINSTR_RUNTIME_CUDA_EVENTBIAS_H

#include <algorithm>
#include <cstdint>
#include <optional>

namespace gpuinstr::cuda {

/// How far off a sample may still be once it has been corrected.
constexpr uint16_t RemainingBiasNs = 1000;

/// What the host saw while it put a pair of events round a call.
struct Bracketing {
  uint64_t CallNs = 0;
  /// Spent outside the call, in recording the events.
  uint64_t RecordingNs = 0;
  /// The stream had nothing to do beforehand.
  bool WasIdle = false;
  /// The device reached the first event only after the host had sent it all.
  bool WasQueued = false;
  /// The device works during the call, as it does for a copy of pageable
  /// memory.
  bool WorksInCall = false;
};

/// EmptyPairNs is the time between two events with nothing between them. Empty
/// when the host was so slow that the work's share cannot be told.
inline std::optional<uint64_t>
withoutBias(uint64_t ElapsedNs, uint64_t EmptyPairNs, const Bracketing &Seen) {
  // Fetching and starting queued work.
  constexpr uint64_t DispatchNs = 1800;
  // From the call's return until the device sees what it sent.
  constexpr uint64_t DeliveryNs = 200;
  constexpr uint64_t UsualCallNs = 5'000;
  constexpr uint64_t SlowNs = 20'000;
  const auto Less = [&](uint64_t Ns) {
    return ElapsedNs - std::min(ElapsedNs, EmptyPairNs + Ns);
  };
  if (Seen.WasQueued)
    return Less(DispatchNs);
  if (Seen.WorksInCall)
    return Less(std::min(Seen.CallNs, UsualCallNs));
  // The device waited for the host to finish the call.
  const uint64_t Ns = Less(Seen.CallNs + DeliveryNs);
  uint64_t DoubtNs = Seen.RecordingNs > SlowNs ? Seen.RecordingNs : 0;
  if (Seen.CallNs > SlowNs)
    DoubtNs += Seen.WasIdle ? SlowNs : Seen.CallNs;
  return DoubtNs * 10 > Ns ? std::nullopt : std::optional(Ns);
}

} // namespace gpuinstr::cuda

#endif
