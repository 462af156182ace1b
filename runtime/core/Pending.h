// Keeps, in the recording, which launches are not known to have finished.
//
// A wait draws a ticket before it begins, and if it succeeds leaves the ticket
// with its stream or context. A launch notes the latest ticket as it returns.
// So a launch has finished if its stream or context holds a later ticket.
#ifndef GPUINSTR_RUNTIME_CORE_PENDING_H
#define GPUINSTR_RUNTIME_CORE_PENDING_H

#include "contract/probe.h"
#include "core/RecordingFile.h"
#include "core/Shortcuts.h"

namespace gpuinstr {

class Tickets {
public:
  explicit Tickets(format::FileHeader &Header) : Header(Header) {}

  static uint64_t draw() {
    return __atomic_add_fetch(&Latest, 1, __ATOMIC_SEQ_CST);
  }
  static uint64_t latest() { return current(Latest); }
  static const gpuinstr_u64 *latestPlace() { return &Latest; }

  void leave(uint64_t Ticket, format::StreamRecord *With) const {
    // A wait for one of the streams that share a record says nothing of the
    // rest.
    if (With &&
        With->Role != static_cast<uint32_t>(format::StreamRole::Overflow))
      raise(With->FinishedTicket, Ticket);
  }
  void leave(uint64_t Ticket, format::ContextRecord *With) const {
    if (With)
      raise(With->FinishedTicket, Ticket);
  }

  /// From now on the pending launches stay as they are, for one is to blame.
  void failDevice(int64_t Status) {
    int64_t None = 0;
    if (replace(Header.DeviceError, None, Status))
      Shortcuts::forgetAll();
  }
  bool deviceFailed() const { return current(Header.DeviceError) != 0; }

private:
  void raise(uint64_t &Finished, uint64_t Ticket) const {
    for (uint64_t Old = current(Finished);
         Old < Ticket && !deviceFailed() && !replace(Finished, Old, Ticket);) {
    }
  }

  format::FileHeader &Header;
  alignas(64) static inline gpuinstr_u64 Latest = 0;
};

/// One thread's launches of one operation, since they last were all finished.
class PendingLaunches {
public:
  /// Null for an operation that is no launch.
  format::PendingRecord *Record = nullptr;

  /// Whether the next launch is the first of a new run.
  bool allFinished() const {
    return !Record->Count ||
           (newest().Ticket != Tickets::latest() && hasFinished());
  }

  /// Before the call. The first of a run has yet to get its time and context.
  void add(bool IsFirst, const format::StreamRecord *On, uint64_t LatestNs) {
    if (IsFirst || (Stream && On != Stream)) {
      Stream = IsFirst ? On : nullptr;
      Record->Stream = Stream ? Stream->Id : 0;
    }
    if (IsFirst)
      Record->Count = 0;
    Record->Newest[Record->Count % Record->Newest.size()] = {LatestNs,
                                                             UINT64_MAX};
    publish(Record->Count, Record->Count + 1);
  }

  void setStart(uint64_t Ns) {
    newest().StartNs = Ns;
    if (Record->Count == 1)
      Record->OldestNs = Ns;
  }
  void setContext(const format::ContextRecord *In) {
    Context = In;
    Record->Context = In ? In->Id : 0;
  }

  void issued() { newest().Ticket = Tickets::latest(); }
  /// Has the wrapper do that itself.
  void leaveIssueTo(gpuinstr_probe &Probe) const {
    Probe.end_to = reinterpret_cast<gpuinstr_u64 *>(&newest().Ticket);
    Probe.end_from = Tickets::latestPlace();
  }
  /// The call failed, or was captured.
  void withdraw() { Record->Count -= Record->Count != 0; }

private:
  format::PendingLaunch &newest() const {
    return Record->Newest[(Record->Count - 1) % Record->Newest.size()];
  }
  bool hasFinished() const {
    return (Stream && current(Stream->FinishedTicket) > newest().Ticket) ||
           (Context && current(Context->FinishedTicket) > newest().Ticket);
  }

  const format::StreamRecord *Stream = nullptr;
  const format::ContextRecord *Context = nullptr;
};

} // namespace gpuinstr

#endif
