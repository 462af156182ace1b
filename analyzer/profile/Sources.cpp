#include "profile/Sources.h"

#include "recording/InputFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {

void addSourceHashes(Symbols &Binaries, Profile &Into) {
  std::set<const std::string *> Tables;
  for (const Recording &Source : Into.Recordings) {
    for (const auto &[Id, Probe] : Source.Sites)
      if (uint64_t Hash = 0; llvm::to_integer(Probe.SourceHash, Hash, 16))
        Into.SourceHashes[llvm::xxh3_64bits(
                              normalizedPath(Probe.Directory, Probe.File))]
            .insert(Hash);
    for (const auto &[Id, Module] : Source.Modules)
      Tables.insert(&Binaries.sourceTable(Source, Module));
  }
  for (const std::string *Table : Tables) {
    std::string Bytes;
    llvm::StringRef Rest =
        llvm::tryGetFromHex(*Table, Bytes) ? llvm::StringRef(Bytes) : "";
    while (const auto Entry = take<std::array<uint64_t, 2>>(Rest))
      Into.SourceHashes[(*Entry)[0]].insert((*Entry)[1]);
  }
}

SourceText readSource(const Profile &Run, const std::string &Source,
                      const std::string &Path, bool IsTrusted) {
  constexpr uint64_t LargestSource = 64 << 20;
  const auto Built = Run.SourceHashes.find(llvm::xxh3_64bits(Source));
  if (const auto Kernels = Run.KernelTexts.find(Source);
      Kernels != Run.KernelTexts.end() && Built == Run.SourceHashes.end())
    return {SourceState::Unchanged, Kernels->second};
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) ||
      !llvm::sys::fs::is_regular_file(Status) ||
      Status.getSize() > LargestSource)
    return {};
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return {};
  const llvm::StringRef Text = (*Buffer)->getBuffer();
  if (Built == Run.SourceHashes.end())
    return {SourceState::Unverified, IsTrusted ? Text.str() : ""};
  if (Built->second != std::set{llvm::xxh3_64bits(Text)})
    return {SourceState::Changed, ""};
  return {SourceState::Unchanged, Text.str()};
}

llvm::StringRef textFromLine(llvm::StringRef Text, unsigned Line) {
  for (; Line > 1 && !Text.empty(); --Line)
    Text = Text.split('\n').second;
  return Line ? Text : "";
}

} // namespace gpuinstr
