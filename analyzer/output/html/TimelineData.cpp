#include "output/html/TimelineData.h"

#include "output/SliceFacts.h"

#include "llvm/Support/LEB128.h"

namespace gpuinstr {

using llvm::json::Array;
using llvm::json::Object;

TimelineData::KnownSubject TimelineData::subjectOf(const Slice &Interval) {
  const auto [Known, IsNew] = SubjectIds.try_emplace(Interval.Of);
  if (!IsNew)
    return Known->second;
  const Subject &Of = *Interval.Of;
  Known->second = {static_cast<uint32_t>(Subjects.size()),
                   Index.Parts.rowOf(Of, Grouping::Line)};
  const bool IsLaunch =
      !Interval.isWork() && Of.Kind == GPUINSTR_KIND_KERNEL && !Of.Name.empty();
  const std::string Short = Index.shortName(Of);
  Subjects.push_back(
      Object{{"name", nameOf(Interval)},
             {"short", IsLaunch ? "launch " + Short
                       : Interval.isWork() || Of.Api.empty() ||
                               Of.Kind == GPUINSTR_KIND_RANGE
                           ? Short
                           : printable(Of.Api)},
             {"keys", Index.Parts.keysOf(Of)},
             {"is_mapping", Of.isMapping()},
             {"kind", kindName(Of.Kind.value_or(0))},
             {"range", printable(Of.InRange ? Of.InRange->path() : "")},
             {"place", Index.placeOf(Of.From->Where)}});
  return Known->second;
}

uint64_t TimelineData::shapeOf(const Shape *Launch) {
  if (!Launch)
    return 0;
  const auto [Known, IsNew] = ShapeIds.try_emplace(Launch, Shapes.size() + 1);
  if (IsNew) {
    Array Facts;
    for (const auto &[Name, Fact] : launchFactsForReaders(*Launch))
      Facts.push_back(Array{Name, Fact});
    Shapes.push_back(std::move(Facts));
  }
  return Known->second;
}

size_t TimelineData::messagesShown() const {
  size_t InWindow = 0;
  Events.forEachMessage([&](const Message &Passed) {
    InWindow += Passed.Send.EndNs >= Options.FromNs &&
                Passed.Receive.StartNs <= Options.ToNs;
  });
  return InWindow;
}

void TimelineData::addArrowEnds(const Slice &Call) {
  for (const MessageEndpoint &Endpoint : Call.Messages)
    if (Endpoint.id() % OneArrowIn == 0)
      Arrows[Endpoint.id()][!Endpoint.IsSend] = {
          Call.On->Id, Call.Depth, Endpoint.IsSend ? Call.StartNs : Call.EndNs};
}

Array TimelineData::describeArrows() const {
  std::map<std::pair<uint32_t, unsigned>, size_t> RowNumbers;
  size_t Next = 0;
  for (const auto &[Of, Rows, RangeRows] : Tracks) {
    for (unsigned Depth = 0; Depth < Rows.size(); ++Depth)
      if (!Rows[Depth].empty())
        RowNumbers[{Of.Id, Depth}] = Next++;
    Next +=
        llvm::count_if(RangeRows, [](const auto &Row) { return !Row.empty(); });
  }
  Array Numbers;
  for (const auto &[Id, Ends] : Arrows)
    if (const auto &[From, To] = Ends; From && To)
      for (const ArrowEnd &End : {*From, *To}) {
        Numbers.push_back(RowNumbers[{End.Track, End.Depth}]);
        Numbers.push_back(End.Ns);
      }
  return Numbers;
}

void TimelineData::begin(const Slice &Interval) {
  const auto [Id, Line] = subjectOf(Interval);
  if (Line)
    Spreads.add(*Line, Interval);
  Projected.add(Interval);
  if (Interval.EndNs < Options.FromNs || Interval.StartNs > Options.ToNs) {
    ++Outside;
    return;
  }
  ++Shown;
  if (Interval.isWork())
    Busy.add(*Interval.Of,
             {Interval.StartNs, std::min(Interval.EndNs, Options.ToNs)});
  addArrowEnds(Interval);
  const bool StaysAlone = Alone.size() < Options.MostEvents / 4 &&
                          Alone.insert({Id, Interval.Status != 0}).second;
  add(*Interval.On, Tracks[Interval.On->Id].Rows, Interval.Depth,
      {Interval.StartNs, Interval.EndNs, 1, Interval.EndNs - Interval.StartNs,
       Interval.Bytes, Interval.Link,
       Interval.isWork() ? shapeOf(Interval.Launch)
                         : format::zigzag(Interval.Status),
       Id, StaysAlone});
}

void TimelineData::setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) {
  // Keep only the last memory level before the shown period, because that level
  // still applies when the period starts.
  if (auto &Rows = Tracks[Pool.Id].Rows;
      AtNs <= Options.FromNs && !Rows.empty()) {
    Items -= Rows.front().size();
    Rows.clear();
  }
  AtNs = std::max(AtNs, Options.FromNs);
  if (AtNs <= Options.ToNs)
    add(Pool, Tracks[Pool.Id].Rows, 0, {AtNs, AtNs, 1, Bytes, Bytes, 0, 0, 0});
}

void TimelineData::addRange(const StreamRanges::Projection &Own) {
  const auto [StartNs, EndNs] = Own.When;
  TrackRows &Stream = Tracks[Own.TrackId];
  if (EndNs >= Options.FromNs && StartNs <= Options.ToNs)
    add(Stream.Of, Stream.RangeRows, Own.Depth,
        {StartNs, EndNs, 1, EndNs - StartNs, 0, 0, 0, SubjectIds[Own.Of].Id});
}

