// A traced job's messages, each with the calls at its two ends.
#ifndef GPUINSTR_ANALYZER_MODEL_MESSAGES_H
#define GPUINSTR_ANALYZER_MODEL_MESSAGES_H

#include <cstdint>
#include <vector>

namespace gpuinstr {

/// The call that sent a message, or in which its receive completed.
struct MessageEnd {
  /// From the start of the run.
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
};

struct Profile;

/// The first call also aligns the processes' clocks, so call it before reading
/// any event. No message is then received before it was sent.
const std::vector<Message> &matchMessages(Profile &Run);

} // namespace gpuinstr

#endif
