#include "model/Messages.h"

#include "model/Clocks.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

using format::MessageRole;

/// One end of a message, or one rank's part in a collective.
struct Half {
  MessageEnd End;
  /// Of the communicator, within its run.
  uint64_t Key;
  uint64_t PostedNs;
  uint64_t Bytes;
  uint32_t From;
  uint32_t To;
  uint32_t Tag;
  MessageRole Role;

  auto channel() const { return std::tie(Key, From, To, Tag); }
};

/// Calls Visit with each run of halves that are Same.
template <typename Test, typename Visitor>
void forEachRun(llvm::ArrayRef<Half> Sorted, Test Same, Visitor Visit) {
  while (!Sorted.empty()) {
    const llvm::ArrayRef<Half> Run = Sorted.take_while(
        [&](const Half &H) { return Same(H, Sorted.front()); });
    Visit(Run);
    Sorted = Sorted.drop_front(Run.size());
  }
}

bool shareChannel(const Half &A, const Half &B) {
  return A.channel() == B.channel();
}

class Matcher {
public:
  explicit Matcher(Profile &Run) : Run(Run) {}

  std::vector<Message> run() {
    for (size_t I = 0; I < Run.Recordings.size(); ++I)
      if (Run.Processes[I].Rank && !Run.Recordings[I].Communicators.empty())
        read(I);
    // MPI delivers a channel's messages in order, to receives in the order of
    // their posting.
    for (std::vector<Half> *List : {&Halves, &Parts})
      llvm::sort(*List, [](const Half &A, const Half &B) {
        return std::tuple(A.channel(), A.Role, A.PostedNs, A.End.Sequence) <
               std::tuple(B.channel(), B.Role, B.PostedNs, B.End.Sequence);
      });
    forEachRun(Halves, shareChannel,
               [&](llvm::ArrayRef<Half> Ends) { pair(Ends); });
    Halves = std::vector<Half>();
    forEachRun(
        Parts, [](const Half &A, const Half &B) { return A.Key == B.Key; },
        [&](llvm::ArrayRef<Half> Own) { addCollectives(Own); });
    Unmatched += alignClocks(Run, std::move(Bounds), Messages);
    if (Unmatched)
      Run.note(std::to_string(Unmatched) +
               " sends or receives could not be matched with their other end, "
               "so they are not drawn, or judged by advice");
    return std::move(Messages);
  }

private:
  void read(size_t Index) {
    const Recording &Source = Run.Recordings[Index];
    const Process &Owner = Run.Processes[Index];
    const auto Rank = static_cast<uint32_t>(Source.Header.Rank);
    const uint64_t Zero = Run.zeroOf(Source);
    const uint64_t RunKey = std::hash<std::string>()(Owner.RunId);
    llvm::Error Damage = forEachEvent(Source, [&](const Event &Next) {
      const uint64_t Channel = Next.Fields[format::CallChannel];
      if (!Channel || (Next.Kind != format::EventKind::Call &&
                       Next.Kind != format::EventKind::Message))
        return;
      const auto Role = static_cast<MessageRole>(
          Channel & ((1 << format::MessageRoleBits) - 1));
      const auto Peer = static_cast<uint32_t>(Next.Fields[format::CallPeer]);
      const uint64_t Start = std::min(minus(Next.StartNs, Zero), FarthestNs);
      Half New{
          {Start, Start + std::min(Next.Fields[format::Duration], FarthestNs),
           Next.Sequence, Next.Thread,
           static_cast<uint32_t>(Next.Fields[format::CallOperation]),
           static_cast<uint32_t>(Index)},
          RunKey ^
              Source.Communicators.get(Channel >> format::MessageRoleBits).Key,
          minus(Start, Next.Fields[format::CallPostedNs]),
          Next.Fields[format::CallBytes],
          0,
          0,
          static_cast<uint32_t>(Next.Fields[format::CallTag]),
          Role};
      if (Role == MessageRole::Send || Role == MessageRole::Receive) {
        std::tie(New.From, New.To) = Role == MessageRole::Send
                                         ? std::pair(Rank, Peer)
                                         : std::pair(Peer, Rank);
        Halves.push_back(New);
      } else {
        Parts.push_back(New);
      }
    });
    IsWhole[Index] = !Damage && Owner.Complete && Source.Damage.empty() &&
                     !Source.Header.EventsStoppedNs;
    if (Damage)
      Run.note(llvm::toString(std::move(Damage)));
  }

  void pair(llvm::ArrayRef<Half> Ends) {
    const auto Sends = Ends.take_while(
        [](const Half &H) { return H.Role == MessageRole::Send; });
    const auto Receives = Ends.drop_front(Sends.size());
    const auto Fewer = Sends.size() < Receives.size() ? Sends : Receives;
    // Unless that log ends early, code without probes has used the channel too.
    const bool IsSound =
        Sends.size() == Receives.size() ||
        (!Fewer.empty() && !IsWhole[Fewer.front().End.ProcessIndex]);
    const size_t Count = IsSound ? Fewer.size() : 0;
    Unmatched += Ends.size() - 2 * Count;
    for (size_t I = 0; I < Count; ++I)
      if (Sends[I].End.Operation && Receives[I].End.Operation)
        Messages.push_back(
            {Sends[I].End, Receives[I].End, Sends[I].Bytes, Sends[I].Tag});
  }

  /// Of one communicator. They are numbered alike only if all ranks saw all.
  void addCollectives(llvm::ArrayRef<Half> Own) {
    std::map<uint32_t, size_t> Counts;
    for (const Half &Next : Own)
      if (IsWhole[Next.End.ProcessIndex])
        ++Counts[Next.End.ProcessIndex];
    if (llvm::any_of(Counts, [&](const auto &Entry) {
          return Entry.second != Counts.begin()->second;
        }))
      return;
    forEachRun(Own, shareChannel, [&](llvm::ArrayRef<Half> Members) {
      // One stands for all givers, and one for all takers, or the bounds would
      // be as many as the pairs of ranks.
      const Half *Giver = nullptr;
      const Half *Taker = nullptr;
      const auto Keep = [](const Half *&Lowest, const Half &Next) {
        if (!Lowest || Next.End.ProcessIndex < Lowest->End.ProcessIndex)
          Lowest = &Next;
      };
      for (const Half &Next : Members) {
        if (Next.Role != MessageRole::Takes)
          Keep(Giver, Next);
        if (Next.Role != MessageRole::Gives)
          Keep(Taker, Next);
      }
      for (const Half &Next : Members) {
        if (Giver && Next.Role != MessageRole::Gives)
          Bounds.add(Giver->End, Next.End);
        if (Taker && Next.Role != MessageRole::Takes)
          Bounds.add(Next.End, Taker->End);
      }
    });
  }

  /// Damaged times stay where sums of them cannot overflow.
  static constexpr uint64_t FarthestNs = uint64_t{1} << 60;

  Profile &Run;
  std::vector<bool> IsWhole = std::vector<bool>(Run.Recordings.size());
  std::vector<Half> Halves;
  std::vector<Half> Parts;
  ClockBounds Bounds;
  std::vector<Message> Messages;
  uint64_t Unmatched = 0;
};

} // namespace

const std::vector<Message> &matchMessages(Profile &Run) {
  if (!Run.Messages)
    Run.Messages = Matcher(Run).run();
  return *Run.Messages;
}

} // namespace gpuinstr
