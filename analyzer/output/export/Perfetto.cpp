// Perfetto's own format: packets of track events, with interned strings.
#include "output/SliceFacts.h"
#include "output/export/Exports.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

#include <protozero/pbf_writer.hpp>

namespace gpuinstr {
namespace {

using Proto = protozero::pbf_writer;

// Field numbers and values, from perfetto_trace.proto.
namespace trace {
enum : uint8_t { Packet = 1 };
} // namespace trace
namespace packet {
enum : uint8_t {
  Timestamp = 8,
  SequenceId = 10,
  Event = 11,
  Interned = 12,
  SequenceFlags = 13,
  Track = 60
};
enum : uint8_t { StateCleared = 1, NeedsState = 2 };
} // namespace packet
namespace track {
enum : uint8_t {
  Uuid = 1,
  Name = 2,
  Process = 3,
  Parent = 5,
  Counter = 8,
  ChildOrdering = 11,
  Rank = 12
};
enum : uint8_t {
  Pid = 1,
  ProcessName = 6,
  CounterUnit = 3,
  InBytes = 3,
  ByRank = 3
};
} // namespace track
namespace event {
enum : uint8_t {
  Category = 3,
  Annotation = 4,
  Type = 9,
  Name = 10,
  Track = 11,
  NameAsText = 23,
  CounterValue = 30,
  Location = 34,
  Flow = 47,
  EndingFlow = 48
};
enum : uint8_t { Begin = 1, End = 2, Instant = 3, Counter = 4 };
} // namespace event
namespace interned {
enum : uint8_t {
  Categories = 1,
  Names = 2,
  AnnotationNames = 3,
  Locations = 4
};
enum : uint8_t { Id = 1, Text = 2, File = 2, Function = 3, Line = 4 };
} // namespace interned
namespace annotation {
enum : uint8_t { Name = 1, Unsigned = 3, Signed = 4, Text = 6 };
} // namespace annotation

class PerfettoWriter final : public TrackVisitor {
public:
  PerfettoWriter(const Profile &Run, llvm::raw_ostream &Out)
      : Words(Run), Out(Out) {
    writePacket(packet::StateCleared, [](Proto &) {});
    const std::vector<uint64_t> Pids = distinctPids(Run);
    for (size_t I = 0; I < Pids.size(); ++I) {
      writePacket(0, [&](Proto &Packet) {
        Proto Track(Packet, packet::Track);
        Track.add_uint64(track::Uuid, processUuid(I));
        Proto Process(Track, track::Process);
        Process.add_int32(track::Pid, static_cast<int32_t>(Pids[I]));
        Process.add_string(track::ProcessName,
                           printable(Words.process(Run.Processes[I])));
      });
      // Perfetto ignores child ordering on a process's own track, so put the
      // tracks under an extra group track.
      writePacket(0, [&](Proto &Packet) {
        Proto Track(Packet, packet::Track);
        Track.add_uint64(track::Uuid, groupUuid(I));
        Track.add_uint64(track::Parent, processUuid(I));
        Track.add_string(track::Name, "Host and devices");
        Track.add_enum(track::ChildOrdering, track::ByRank);
      });
    }
  }

  void addTrack(const Track &New) override {
    writePacket(0, [&](Proto &Packet) {
      Proto Track(Packet, packet::Track);
      Track.add_uint64(track::Uuid, New.Id + 1);
      Track.add_uint64(track::Parent, groupUuid(New.ProcessIndex));
      Track.add_string(track::Name, nameOf(New, Words));
      Track.add_int32(track::Rank, New.order());
      if (New.Is == Track::Role::Memory)
        Proto(Track, track::Counter)
            .add_enum(track::CounterUnit, track::InBytes);
    });
  }

  void begin(const Slice &Interval) override {
    const Names &Known = namesOf(Interval);
    writeEvent(
        event::Begin, Interval.On->Id + 1, Interval.StartNs, [&](Proto &Event) {
          if (const std::string Own = instanceNameOf(Interval); Own.empty())
            Event.add_uint64(event::Name, Known.Name);
          else
            Event.add_string(event::NameAsText, Own);
          Event.add_uint64(event::Category, Known.Category);
          if (Known.Location)
            Event.add_uint64(event::Location, Known.Location);
          if (Interval.Link)
            Event.add_fixed64(event::Flow, Interval.Link);
          addMessages(Event, Interval, true);
          if (Interval.Bytes)
            annotate(Event, "bytes")
                .add_uint64(annotation::Unsigned, Interval.Bytes);
          if (Interval.Status)
            annotate(Event, "status")
                .add_int64(annotation::Signed, Interval.Status);
          if (Interval.Launch)
            for (const auto &[Name, Fact] : factsOf(*Interval.Launch))
              annotate(Event, Name).add_string(annotation::Text, Fact);
        });
  }

