// Builds runs by hand, for cases that need hardware or timing that a test
// cannot have.
#ifndef GPUINSTR_TEST_UNIT_MADE_RUN_H
#define GPUINSTR_TEST_UNIT_MADE_RUN_H

#include "analysis/advice/Advice.h"
#include "contract/RecordingLayout.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"

#include <fstream>

namespace gpuinstr {

class MadeProcess {
public:
  explicit MadeProcess(std::optional<int64_t> Rank) {
    Source.Header.Rank = Rank;
    Source.Header.EndNs = 1'000'000'000;
  }

  uint32_t text(const std::string &Text) { return add(Source.Strings, Text); }

  /// Uuid tells devices apart, and the name is that of their model.
  uint32_t device(const char *Uuid, const char *Name = "GPU",
                  uint32_t Units = 100) {
    const auto Ordinal = static_cast<uint32_t>(Source.Devices.size());
    const uint32_t Id = add(
        Source.Devices, {ApiFamily::Cuda, Ordinal, text(Name), Uuid, 0, false});
    DeviceLimits Limits;
    Limits.IsGpu = true;
    Limits.Units = Units;
    Source.Limits[Id] = {Id, Limits};
    return Id;
  }

  /// Calls at a line of a.cu.
  uint32_t operation(unsigned Line, const char *Api, unsigned Kind,
                     Meaning Means, uint64_t Calls, uint32_t Device = 1) {
    record::Site Site;
    Site.Api = Api;
    Site.File = "a.cu";
    Site.Line = Line;
    record::Operation New;
    New.Site = add(Source.Sites, Site);
    New.Kind = Kind;
    New.Means = Means;
    New.Device = Device;
    const uint32_t Id = add(Source.Operations, New);
    Source.CallTotals.push_back(
        {Id, Calls, 0, 0, 0, 0, 0, record::Times{Calls, 1, 1}, Calls});
    return Id;
  }

  /// The work of all an operation's calls, each of which took Ns.
  uint32_t work(uint32_t Operation, uint64_t Ns) {
    record::WorkTotals New;
    New.Operation = Operation;
    New.Kind = Source.Operations[Operation].Kind;
    New.Device = Source.Operations[Operation].Device;
    New.Timed = Source.CallTotals[Operation - 1].Calls;
    New.OnDevice = {New.Timed * Ns, Ns, Ns};
    return add(Source.WorkTotals, New);
  }

  /// Fields are those from the duration on. Work goes in thread 0's chunk.
  void event(uint32_t Thread, format::EventKind Kind, uint64_t StartNs,
             uint64_t Sequence, std::vector<uint64_t> Fields) {
    Chunk &Own = Chunks[Thread];
    Fields.insert(
        Fields.begin(),
        {format::zigzag(StartNs - std::exchange(Own.LastNs, StartNs)),
         format::zigzag(Sequence - std::exchange(Own.LastSequence, Sequence))});
    std::string Body;
    llvm::raw_string_ostream Out(Body);
    for (const uint64_t Field : Fields)
      llvm::encodeULEB128(Field, Out);
    Own.Bytes +=
        std::string{static_cast<char>(Kind), static_cast<char>(Body.size())} +
        Body;
  }

  void writeEvents(const std::string &Path) {
    Source.Place.Path = Path;
    std::ofstream File(Path);
    for (const auto &[Thread, Own] : Chunks) {
      Source.Chunks.push_back({static_cast<uint64_t>(File.tellp()),
                               static_cast<uint32_t>(Own.Bytes.size()), Thread,
                               0, true});
      File << Own.Bytes;
    }
  }

  Recording Source;

private:
  struct Chunk {
    std::string Bytes;
    uint64_t LastNs = 0;
    uint64_t LastSequence = 0;
  };

  template <typename Value>
  static uint32_t add(ById<Value> &Into, const Value &New) {
    return Into.emplace(Into.size() + 1, New).first->first;
  }

  std::map<uint32_t, Chunk> Chunks;
};

class MadeRun {
public:
  MadeRun() {
    std::ignore = llvm::sys::fs::createUniqueDirectory("gpuinstr-test", Folder);
  }
  MadeRun(const MadeRun &) = delete;
  ~MadeRun() { std::ignore = llvm::sys::fs::remove_directories(Folder); }

  MadeProcess &addProcess() { return Processes.emplace_back(std::nullopt); }
  MadeProcess &addRank() { return Processes.emplace_back(Processes.size()); }

  const Trace &load() {
    std::vector<Recording> Recordings;
    for (MadeProcess Copy : Processes) {
      Copy.writeEvents((Folder + "/" + llvm::Twine(Recordings.size())).str());
      Recordings.push_back(Copy.Source);
    }
    Loaded = buildProfile({}, std::move(Recordings));
    return Events.emplace(*Loaded);
  }

  /// The names of the rules that find something.
  std::string rulesFound() {
    std::string Names;
    for (const Finding &Found : advise(load()).Findings)
      Names += Found.rule().Name;
    return Names;
  }

  std::unique_ptr<const Profile> Loaded;

private:
  llvm::SmallString<64> Folder;
  std::deque<MadeProcess> Processes;
  std::optional<Trace> Events;
};

} // namespace gpuinstr

#endif
