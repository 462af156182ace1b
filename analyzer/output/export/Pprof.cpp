// pprof's profile format, which editors and viewers show beside the source.
#include "output/Labels.h"
#include "output/Text.h"
#include "output/export/Exports.h"

#include "llvm/ADT/StringMap.h"

#include <protozero/pbf_writer.hpp>

namespace gpuinstr {
namespace {

using Proto = protozero::pbf_writer;

// Field numbers, from profile.proto.
namespace profile {
enum : uint8_t {
  SampleType = 1,
  Sample = 2,
  Location = 4,
  Function = 5,
  String = 6,
  StartNs = 9,
  DurationNs = 10,
  Comment = 13,
  DefaultSampleType = 14
};
} // namespace profile
namespace field {
enum : uint8_t { Locations = 1, Values = 2, Label = 3 };
enum : uint8_t { Id = 1, Lines = 4, Name = 2, File = 4 };
} // namespace field

class PprofWriter {
public:
  explicit PprofWriter(const Profile &Run) : Words(Run) {
    text("");
    for (const auto &[Type, Unit] : {std::pair("gpu_time", "nanoseconds"),
                                     {"host_time", "nanoseconds"},
                                     {"calls", "count"},
                                     {"bytes", "bytes"}})
      addPair(Out, profile::SampleType, text(Type), text(Unit));
    Out.add_int64(profile::DefaultSampleType, text("gpu_time"));
    Out.add_uint64(profile::StartNs, Run.StartUnixNs);
    Out.add_uint64(profile::DurationNs, Run.WallNs);
  }

  void addComment(const std::string &Text) {
    Out.add_int64(profile::Comment, text(Text));
  }

  void addSample(const Row &Own) {
    constexpr size_t LongestTitle = 100;
    const auto &[Of, Sum] = Own;
    const Location &Where = Of.From->Where;
    // The operation is the innermost frame, and lies at the line of its call.
    std::vector<uint64_t> Stack = {
        locationOf(Where, Words.title(Of, LongestTitle)), locationOf(Where)};
    for (const Location *Caller : Of.From->callers())
      Stack.push_back(locationOf(*Caller));
    const std::array Values = {Sum.DeviceNs.value_or(0), Sum.HostNs.value_or(0),
                               Sum.Calls, Sum.Bytes.value_or(0)};
    std::vector<std::pair<int64_t, int64_t>> Tags = {
        {text("kind"), text(kindName(Of.Kind.value_or(0)).str())}};
    if (Of.InRange)
      Tags.emplace_back(text("range"), text(Of.InRange->path()));
    if (Of.Rank)
      Tags.emplace_back(text("rank"), text(std::to_string(*Of.Rank)));
    Proto Sample(Out, profile::Sample);
    Sample.add_packed_uint64(field::Locations, Stack.begin(), Stack.end());
    Sample.add_packed_uint64(field::Values, Values.begin(), Values.end());
    for (const auto &[Key, Value] : Tags)
      addPair(Sample, field::Label, Key, Value);
  }

  const std::string &bytes() const { return Bytes; }

private:
  /// A sample's type, a label and a line each have just the fields 1 and 2.
  static void addPair(Proto &To, uint8_t Field, int64_t First, int64_t Second) {
    Proto Pair(To, Field);
    Pair.add_int64(1, First);
    Pair.add_int64(2, Second);
  }

  int64_t text(const std::string &Text) {
    const auto [Known, IsNew] = Strings.try_emplace(Text, Strings.size());
    if (IsNew)
      Out.add_string(profile::String, printable(Text));
    return Known->second;
  }

  uint64_t locationOf(const Location &Place) {
    return locationOf(Place, Labels::function(*Place.InFunction));
  }

  uint64_t locationOf(const Location &Place, const std::string &Function) {
    const std::pair Key(text(Function), text(Place.Source));
    const auto [Own, IsNewFunction] =
        Functions.try_emplace(Key, Functions.size() + 1);
    if (IsNewFunction) {
      Proto New(Out, profile::Function);
      New.add_uint64(field::Id, Own->second);
      New.add_int64(field::Name, Key.first);
      New.add_int64(field::File, Key.second);
    }
    const auto [At, IsNew] =
        Locations.try_emplace({Own->second, Place.Line}, Locations.size() + 1);
    if (IsNew) {
      Proto New(Out, profile::Location);
      New.add_uint64(field::Id, At->second);
      addPair(New, field::Lines, Own->second, Place.Line);
    }
    return At->second;
  }

  const Labels Words;
  std::string Bytes;
  Proto Out{Bytes};
  llvm::StringMap<int64_t> Strings;
  /// Keyed by a name and a file, and by a function and a line.
  std::map<std::pair<int64_t, int64_t>, uint64_t> Functions;
  std::map<std::pair<uint64_t, unsigned>, uint64_t> Locations;
};

} // namespace

void writePprof(const ExportInput &Input, llvm::raw_ostream &Out) {
  PprofWriter Writer(Input.Run);
  for (const std::string &Note : Input.Notes)
    Writer.addComment(Note);
  for (const Row &Own : Input.Run.Rows)
    if (Own.Of.Kind != GPUINSTR_KIND_RANGE)
      Writer.addSample(Own);
  Out << Writer.bytes();
}

} // namespace gpuinstr
