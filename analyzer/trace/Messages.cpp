#include "trace/Messages.h"

#include "support/Invariant.h"

namespace gpuinstr {

void MessageStore::add(const RouteKey &Key, llvm::ArrayRef<Message> Messages) {
  if (Messages.empty())
    return;
  const auto [Entry, IsNew] = Routes.try_emplace(Key);
  invariant(IsNew, "each route is added once");
  Route &Own = Entry->second;
  Own.Size = Messages.size();
  const auto TimesOf = [&](MessageEnd Message::*Side) {
    return CallTimes(Messages.size(), [&](size_t I) -> CallTimes::Values {
      const MessageEnd &End = Messages[I].*Side;
      return {End.StartNs, End.EndNs - End.StartNs, End.ProcessIndex};
    });
  };
  Own.Sends = TimesOf(&Message::Send);
  Own.Receives = TimesOf(&Message::Receive);
  // The columns that change most often come first, which keeps the mask short.
  Own.Details = {Messages.size(), [&](size_t I) -> PackedRows<8>::Values {
                   const auto &[Send, Receive, Bytes, Tag, Index] = Messages[I];
                   return {Send.Sequence,  Receive.Sequence,
                           Send.Operation, Receive.Operation,
                           Bytes,          Tag,
                           Send.Thread,    Receive.Thread};
                 }};
  const auto Note = [&](RoutesByProcess &Index, uint32_t Process) {
    if (Index.size() <= Process)
      Index.resize(Process + 1);
    if (Index[Process].empty() || Index[Process].back() != &Own)
      Index[Process].push_back(&Own);
  };
  for (const Message &Passed : Messages) {
    Note(BySender, Passed.Send.ProcessIndex);
    Note(ByReceiver, Passed.Receive.ProcessIndex);
  }
}

void MessageStore::finish(size_t Processes) {
  for (auto &[Key, Own] : Routes) {
    Own.FirstIndex = Size;
    Size += Own.Size;
  }
  for (RoutesByProcess *Index : {&BySender, &ByReceiver}) {
    Index->resize(Processes);
    for (std::vector<const Route *> &Own : *Index)
      llvm::sort(Own, [](const Route *A, const Route *B) {
        return A->FirstIndex < B->FirstIndex;
      });
  }
}

template <typename Visitor>
void MessageStore::unpack(const Route &Own, Visitor Visit) {
  uint64_t Index = Own.FirstIndex;
  CallTimes::Reader Sends(Own.Sends);
  CallTimes::Reader Receives(Own.Receives);
  for (PackedRows<8>::Reader Details(Own.Details);
       Details.advance() && Sends.advance() && Receives.advance();) {
    const auto &[SendNs, SendDuration, Sender] = Sends.row();
    const auto &[ReceiveNs, ReceiveDuration, Receiver] = Receives.row();
    const auto &[SendSequence, ReceiveSequence, SendOperation, ReceiveOperation,
                 Bytes, Tag, SendThread, ReceiveThread] = Details.row();
    const auto Narrow = [](uint64_t Value) {
      return static_cast<uint32_t>(Value);
    };
    Visit(Message{{SendNs, SendNs + SendDuration, SendSequence,
                   Narrow(SendThread), Narrow(SendOperation), Narrow(Sender)},
                  {ReceiveNs, ReceiveNs + ReceiveDuration, ReceiveSequence,
                   Narrow(ReceiveThread), Narrow(ReceiveOperation),
                   Narrow(Receiver)},
                  Bytes,
                  Narrow(Tag),
                  Index++});
  }
}

void MessageStore::forEach(MessageVisitor Visit) const {
  for (const auto &[Key, Own] : Routes)
    unpack(Own, Visit);
}

// A route has several senders or receivers if one rank ran several processes.
void MessageStore::forEachSentBy(size_t Process, MessageVisitor Visit) const {
  for (const Route *Own : BySender[Process])
    unpack(*Own, [&](const Message &Passed) {
      if (Passed.Send.ProcessIndex == Process)
        Visit(Passed);
    });
}

void MessageStore::forEachReceivedBy(size_t Process,
                                     MessageVisitor Visit) const {
  for (const Route *Own : ByReceiver[Process])
    unpack(*Own, [&](const Message &Passed) {
      if (Passed.Receive.ProcessIndex == Process)
        Visit(Passed);
    });
}

} // namespace gpuinstr
