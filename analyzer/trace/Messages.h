// A job's point-to-point messages, each with the calls at its two ends.
#ifndef GPUINSTR_ANALYZER_TRACE_MESSAGES_H
#define GPUINSTR_ANALYZER_TRACE_MESSAGES_H

#include "trace/PackedRows.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <tuple>

namespace gpuinstr {

/// The call that sent a message, or in which its receive completed.
struct MessageEnd {
  uint64_t StartNs;
  uint64_t EndNs;
  uint64_t Sequence;
  uint32_t Thread;
  uint32_t Operation;
  uint32_t ProcessIndex;
};

struct Message {
  MessageEnd Send;
  MessageEnd Receive;
  uint64_t Bytes;
  uint32_t Tag;
  /// From 0, over the whole run.
  uint64_t Index = 0;
};

using MessageVisitor = llvm::function_ref<void(const Message &)>;

/// Keeps the messages packed, because a large job has many millions. Their
/// times are stored as they were given.
class MessageStore {
public:
  /// A communicator, a sending rank and a receiving rank.
  using RouteKey = std::tuple<uint64_t, uint32_t, uint32_t>;

  /// Once for each route.
  void add(const RouteKey &Key, llvm::ArrayRef<Message> Messages);
  /// Numbers the messages, after the last call of add.
  void finish(size_t Processes);

  uint64_t size() const { return Size; }
  /// In order of Index.
  void forEach(MessageVisitor Visit) const;
  void forEachSentBy(size_t Process, MessageVisitor Visit) const;
  void forEachReceivedBy(size_t Process, MessageVisitor Visit) const;

  /// These two read only the times, which is quicker. Visit gets a message's
  /// index, and the start of its send or the end of its receive.
  template <typename Visitor>
  void forEachSendTime(size_t Process, Visitor Visit) const {
    for (const Route *Own : BySender[Process])
      forEachTime(*Own, Own->Sends, Process,
                  [&](uint64_t Index, uint64_t StartNs, uint64_t) {
                    Visit(Index, StartNs);
                  });
  }
  template <typename Visitor>
  void forEachArrivalTime(size_t Process, Visitor Visit) const {
    for (const Route *Own : ByReceiver[Process])
      forEachTime(*Own, Own->Receives, Process,
                  [&](uint64_t Index, uint64_t StartNs, uint64_t Ns) {
                    Visit(Index, StartNs + Ns);
                  });
  }

private:
  /// A call's start, its duration and its process.
  using CallTimes = PackedRows<3>;
  struct Route {
    CallTimes Sends;
    CallTimes Receives;
    PackedRows<8> Details;
    uint64_t Size = 0;
    uint64_t FirstIndex = 0;
  };
  using RoutesByProcess = std::vector<std::vector<const Route *>>;

  template <typename Visitor>
  static void unpack(const Route &Own, Visitor Visit);

  template <typename Visitor>
  static void forEachTime(const Route &Own, const CallTimes &Side,
                          size_t Process, Visitor Visit) {
    uint64_t Index = Own.FirstIndex;
    for (CallTimes::Reader Rows(Side); Rows.advance(); ++Index)
      if (Rows.row()[2] == Process)
        Visit(Index, Rows.row()[0], Rows.row()[1]);
  }

  std::map<RouteKey, Route> Routes;
  RoutesByProcess BySender;
  RoutesByProcess ByReceiver;
  uint64_t Size = 0;
};

} // namespace gpuinstr

#endif
