// Pairs each send with its receive, and finds what the messages and collectives
// say about the processes' clocks.
#ifndef GPUINSTR_ANALYZER_TRACE_MATCHER_H
#define GPUINSTR_ANALYZER_TRACE_MATCHER_H

#include "profile/Profile.h"
#include "recording/Events.h"
#include "trace/Clocks.h"

#include <unordered_map>

namespace gpuinstr {

struct MatchedMessages {
  /// Their times are from the start of the run, by each process's own clock.
  MessageStore Messages;
  ClockBounds FromMessages;
  ClockBounds FromCollectives;
  /// Sends and receives whose other end was not found.
  uint64_t Unmatched = 0;
};

/// Takes one process after another, in the profile's order. It holds the ends
/// of messages only until the ranks at both ends have been read.
class Matcher {
public:
  explicit Matcher(const Profile &Run) : Run(Run) {}

  void beginProcess(size_t Index);
  void add(const MessageEnd &Call, const record::MessageEvent &Passed);
  /// IsWhole is false if the process's log may lack its last messages.
  void endProcess(bool IsWhole);
  MatchedMessages finish();

private:
  /// One end of a message.
  struct Half {
    MessageEnd End;
    uint64_t PostedNs;
    uint64_t Bytes;
    uint32_t Tag;
  };
  struct OpenRoute {
    std::vector<Half> Sends;
    std::vector<Half> Receives;
  };
  /// One rank's call of a collective.
  struct Member {
    uint32_t Process;
    uint64_t Ns;
  };
  /// One rank stands for all who give data, and one for all who take it.
  /// Otherwise there would be a bound for every pair of ranks.
  struct Collective {
    /// With the start of its call.
    std::optional<Member> Giver;
    /// With the end of its call.
    std::optional<Member> Taker;
    /// The members that were read before there was a giver, or a taker.
    std::vector<Member> AwaitGiver;
    std::vector<Member> AwaitTaker;
  };
  struct Communicator {
    std::unordered_map<uint32_t, Collective> ByNumber;
    std::map<uint32_t, uint64_t> CallsByProcess;
    ClockBounds Bounds;
  };

  void addToCollective(Communicator &Group, const MessageEnd &Call,
                       const record::MessageEvent &Passed);
  void matchRoutesUpTo(uint32_t Rank);
  void matchTag(llvm::ArrayRef<Half> Sends, llvm::ArrayRef<Half> Receives,
                std::vector<Message> &Into);

  const Profile &Run;
  std::vector<bool> WholeLogs;
  uint32_t OwnRank = 0;
  uint64_t RunKey = 0;
  /// By the higher of its two ranks, which is the one that is read last.
  std::map<std::pair<uint32_t, MessageStore::RouteKey>, OpenRoute> OpenRoutes;
  std::map<uint64_t, Communicator> Communicators;
  /// This process's routes, by communicator id, peer and whether it sends.
  llvm::DenseMap<std::pair<uint64_t, unsigned>, std::vector<Half> *> OwnRoutes;
  MatchedMessages Result;
};

} // namespace gpuinstr

#endif
