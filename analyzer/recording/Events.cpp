#include "recording/Events.h"

#include "contract/RecordingLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/LEB128.h"

namespace gpuinstr::record {
namespace {

/// The decoded fields of one stored event.
class Fields {
public:
  /// False if a number is cut short or too long.
  bool decode(llvm::StringRef Body) {
    const uint8_t *At = Body.bytes_begin();
    for (Present = 0; At != Body.bytes_end() && Present < Values.size();
         ++Present) {
      const char *Error = nullptr;
      // Most numbers take one byte, and testing for that is much faster than
      // calling the decoder.
      Values[Present] =
          *At < 0x80 ? *At++
                     : llvm::decodeULEB128AndInc(At, Body.bytes_end(), &Error);
      if (Error)
        return false;
    }
    return true;
  }

  /// Returns 0 for a field past the end, because trailing zeros are not stored.
  uint64_t operator[](size_t Field) const {
    return Field < Present ? Values[Field] : 0;
  }

private:
  std::array<uint64_t, format::CallFieldCount> Values{};
  size_t Present = 0;
};

/// A number that is too large to be an id refers to no record.
uint32_t idIn(uint64_t Field) { return Field > UINT32_MAX ? 0 : Field; }

MessageEvent messageIn(const Fields &In) {
  using namespace format;
  return {
      idIn(In[CallOperation]),
      idIn(In[CallChannel] >> MessageRoleBits),
      static_cast<uint32_t>(In[CallPeer]),
      static_cast<uint32_t>(In[CallTag]),
      In[CallBytes],
      In[CallPostedNs],
      static_cast<MessageRole>(In[CallChannel] & ((1 << MessageRoleBits) - 1))};
}

/// The first release did not record which collective a call was. A call that
/// the user has excluded has no operation.
bool describesCollective(const Fields &In) {
  using namespace format;
  if (!In[CallPostedNs] || !In[CallOperation])
    return false;
  const MessageRole Role = messageIn(In).Role;
  return Role != MessageRole::Send && Role != MessageRole::Receive;
}

CollectiveEvent collectiveIn(const Fields &In) {
  using namespace format;
  const uint32_t RootPlusOne = idIn(In[CallPeer]);
  return {
      idIn(In[CallChannel] ? In[CallChannel] >> MessageRoleBits : In[CallTag]),
      idIn(In[CallPostedNs]),
      RootPlusOne ? std::optional(RootPlusOne - 1) : std::nullopt,
      In[CallBytes]};
}

/// Appends the typed events for one stored event. Common supplies the times,
/// sequence number and thread. A stored call may yield a message as well, and
/// an unknown kind from a later release yields nothing.
void addEvents(format::EventKind Kind, const Fields &In, const Event &Common,
               std::vector<Event> &Into) {
  using namespace format;
  const auto Add = [&](const auto &What) -> Event & {
    // Copy field by field, because a wide load from a struct that was just
    // written would stall the CPU's store forwarding.
    Event &New = Into.emplace_back();
    New.StartNs = Common.StartNs;
    New.DurationNs = Common.DurationNs;
    New.Sequence = Common.Sequence;
    New.Thread = Common.Thread;
    New.What = What;
    return New;
  };
  switch (Kind) {
  case EventKind::Call:
    Add(CallEvent{idIn(In[CallOperation]), In[CallBytes],
                  unzigzag(In[CallStatus]), In[CallHandle]});
    [[fallthrough]];
  case EventKind::Message:
    if (In[CallChannel])
      Add(messageIn(In));
    if (describesCollective(In))
      Add(collectiveIn(In));
    break;
  case EventKind::Work:
    Add(WorkEvent{idIn(In[WorkField::WorkTotals]), idIn(In[WorkShape]),
                  In[WorkBytes], In[WorkGraph] << 32 | In[WorkNode]})
        .Thread = idIn(In[WorkThread]);
    break;
  case EventKind::NumberedRange:
    Add(NumberedRangeEvent{idIn(In[RangeOperation]),
                           {In[RangeNumbers], In[RangeNumbers + 1],
                            In[RangeNumbers + 2], In[RangeNumbers + 3]}});
    break;
  case EventKind::Wait:
    Add(WaitEvent{In[AwaitedHandle]});
    break;
  case EventKind::GraphEdge:
    Add(GraphEdgeEvent{In[EdgeFrom], In[EdgeTo]});
    break;
  case EventKind::ThreadStart:
    Add(ThreadStartEvent{In[SystemThreadId]});
    break;
  case EventKind::Collection:
    Add(CollectionEvent{idIn(In[WorkField::WorkTotals]), idIn(In[WorkShape])})
        .Thread = idIn(In[WorkThread]);
    break;
  case EventKind::TimerRead:
    Add(TimerReadEvent{});
    break;
  case EventKind::Memory:
    Add(MemoryEvent{idIn(In[MemoryField::MemoryPool]), In[MemoryLiveBytes]});
    break;
  }
}

/// For a log that lacks everything before FromNs.
bool isOfNoUse(const Event &Read, uint64_t FromNs) {
  // Sends, receives and collectives are paired by counting them from the start.
  if (const auto *Passed = std::get_if<MessageEvent>(&Read.What))
    return Passed->Role == format::MessageRole::Send ||
           Passed->Role == format::MessageRole::Receive ||
           Read.StartNs < FromNs;
  const bool Lasts = std::holds_alternative<GraphEdgeEvent>(Read.What) ||
                     std::holds_alternative<MemoryEvent>(Read.What);
  return std::holds_alternative<CollectiveEvent>(Read.What) ||
         (!Lasts && Read.StartNs + Read.DurationNs < FromNs);
}

} // namespace

bool EventReader::read(const Recording::Chunk &Chunk,
                       std::vector<Event> &Into) {
  Into.clear();
  if (!Chunk.HoldsEvents)
    return true;
  llvm::StringRef Bytes = Chunk.Copy ? llvm::StringRef(*Chunk.Copy)
                                     : File.read(Chunk.Offset, Chunk.Size);
  const bool IsAllThere = Bytes.size() == Chunk.Size;
  Event Common{0, 0, 0, Chunk.Thread, {}};
  Fields Stored;
  while (const auto Head = take<std::array<uint8_t, 2>>(Bytes)) {
    const auto [Kind, Length] = *Head;
    if (Length > Bytes.size() || !Stored.decode(Bytes.take_front(Length)))
      return false;
    Bytes = Bytes.drop_front(Length);
    Common.StartNs += format::unzigzag(Stored[format::StartStep]);
    Common.Sequence += format::unzigzag(Stored[format::SequenceStep]);
    Common.DurationNs = Stored[format::Duration];
    addEvents(static_cast<format::EventKind>(Kind), Stored, Common, Into);
  }
  if (FromNs)
    llvm::erase_if(Into,
                   [&](const Event &Read) { return isOfNoUse(Read, FromNs); });
  return IsAllThere && Bytes.empty();
}

} // namespace gpuinstr::record
