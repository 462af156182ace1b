#include "advice/Ranks.h"

namespace gpuinstr {

void findLateSenders(Adviser &Given) {
  // Ranks that are in step still miss each other by a little.
  constexpr uint64_t ShortestWaitNs = 20'000;
  const Profile &Run = Given.run();
  // A call that waits for several messages has waited for the last.
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, const Message *> Latest;
  for (const Message &Next : Given.messages()) {
    const MessageEnd &End = Next.Receive;
    if (Next.Send.StartNs < End.StartNs + ShortestWaitNs ||
        Next.Send.ProcessIndex == End.ProcessIndex)
      continue;
    const Message *&Known =
        Latest[{End.ProcessIndex, End.Thread, End.Sequence}];
    if (!Known || Known->Send.StartNs < Next.Send.StartNs)
      Known = &Next;
  }
  Tallies Waits;
  // By sender's and receiver's process.
  std::map<const Tally *, std::map<std::pair<uint32_t, uint32_t>, uint64_t>>
      ByPair;
  for (const Message *Next : llvm::make_second_range(Latest)) {
    const auto &[Send, Receive, Bytes, Tag] = *Next;
    const Subject &Sender =
        Run.CallSubjects[Send.ProcessIndex].get(Send.Operation);
    const Subject &Receiver =
        Run.CallSubjects[Receive.ProcessIndex].get(Receive.Operation);
    if (!Sender.From || !Receiver.From)
      continue;
    Tally &Sum = Waits.add(&Sender, &Receiver);
    Sum.Ns += Send.StartNs - Receive.StartNs;
    ByPair[&Sum][{Send.ProcessIndex, Receive.ProcessIndex}] +=
        Send.StartNs - Receive.StartNs;
  }
  for (const auto &[Key, Sum] : Waits.all()) {
    const auto [Worst, Ns] =
        *llvm::max_element(ByPair[&Sum], llvm::less_second());
    // Two that wait as long for each other are only taking turns.
    if (!mattersToJob(minus(Ns, ByPair[&Sum][{Worst.second, Worst.first}]),
                      Given))
      continue;
    const auto Rank = [&](uint32_t Index) {
      return "rank " + std::to_string(Run.Processes[Index].Rank.value_or(0));
    };
    Given.say({*Sum.Of,
               Rank(Worst.first) + " comes late to this " + Sum.Of->Api +
                   ", and " + Rank(Worst.second) + " waits for it",
               "The receiver spent " + durationText(Ns) + " in " +
                   Sum.Other->Api + " at " + Given.place(*Sum.Other) +
                   " before the messages were sent. All ranks together lost " +
                   durationText(Sum.Ns) + " there, in " +
                   countOf(Sum.Calls, "call", "calls") + ".",
               "Send as soon as the data is ready, ahead of other work; or "
               "start the receive with "
               "MPI_Irecv, and do other work before waiting for it.",
               Sum.Ns, std::nullopt, nullptr, &Sum.Other->From->Where});
  }
}

} // namespace gpuinstr
