#include "model/Sources.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {

void addSourceVersions(const Recording &Source, Profile &Into) {
  for (const auto &[Id, Probe] : Source.Sites)
    if (!Probe.SourceHash.empty())
      Into.Sources[normalizedPath(Probe.Directory, Probe.File)].Hashes.insert(
          Probe.SourceHash);
  std::set<uint32_t> Seen;
  for (const auto &[Id, File] : Source.DeviceSources)
    if (File.Size && Seen.insert(File.Path).second)
      Into.Sources[normalizedPath("", Source.Strings.get(File.Path))]
          .Stamps.emplace(File.Size, File.ModifiedUnixSeconds);
}

void addSourceVersions(const Recording &Source,
                       const format::OperationRecord &Operation,
                       const Origin &From, Profile &Into) {
  std::map<llvm::StringRef, uint64_t> TimesByModule;
  for (const uint64_t Packed : Source.Paths.get(Operation.Path)) {
    const format::ModuleRecord &Module =
        Source.Modules.get(format::frameModule(Packed));
    TimesByModule[llvm::sys::path::filename(Source.Strings.get(Module.Path))] =
        Module.FileModifiedNs;
  }
  for (const Location &Place : From.Path) {
    uint64_t &Built = Into.Sources[Place.Source].BuiltUnixNs;
    Built = std::max(Built, TimesByModule[Place.Module]);
  }
}

SourceText readSource(const std::string &Path, const SourceVersion &Built) {
  constexpr uint64_t LargestSource = 64 << 20;
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) ||
      !llvm::sys::fs::is_regular_file(Status) ||
      Status.getSize() > LargestSource)
    return {};
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return {};
  SourceText Result{SourceState::Unchanged, (*Buffer)->getBuffer().str()};
  const auto ModifiedNs = static_cast<uint64_t>(
      Status.getLastModificationTime().time_since_epoch().count());
  const uint64_t Size = Result.Text.size();
  if (!Built.Hashes.empty()) {
    if (Built.Hashes !=
        std::set{llvm::utohexstr(llvm::xxh3_64bits(Result.Text), true)})
      Result.State = SourceState::Changed;
  } else if (llvm::any_of(Built.Stamps, [&](const auto &Stamp) {
               return Stamp.first != Size;
             })) {
    Result.State = SourceState::Changed;
  } else if (Built.Stamps.empty()
                 ? ModifiedNs > Built.BuiltUnixNs
                 : !Built.Stamps.count({Size, ModifiedNs / 1'000'000'000})) {
    Result.State = SourceState::Touched;
  }
  return Result;
}

} // namespace gpuinstr
