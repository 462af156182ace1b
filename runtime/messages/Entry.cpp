// The exports that bracket a call of MPI or NCCL.
#include "messages/MessageLog.h"

namespace gpuinstr::messages {
namespace {

Handles &handlesOf(Process &Self) {
  // A forked child starts afresh. Those of the parent stay, as all its state
  // does.
  static std::atomic<Handles *> Shared{nullptr};
  Handles *Known = Shared;
  if (!Known || &Known->Owner != &Self) {
    auto New = std::make_unique<Handles>(Self);
    if (Shared.compare_exchange_strong(Known, New.get()))
      Known = New.release();
  }
  return *Known;
}

/// Null if nothing is recorded.
GPUINSTR_SLOW_PATH ThreadLog *prepareForMessages() {
  ThreadLog *Prepared = nullptr;
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (!Thread.backends().Messages)
      Thread.backends().Messages = new MessageLog(handlesOf(Self), Thread);
    Prepared = &Thread;
  });
  return Prepared;
}

} // namespace
} // namespace gpuinstr::messages

// NOLINTBEGIN(readability-identifier-naming): the C ABI's names
extern "C" {

// The counter is read first: that waits for all earlier instructions, and the
// rest can then overlap with MPI's own.
GPUINSTR_HOT_PATH void gpuinstr_message_begin(gpuinstr_message *message) {
  using namespace gpuinstr;
  const uint64_t Ticks = os::ticks();
  auto &Open = messages::OpenMessageCall::of(*message);
  Open.Log = nullptr;
  ThreadLog *Thread = Process::threadIfAny();
  if (!Thread || !Thread->backends().Messages)
    Thread = messages::prepareForMessages();
  if (!Thread)
    return;
  Open.Caller = &Thread->holder();
  shielded([&] { Thread->backends().Messages->begin(*message, Ticks); },
           *Open.Caller);
}

GPUINSTR_HOT_PATH void gpuinstr_message_end(gpuinstr_message *message) {
  const uint64_t Ticks = gpuinstr::os::ticks();
  if (const auto &Open = gpuinstr::messages::OpenMessageCall::of(*message);
      Open.Log)
    gpuinstr::shielded([&] { Open.Log->end(*message, Ticks); }, *Open.Caller);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
