#include "analysis/advice/Ranks.h"

namespace gpuinstr {
namespace {

/// By the sender's and the receiver's process.
using WaitsByPair = std::map<std::pair<uint32_t, uint32_t>, uint64_t>;

/// For each call of a process that had to wait: the message that came last.
std::map<CallId, Message> latestMessages(const Trace &Events, size_t Process) {
  // Ranks that are in step still miss each other by a little.
  constexpr uint64_t ShortestWaitNs = 20'000;
  std::map<CallId, Message> Latest;
  Events.forEachMessageReceivedBy(Process, [&](const Message &Passed) {
    if (Passed.Send.StartNs < Passed.Receive.StartNs + ShortestWaitNs ||
        Passed.Send.ProcessIndex == Process)
      return;
    Message &Known =
        Latest
            .try_emplace({Passed.Receive.Thread, Passed.Receive.Sequence},
                         Passed)
            .first->second;
    if (Known.Send.StartNs < Passed.Send.StartNs)
      Known = Passed;
  });
  return Latest;
}

} // namespace

void findLateSenders(Adviser &Advice) {
  const std::deque<Process> &Processes = Advice.run().Processes;
  Tallies Waits;
  std::map<const Tally *, WaitsByPair> ByPair;
  for (size_t Index = 0; Index < Processes.size(); ++Index)
    for (const auto &[Call, Passed] : latestMessages(Advice.events(), Index)) {
      const MessageEnd &Send = Passed.Send;
      const Subject &Sender =
          Processes[Send.ProcessIndex].CallSubjects.get(Send.Operation);
      const Subject &Receiver =
          Processes[Index].CallSubjects.get(Passed.Receive.Operation);
      if (!Sender.From || !Receiver.From)
        continue;
      const uint64_t WaitNs = Send.StartNs - Passed.Receive.StartNs;
      Tally &Sum = Waits.add(&Sender, &Receiver);
      Sum.Ns += WaitNs;
      ByPair[&Sum][{Send.ProcessIndex, Index}] += WaitNs;
    }
  const uint64_t LeastNs = leastWaitThatMatters(Advice);
  for (const Tally &Sum : Waits.all()) {
    const auto [Worst, Ns] =
        *llvm::max_element(ByPair[&Sum], llvm::less_second());
    // Two ranks that wait equally long for each other are only taking turns.
    if (minus(Ns, ByPair[&Sum][{Worst.second, Worst.first}]) >= LeastNs)
      Advice.add({*Sum.Of,
                  evidence::LateSender{Processes[Worst.first].Rank.value_or(0),
                                       Processes[Worst.second].Rank.value_or(0),
                                       Ns, Sum.Calls, Sum.Other},
                  Sum.Ns, std::nullopt, nullptr, &Sum.Other->From->Where});
  }
}

} // namespace gpuinstr
