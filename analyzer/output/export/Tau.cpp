// TAU's profile files, in the forms that pprof, ParaProf and Hatchet all read.
#include "output/Text.h"
#include "output/export/Exports.h"
#include "output/text/CounterText.h"
#include "profile/CallTree.h"
#include "symbols/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

#include <cmath>

namespace gpuinstr {
namespace {

constexpr const char *Root = ".TAU application";
constexpr const char *Time = "TIME";

/// A thread in TAU's sense. Thread 0 has the host side of every call, and each
/// other thread has the device work of one stream.
struct TauThread {
  const Subject *Stream = nullptr;
  CallTree Tree;
  /// Ranges do not nest within call paths, so they are kept outside the tree.
  std::vector<const Row *> Ranges;
};

/// Replaces the character sequences that TAU's readers treat as syntax, because
/// the format has no escapes.
std::string asName(const std::string &Text) {
  // A call path of 66 names must fit in the 64 KiB that TAU's pprof allows for
  // a line.
  constexpr size_t LongestName = 600;
  std::string Safe = truncated(printable(Text), LongestName);
  for (const auto &[Old, New] : {std::pair("=>", "=_"),
                                 {" C ", " C_"},
                                 {"[@]", "(@)"},
                                 {"{", "("},
                                 {"}", ")"},
                                 {"\"", "'"}})
    for (size_t At = 0; (At = Safe.find(Old, At)) != Safe.npos;)
      Safe.replace(At, std::strlen(Old), New);
  return llvm::StringRef(Safe).ends_with(" C") ? Safe + "_" : Safe;
}

std::string timerName(const std::string &Name, const Location &At) {
  if (!At.Line)
    return asName(Name);
  std::string File = asName(At.File);
  std::replace(File.begin(), File.end(), ' ', '_');
  return asName(Name) + " [{" + File + "} {" + std::to_string(At.Line) + ",1}]";
}

const char *groupOf(const Subject &Of, bool OnDevice) {
  if (OnDevice)
    return Of.Kind == GPUINSTR_KIND_KERNEL ? "TAU_GPU_KERNEL"
                                           : "TAU_GPU_MEMORY_COPY";
  return Of.Kind == GPUINSTR_KIND_SYNC ? "TAU_GPU_SYNCHRONIZATION"
                                       : "TAU_GPU_API";
}

std::string directionText(const Subject &Copy) {
  static const std::map<unsigned, const char *> TausNames = {
      {GPUINSTR_DIRECTION_HTOH, "Host to Host"},
      {GPUINSTR_DIRECTION_HTOD, "Host to Device"},
      {GPUINSTR_DIRECTION_DTOH, "Device to Host"},
      {GPUINSTR_DIRECTION_DTOD, "Device to Device"},
      {GPUINSTR_DIRECTION_PTOP, "Device to Device"}};
  const auto Known = TausNames.find(Copy.Means.Direction);
  return Known == TausNames.end() ? Copy.Name : Known->second;
}

class ProfileWriter {
public:
  ProfileWriter(const Process &Owner, const TauThread &Thread,
                const std::string &Metric, const Labels &Words)
      : Owner(Owner), Thread(Thread), Metric(Metric), Words(Words) {}

  void write(const std::vector<std::string> &Notes, llvm::raw_ostream &Out) {
    const Timer Top = addTimers();
    // TAU's pprof reads the header's second word, which ends with the metric's
    // name, into a 64-byte buffer.
    constexpr size_t LongestMetric = 37;
    Out << 1 + Flat.size() + Paths.size() << " templated_functions_MULTI_"
        << metricWord(Metric).substr(0, LongestMetric)
        << "\n# Name Calls Subrs Excl Incl ProfileCalls # ";
    writeMetadata(Notes, Out);
    // Hatchet wants whole numbers here.
    Out << llvm::format("\"%s\" 1 %.0f %.0f %.0f 0 GROUP=\"TAU_DEFAULT\" \n",
                        Root, Top.Children, Top.Exclusive, Top.Inclusive);
    for (const auto *Timers : {&Flat, &Paths})
      for (const auto &[Name, Measured] : *Timers)
        Out << '"' << Name
            << llvm::format("\" %.0f %.0f %.15G %.15G 0 GROUP=\"",
                            Measured.Calls, Measured.Children,
                            Measured.Exclusive, Measured.Inclusive)
            << (Timers == &Paths ? "TAU_CALLPATH|" : "") << Measured.Group
            << "\" \n";
    Out << "0 aggregates\n";
    writeBytes(Out);
  }

