// The Trace Event Format, which chrome://tracing and many others read.
#include "output/Fields.h"
#include "output/SliceFacts.h"
#include "output/export/Exports.h"

#include "llvm/ADT/DenseMap.h"

namespace gpuinstr {
namespace {

using llvm::json::Object;
using llvm::json::Value;

std::string quoted(const std::string &Text) {
  std::string Json;
  llvm::raw_string_ostream(Json) << Value(Text);
  return Json;
}

/// Uses integer arithmetic, because a double would lose nanoseconds in large
/// times.
void writeMicroseconds(llvm::raw_ostream &Out, uint64_t Ns) {
  Out << Ns / 1000 << '.' << Ns / 100 % 10 << Ns / 10 % 10 << Ns % 10;
}

class ChromeWriter final : public TrackVisitor {
public:
  ChromeWriter(const Profile &Run, llvm::raw_ostream &Out)
      : Words(Run), Pids(distinctPids(Run)), Out(Out) {
    for (size_t I = 0; I < Pids.size(); ++I)
      describe("process_name", I, 0,
               Object{{"name", printable(Words.process(Run.Processes[I]))}});
  }

  void addTrack(const Track &New) override {
    if (New.Is == Track::Role::Memory)
      return;
    describe("thread_name", New.ProcessIndex, New.Id + 1,
             Object{{"name", nameOf(New, Words)}});
    describe("thread_sort_index", New.ProcessIndex, New.Id + 1,
             Object{{"sort_index", New.order()}});
  }

  void begin(const Slice &Interval) override {
    open('X', *Interval.On, Interval.StartNs);
    writeMicroseconds(Out << R"(,"dur":)", Interval.EndNs - Interval.StartNs);
    if (Interval.Link) {
      Out << R"(,"bind_id":"0x)";
      Out.write_hex(Interval.Link)
          << (Interval.isWork() ? R"(","flow_in":true)"
                                : R"(","flow_out":true)");
    }
    Out << subjectText(Interval);
    if (Interval.Bytes)
      Out << R"(,"bytes":)" << Interval.Bytes;
    if (Interval.Status)
      Out << R"(,"status":)" << Interval.Status;
    if (Interval.Launch)
      Out << launchText(*Interval.Launch);
    Out << "}}";
    for (const MessageEndpoint &Passed : Interval.Messages) {
      // Viewers attach a flow event to the slice that encloses it, so put the
      // arrival 1 ns before the slice's end.
      open(Passed.IsSend ? 's' : 'f', *Interval.On,
           Passed.IsSend
               ? Interval.StartNs
               : std::max(Interval.StartNs, minus(Interval.EndNs, 1)));
      Out << R"(,"name":"message","cat":"message","bp":"e","id":)"
          << Passed.id() << R"(,"args":{"bytes":)" << Passed.Whole.Bytes
          << R"(,"tag":)" << Passed.Whole.Tag << "}}";
    }
  }

  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override {
    open('C', Pool, AtNs);
    Out << R"(,"name":)" << quoted(Pool.Name) << R"(,"args":{"bytes":)" << Bytes
        << "}}";
  }

private:
  void describe(const char *What, size_t Process, uint32_t Thread,
                Object Arguments) {
    Out << std::exchange(Separator, ",\n")
        << Value(Object{{"ph", "M"},
                        {"name", What},
                        {"pid", Pids[Process]},
                        {"tid", Thread},
                        {"args", std::move(Arguments)}});
  }

  void open(char Phase, const Track &On, uint64_t Ns) {
    Out << Separator << R"({"ph":")" << Phase << R"(","pid":)"
        << Pids[On.ProcessIndex] << R"(,"tid":)" << On.Id + 1;
    writeMicroseconds(Out << R"(,"ts":)", Ns);
  }

  /// Returns the JSON fields for the slice's subject. The "args" object is left
  /// open for the caller to extend and close.
  const std::string &subjectText(const Slice &Interval) {
    std::string &Text = Texts[Interval.Of];
    const std::string Own = instanceNameOf(Interval);
    if (const Location &Where = Interval.Of->From->Where;
        Text.empty() || !Own.empty())
      Text = R"(,"name":)" + quoted(Own.empty() ? nameOf(Interval) : Own) +
             R"(,"cat":)" + quoted(categoryOf(Interval)) +
             R"(,"args":{"file":)" + quoted(printable(Where.Source)) +
             R"(,"line":)" + std::to_string(Where.Line) + R"(,"function":)" +
             quoted(printable(Where.Function));
    return Text;
  }

  const std::string &launchText(const Shape &Launch) {
    std::string &Text = Texts[&Launch];
    if (Text.empty())
      for (const auto &[Name, Fact] : launchFacts(Launch))
        Text += "," + quoted(Name) + ":" + quoted(Fact);
    return Text;
  }

  const Labels Words;
  const std::vector<uint64_t> Pids;
  llvm::raw_ostream &Out;
  const char *Separator = "\n";
  llvm::DenseMap<const void *, std::string> Texts;
};

} // namespace

void writeChrome(const ExportInput &Input, llvm::raw_ostream &Out) {
  const Profile &Run = Input.Run;
  Out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  ChromeWriter Writer(Run, Out);
  walkTracks(*Input.Events, Writer);
  llvm::json::Array Notes;
  for (const std::string &Caveat : Input.Notes)
    Notes.push_back(printable(Caveat));
  Out << "\n],\"otherData\":"
      << Value(Object{{"version", "gpuinstr " GPUINSTR_VERSION},
                      {"notes", std::move(Notes)}})
      << "}\n";
}

} // namespace gpuinstr