  void end(const Slice &Done) override {
    writeEvent(event::End, Done.On->Id + 1, Done.EndNs,
               [&](Proto &Event) { addMessages(Event, Done, false); });
  }

  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override {
    writeEvent(event::Counter, Pool.Id + 1, AtNs, [&](Proto &Event) {
      Event.add_int64(event::CounterValue, static_cast<int64_t>(Bytes));
    });
  }

  void addNote(const std::string &Text) {
    writeEvent(event::Instant, processUuid(0), 0, [&](Proto &Event) {
      Event.add_uint64(event::Name,
                       intern(interned::Names, "note: " + printable(Text)));
    });
  }

private:
  struct Names {
    uint64_t Name = 0;
    uint64_t Category = 0;
    uint64_t Location = 0;
  };
  using Facts = std::vector<std::pair<const char *, std::string>>;

  static uint64_t processUuid(size_t Index) {
    return (uint64_t{1} << 32) + Index;
  }

  static uint64_t groupUuid(size_t Index) {
    return (uint64_t{2} << 32) + Index;
  }

  /// Perfetto connects the events of a flow in order of time, so a receive's
  /// flow id goes on the end of its slice. The start may precede the send.
  static void addMessages(Proto &Event, const Slice &Call, bool Sent) {
    constexpr uint64_t ApartFromLinks = uint64_t{1} << 63;
    for (const MessageEndpoint &Passed : Call.Messages)
      if (Passed.IsSend == Sent)
        Event.add_fixed64(Sent ? event::Flow : event::EndingFlow,
                          ApartFromLinks | Passed.id());
  }

  template <typename Filler> void writePacket(uint32_t Flags, Filler Fill) {
    Bytes.clear();
    {
      Proto Trace(Bytes);
      Proto Packet(Trace, trace::Packet);
      Packet.add_uint32(packet::SequenceId, 1);
      if (Flags)
        Packet.add_uint32(packet::SequenceFlags, Flags);
      Fill(Packet);
      // Readers process a packet's interned strings before its event, so the
      // strings can be written last.
      if (!NewlyInterned.empty())
        Packet.add_message(packet::Interned, std::exchange(NewlyInterned, {}));
    }
    Out << Bytes;
  }

  template <typename Filler>
  void writeEvent(int32_t Type, uint64_t Uuid, uint64_t Ns, Filler Fill) {
    writePacket(packet::NeedsState, [&](Proto &Packet) {
      Packet.add_uint64(packet::Timestamp, Ns);
      Proto Event(Packet, packet::Event);
      Event.add_enum(event::Type, Type);
      Event.add_uint64(event::Track, Uuid);
      Fill(Event);
    });
  }

  Proto annotate(Proto &Event, const char *Name) {
    Proto Annotation(Event, event::Annotation);
    Annotation.add_uint64(annotation::Name,
                          intern(interned::AnnotationNames, Name));
    return Annotation;
  }

  uint64_t intern(uint8_t Table, llvm::StringRef Text) {
    uint64_t &Id = Ids[Table][Text];
    if (!Id) {
      Proto Data(NewlyInterned);
      Proto Entry(Data, Table);
      Entry.add_uint64(interned::Id, Id = ++LastId);
      Entry.add_string(interned::Text, Text.data(), Text.size());
    }
    return Id;
  }

  const Names &namesOf(const Slice &Interval) {
    Names &Known = NamesBySubject[Interval.Of];
    if (Known.Name)
      return Known;
    Known.Name = intern(interned::Names, nameOf(Interval));
    Known.Category = intern(interned::Categories, categoryOf(Interval));
    if (const Location &Where = Interval.Of->From->Where; Where.Line) {
      Proto Data(NewlyInterned);
      Proto Entry(Data, interned::Locations);
      Entry.add_uint64(interned::Id, Known.Location = ++LastId);
      Entry.add_string(interned::File, printable(Where.Source));
      Entry.add_string(interned::Function, printable(Where.Function));
      Entry.add_uint32(interned::Line, Where.Line);
    }
    return Known;
  }

  const Facts &factsOf(const Shape &Launch) {
    const auto [Known, IsNew] = FactsByLaunch.try_emplace(&Launch);
    if (IsNew)
      Known->second = launchFacts(Launch);
    return Known->second;
  }

  const Labels Words;
  llvm::raw_ostream &Out;
  std::string Bytes;
  std::string NewlyInterned;
  uint64_t LastId = 0;
  std::array<llvm::StringMap<uint64_t>, interned::Locations> Ids;
  llvm::DenseMap<const Subject *, Names> NamesBySubject;
  llvm::DenseMap<const Shape *, Facts> FactsByLaunch;
};

} // namespace

void writePerfetto(const ExportInput &Input, llvm::raw_ostream &Out) {
  const Profile &Run = Input.Run;
  PerfettoWriter Writer(Run, Out);
  walkTracks(*Input.Events, Writer);
  for (const std::string &Caveat : Input.Notes)
    Writer.addNote(Caveat);
}

} // namespace gpuinstr