  static std::string metricWord(const std::string &Name) {
    std::string Word;
    for (const char C : Name)
      Word += llvm::isAlnum(C) || C == '.' ? C : '_';
    return Word;
  }

private:
  struct Timer {
    double Calls = 0;
    double Children = 0;
    double Exclusive = 0;
    double Inclusive = 0;
    const char *Group = "TAU_USER";

    void add(const Timer &More) {
      *this = {Calls + More.Calls, Children + More.Children,
               Exclusive + More.Exclusive, Inclusive + More.Inclusive,
               More.Group};
    }
  };

  double figureOf(const Row &ReportRow) const {
    if (Metric == Time)
      return static_cast<double>(
                 (Thread.Stream ? ReportRow.Sum.DeviceNs : ReportRow.Sum.HostNs)
                     .value_or(0)) /
             1e3;
    if (!Thread.Stream)
      return 0;
    // Write the mean times the calls, because readers divide by the calls.
    // Readers also assume that a metric with "time" in its name is in
    // microseconds, so convert such counters from nanoseconds.
    const double Sum = ReportRow.Sum.Counted.mean(Metric).value_or(0) *
                       static_cast<double>(ReportRow.Sum.Calls);
    return !std::isfinite(Sum)             ? 0
           : Metric.find("gpu__time") == 0 ? Sum / 1e3
                                           : Sum;
  }

  /// Fills Flat and Paths, and returns the root's timer.
  Timer addTimers() {
    const std::vector<CallTree::Node> &Nodes = Thread.Tree.nodes();
    const std::vector<double> Sums =
        Thread.Tree.inclusive([&](const Row &R) { return figureOf(R); });
    // Calls of host functions are not recorded, so a caller gets the number of
    // calls of the operations below it.
    const std::vector<double> Calls = Thread.Tree.inclusive(
        [](const Row &R) { return static_cast<double>(R.Sum.Calls); });
    std::vector<std::string> Names = {Root};
    for (size_t I = 1; I < Nodes.size(); ++I) {
      const CallTree::Node &TreeNode = Nodes[I];
      const Subject *Of =
          TreeNode.Rows.empty() ? nullptr : &TreeNode.Rows.front()->Of;
      const std::string Own = timerName(
          Of && !Thread.Stream ? Labels::call(*Of) : Words.node(TreeNode),
          TreeNode.At);
      Timer New =
          Of ? Timer{Calls[I], 0, Sums[I], Sums[I], groupOf(*Of, Thread.Stream)}
             : Timer{Calls[I], Calls[I], 0, Sums[I]};
      const bool IsRecursive =
          llvm::is_contained(llvm::split(Names[TreeNode.Parent], " => "), Own);
      Names.push_back(Names[TreeNode.Parent] + " => " + Own);
      Paths[Names.back()].add(New);
      New.Inclusive = IsRecursive ? New.Exclusive : New.Inclusive;
      Flat[Own].add(New);
    }
    for (const Row *ReportRow : Thread.Ranges)
      Flat[timerName(ReportRow->Of.Name, ReportRow->Of.From->Where)].add(
          {static_cast<double>(ReportRow->Sum.Calls), 0, 0,
           figureOf(*ReportRow)});
    const double Whole = std::ceil(std::max(
        Sums[0], Metric == Time ? static_cast<double>(Owner.WallNs) / 1e3 : 0));
    return {1, Calls[0], std::floor(Whole - Sums[0]), Whole};
  }

  void writeMetadata(const std::vector<std::string> &Notes,
                     llvm::raw_ostream &Out) const {
    std::vector<std::pair<const char *, std::string>> Facts = {
        {"Metric Name", metricWord(Metric)},
        {"Creator", Signature},
        {"Hostname", Owner.Host},
        {"pid", std::to_string(Owner.Pid)},
        {"Executable", Owner.Program},
        {"Starting Timestamp", std::to_string(Owner.StartUnixNs / 1000)},
        {"gpuinstr Notes", llvm::join(Notes, ". ")}};
    if (const Subject *On = Thread.Stream) {
      Facts.emplace_back("GPU", Words.device(On->OnDevice));
      Facts.emplace_back("GPU Stream", On->streamName());
    }
    Out << "<metadata>";
    for (const auto &[Name, Fact] : Facts) {
      Out << "<attribute><name>" << Name << "</name><value>";
      llvm::printHTMLEscaped(truncated(printable(Fact), 4000), Out);
      Out << "</value></attribute>";
    }
    Out << "</metadata>\n";
  }