void TimelineData::add(const Track &On, std::vector<std::vector<Item>> &Rows,
                       unsigned Depth, const Item &New) {
  Rows.resize(std::max<size_t>(Rows.size(), Depth + 1));
  if (!Rows[Depth].empty() && absorb(On, Rows[Depth].back(), New))
    return;
  Rows[Depth].push_back(New);
  if (++Items <= Options.MostEvents)
    return;
  // Merge down to 90% of the limit. Otherwise every new event would trigger
  // another merge.
  while (Items > Options.MostEvents * 9 / 10 && GroupNs <= New.EndNs)
    coarsen();
}

bool TimelineData::absorb(const Track &On, Item &Group,
                          const Item &Element) const {
  if (Element.EndNs - Group.StartNs >= GroupNs || Group.StaysAlone ||
      Element.StaysAlone)
    return false;
  if (Element.Weight > Group.Weight)
    Group.Subject = Element.Subject;
  const bool IsMemory = On.Is == Track::Role::Memory;
  Group = {Group.StartNs,
           Element.EndNs,
           Group.Count + Element.Count,
           IsMemory ? std::max(Group.Weight, Element.Weight)
                    : Group.Weight + Element.Weight,
           IsMemory ? Element.Bytes : Group.Bytes + Element.Bytes,
           0,
           0,
           Group.Subject};
  return true;
}

void TimelineData::coarsen() {
  GroupNs = GroupNs ? GroupNs * 2 : 1000;
  for (auto &[Of, Rows, RangeRows] : Tracks)
    for (std::vector<Item> &Row :
         llvm::concat<std::vector<Item>>(Rows, RangeRows)) {
      size_t Kept = 0;
      for (const Item &Element : Row)
        if (!Kept || !absorb(Of, Row[Kept - 1], Element))
          Row[Kept++] = Element;
      Items -= Row.size() - Kept;
      Row.resize(Kept);
    }
}

Array TimelineData::encode(const std::vector<std::vector<Item>> &Rows,
                           bool IsMemory, llvm::raw_ostream &Out) {
  Array Sizes;
  for (const std::vector<Item> &Row : Rows) {
    if (!Row.empty())
      Sizes.push_back(Row.size());
    uint64_t LastNs = 0;
    uint64_t LastSequence = 0;
    for (const Item &Element : Row) {
      const uint64_t Sequence =
          Element.Link & ((uint64_t{1} << LinkSequenceBits) - 1);
      const uint64_t Ns = Element.EndNs - Element.StartNs;
      for (const uint64_t Field :
           {minus(Element.StartNs, std::exchange(LastNs, Element.EndNs)), Ns,
            Element.Count,
            IsMemory ? Element.Weight : minus(Ns, Element.Weight),
            Element.Bytes, uint64_t{Element.Subject}, Element.Detail,
            Element.Link >> LinkSequenceBits})
        llvm::encodeULEB128(Field, Out);
      if (Element.Link)
        llvm::encodeULEB128(
            format::zigzag(static_cast<int64_t>(
                Sequence - std::exchange(LastSequence, Sequence))),
            Out);
    }
  }
  return Sizes;
}

llvm::json::Value TimelineData::finish(std::string &Encoded) {
  Projected.finish();
  llvm::stable_sort(Tracks, [](const TrackRows &A, const TrackRows &B) {
    return std::pair(A.Of.ProcessIndex, A.Of.order()) <
           std::pair(B.Of.ProcessIndex, B.Of.order());
  });
  // A stream's ranges go under its last lane.
  for (size_t I = 0; I + 1 < Tracks.size(); ++I)
    if (Tracks[I + 1].Of.Lane)
      std::swap(Tracks[I].RangeRows, Tracks[I + 1].RangeRows);
  llvm::raw_string_ostream Out(Encoded);
  Out.SetBufferSize(1 << 16);
  Array Described;
  for (const auto &[Of, Rows, RangeRows] : Tracks) {
    static constexpr std::array<const char *, 4> Roles = {"thread", "thread",
                                                          "stream", "memory"};
    const auto Describe = [&, &On = Of](const std::string &Name,
                                        const char *Role, Array Sizes) {
      if (!Sizes.empty())
        Described.push_back(Object{
            {"name", printable(Name)},
            {"role", Role},
            {"lane", On.Lane},
            {"process",
             printable(Index.Words.process(Run.Processes[On.ProcessIndex]))},
            {"device",
             printable(On.OnDevice ? Index.Words.device(On.OnDevice) : "")},
            {"sizes", std::move(Sizes)}});
    };
    Describe(Of.Name, Roles[static_cast<size_t>(Of.Is)],
             encode(Rows, Of.Is == Track::Role::Memory, Out));
    Describe("its ranges", "ranges", encode(RangeRows, false, Out));
  }
  Out.flush();
  Count StoppedNs;
  for (size_t Process = 0; Process < Run.Processes.size(); ++Process)
    if (const Count Ns = Events.eventsStoppedNs(Process))
      StoppedNs = std::min(StoppedNs.value_or(UINT64_MAX), *Ns);
  return Object{{"why_empty", whyNoEvents(Run)},
                {"tracks", std::move(Described)},
                {"subjects", std::move(Subjects)},
                {"shapes", std::move(Shapes)},
                {"messages", describeArrows()},
                {"one_message_in", OneArrowIn},
                {"events", Shown},
                {"outside", Outside},
                {"group_ns", GroupNs},
                {"busy_ns", Array(Busy.busyNs())},
                {"busy_step_ns", Busy.stepNs()},
                {"device_count", Run.Devices.size()},
                {"from_ns", Options.FromNs},
                {"to_ns", Options.ToNs},
                {"stopped_ns", StoppedNs}};
}

} // namespace gpuinstr
