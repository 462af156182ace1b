// Names and details of processes and slices, shared by all the output formats
// that have a timeline.
#ifndef GPUINSTR_ANALYZER_OUTPUT_SLICEFACTS_H
#define GPUINSTR_ANALYZER_OUTPUT_SLICEFACTS_H

#include "output/Labels.h"
#include "output/Text.h"
#include "trace/Tracks.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

/// Returns a unique id for each process. This is its system pid, unless that
/// pid is already taken or out of range.
inline std::vector<uint64_t> distinctPids(const Profile &Run) {
  std::vector<uint64_t> Pids;
  std::set<uint64_t> Taken = {0};
  uint64_t Spare = INT32_MAX;
  for (const Process &Proc : Run.Processes) {
    uint64_t Pid = Proc.Pid;
    while (Pid > INT32_MAX || !Taken.insert(Pid).second)
      Pid = Spare--;
    Pids.push_back(Pid);
  }
  return Pids;
}

inline std::string nameOf(const Slice &Interval) {
  return printable(Interval.isWork() ? Labels::what(*Interval.Of)
                                     : Labels::call(*Interval.Of));
}

/// "step 7" for a slice that nameOf calls "step #". Empty for any other slice.
inline std::string instanceNameOf(const Slice &Interval) {
  return Interval.Of->RecordedName
             ? printable(Interval.Of->instanceName(Interval.Numbers))
             : "";
}

/// "gpu.kernel" for work, and "host.kernel" for its launch.
inline std::string categoryOf(const Slice &Interval) {
  return (Interval.isWork() ? "gpu." : "host.") +
         kindName(Interval.Of->Kind.value_or(0)).str();
}

inline std::string nameOf(const Track &On, const Labels &Words) {
  return printable(On.Name +
                   (On.OnDevice ? ", " + Words.device(On.OnDevice) : ""));
}

/// Returns the known parts of a launch configuration ("grid", "block" and so
/// on), each with its formatted value.
inline std::vector<std::pair<const char *, std::string>>
launchFacts(const Shape &Launch) {
  std::vector<std::pair<const char *, std::string>> Facts = {
      {"grid", extentText(Launch.Grid)},
      {"block", extentText(Launch.Block)},
      {"global size", extentText(Launch.GlobalSize)},
      {"registers", countText(Launch.Registers)},
      {"shared memory", bytesText(Launch.SharedBytes)}};
  llvm::erase_if(Facts,
                 [](const auto &Fact) { return Fact.second == NoValue; });
  return Facts;
}

/// The same, but in OpenCL's words for an OpenCL launch. The exports keep
/// CUDA's, because scripts rely on them.
inline std::vector<std::pair<const char *, std::string>>
launchFactsForReaders(const Shape &Launch) {
  auto Facts = launchFacts(Launch);
  static const std::map<llvm::StringRef, const char *> InOpenCL = {
      {"grid", "work-groups"},
      {"block", "work-group size"},
      {"shared memory", "local memory"}};
  for (auto &[Name, Fact] : Facts)
    if (Launch.GlobalSize && InOpenCL.count(Name))
      Name = InOpenCL.at(Name);
  return Facts;
}

} // namespace gpuinstr

#endif