  /// Writes the copy sizes as TAU user events. The totals do not keep
  /// individual sizes, so each copy is given the mean size for its line.
  void writeBytes(llvm::raw_ostream &Out) const {
    std::map<std::string, std::pair<CounterValues, double>> Events;
    for (const CallTree::Node &TreeNode : Thread.Tree.nodes())
      for (const Row *Copy : TreeNode.Rows)
        if (const uint64_t Calls = minus(Copy->Sum.Calls, Copy->Sum.Failed);
            Thread.Stream && Copy->Of.Kind == GPUINSTR_KIND_COPY && Calls &&
            Copy->Sum.Bytes) {
          const auto Bytes = static_cast<double>(*Copy->Sum.Bytes);
          const double Mean = Bytes / static_cast<double>(Calls);
          auto &[Sizes, Squares] =
              Events["Bytes copied from " + asName(directionText(Copy->Of))];
          Sizes.add({"", Calls, Bytes, Mean, Mean});
          Squares += Bytes * Mean;
        }
    if (!Events.empty())
      Out << Events.size()
          << " userevents\n# eventname numevents max min mean sumsqr\n";
    for (const auto &[Name, Event] : Events)
      Out << '"' << Name << "\" " << Event.first.Samples
          << llvm::format(" %.16G %.16G %.16G %.16G\n", Event.first.Max,
                          Event.first.Min, Event.first.mean(), Event.second);
  }

  const Process &Owner;
  const TauThread &Thread;
  const std::string &Metric;
  const Labels &Words;
  std::map<std::string, Timer> Flat;
  std::map<std::string, Timer> Paths;
};

/// Key 0 is the host, and a stream's key is its id plus 1. Work on an unknown
/// stream comes last.
using TauThreads = std::map<uint64_t, TauThread>;

void addRow(const Row &ReportRow, TauThreads &Threads) {
  if (ReportRow.Of.Kind == GPUINSTR_KIND_RANGE)
    Threads[0].Ranges.push_back(&ReportRow);
  else if (ReportRow.Sum.HostNs)
    Threads[0].Tree.add(ReportRow);
  if (!ReportRow.Sum.DeviceNs && !ReportRow.Sum.Profiled)
    return;
  TauThread &On =
      Threads[ReportRow.Of.OnStream ? uint64_t{ReportRow.Of.OnStream->Id} + 1
                                    : UINT64_MAX];
  On.Stream = &ReportRow.Of;
  On.Tree.add(ReportRow);
}

} // namespace

llvm::Error writeTau(const ExportInput &Input, const std::string &Folder) {
  const Profile &Run = Input.Run;
  const Labels Words(Run);
  const std::vector<std::string> &Notes = Input.Notes;
  std::map<const Process *, TauThreads> ByProcess;
  for (const Row &ReportRow : Run.Rows)
    addRow(ReportRow, ByProcess[ReportRow.Of.In]);
  std::vector<std::string> Metrics = {Time};
  for (const auto &[Name, Values] : kernelCounters(Run.Overall.Counted))
    Metrics.push_back(Name);
  for (const std::string &Metric : Metrics) {
    const std::string In =
        Metrics.size() == 1
            ? Folder
            : Folder + "/MULTI__" + ProfileWriter::metricWord(Metric);
    if (const std::error_code Failure =
            llvm::sys::fs::create_directory(In, true, llvm::sys::fs::all_all))
      return llvm::errorCodeToError(Failure);
    // Number the nodes consecutively instead of by rank, because readers stop
    // at the first gap in the numbers.
    for (size_t Node = 0; Node < Run.Processes.size(); ++Node) {
      const Process &Owner = Run.Processes[Node];
      TauThreads &Threads = ByProcess[&Owner];
      Threads.try_emplace(0);
      size_t Number = 0;
      for (const auto &Entry : Threads)
        if (llvm::Error Failure =
                writeFile(In + "/profile." + std::to_string(Node) + ".0." +
                              std::to_string(Number++),
                          [&](llvm::raw_ostream &Out) {
                            ProfileWriter(Owner, Entry.second, Metric, Words)
                                .write(Notes, Out);
                          }))
          return Failure;
    }
  }
  return llvm::Error::success();
}

} // namespace gpuinstr
