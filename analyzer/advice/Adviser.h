// What every rule is given: the run, and the standards for what is worth
// saying.
#ifndef GPUINSTR_ANALYZER_ADVICE_ADVISER_H
#define GPUINSTR_ANALYZER_ADVICE_ADVISER_H

#include "advice/Advice.h"
#include "model/Activity.h"
#include "views/Labels.h"
#include "views/Text.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

/// What a rule has added up at one line.
struct Tally {
  const Subject *Of = nullptr;
  uint64_t Calls = 0;
  uint64_t Ns = 0;
  uint64_t SavingNs = 0;
  /// Whatever else the rule adds up.
  uint64_t Amount = 0;
  /// For a rule on pairs of lines.
  const Subject *Other = nullptr;
};

class Tallies {
public:
  /// Counts one call. Case keeps a rule's different reasons apart.
  Tally &add(const Subject *Of, const Subject *Other = nullptr,
             unsigned Case = 0);
  const auto &all() const { return ByLine; }

private:
  using Place = std::tuple<std::string, unsigned, std::string, std::string>;
  std::map<std::tuple<unsigned, Place, Place>, Tally> ByLine;
  std::map<std::tuple<unsigned, const Subject *, const Subject *>, Tally *>
      BySubject;
};

/// The launches at one line of a kernel that the user can change.
struct KernelRow : Row {
  /// With an estimate for those that gave counters in place of a time.
  double Ns;
  /// The one that took most time, and the part of Ns that is its.
  Shape Launch;
  double LaunchShare;
  format::DeviceLimitsRecord Limits;

  /// The mean time of a launch of that shape.
  double LaunchNs = 0;

  /// For all launches, were every multiprocessor to take an equal part.
  double nsOfCycles(double CyclesPerLaunch) const;
  /// What is saved by sparing each launch those cycles. No kernel gets below
  /// the time that its necessary traffic and instructions take.
  double savingOfCycles(double CyclesPerLaunch) const;
};

class Adviser {
public:
  explicit Adviser(Profile &Run);

  const Profile &run() const { return Run; }
  /// Rows by line.
  const std::vector<Row> &lines() const { return Lines; }
  const std::vector<KernelRow> &kernels() const { return Kernels; }
  /// Of the processes whose events tell when the device was idle.
  const std::deque<Activity> &activities() const { return Activities; }

  const std::vector<Message> &messages() const { return Messages; }

  /// Whether a saving on the host is worth a change to the program.
  bool matters(uint64_t SavingNs) const;
  bool matters(double SavingNs, const KernelRow &Kernel) const;

  std::string place(const Subject &Of) const { return Words.place(Of); }
  std::string place(const Location &Where) const { return Words.place(Where); }

  void say(Advice New);
  void note(const std::string &Text) { Said.Notes.push_back(Text); }
  /// Whether an earlier rule has found something in these launches.
  bool hasAdviceOn(const Subject &Of) const;

  void apply(const Rule &Next, void (*Find)(Adviser &));
  Verdict finish();

private:
  void findKernels();

  const Profile &Run;
  const std::vector<Message> &Messages;
  const Labels Words;
  const std::vector<Row> Lines;
  std::vector<KernelRow> Kernels;
  double AllKernelsNs = 0;
  std::deque<Activity> Activities;
  const Rule *Current = nullptr;
  Verdict Said;
};

bool isOpenCL(const Subject &Of);
/// A call that does nothing but make the host wait.
bool isWait(const Subject &Of);
/// The work brings the host something that it may be waiting to read.
bool deliversResult(const Subject &Of);
/// A kernel's short name, "the HtoD copy", or a function.
std::string nameOf(const Subject &Of);

// A multiprocessor's cycles for each of these, at full rate.
constexpr double CyclesPerSector = 2.5;
constexpr double CyclesPerWavefront = 1;
constexpr double CyclesPerInstruction = 0.25;
/// From one kernel's end to the start of the next that is already queued.
constexpr uint64_t BackToBackNs = 1000;
/// What pinned copies reach of their link's bandwidth.
constexpr double PinnedShare = 0.8;

#define RULE(Name, Function, IsFault, Description)                             \
  void Function(Adviser &Given);
#include "advice/Rules.def"

} // namespace gpuinstr

#endif
