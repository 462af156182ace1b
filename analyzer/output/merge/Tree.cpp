#include "output/merge/Tree.h"

#include "output/WriteFile.h"
#include "output/merge/Merge.h"
#include "recording/InputFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {

namespace fs = llvm::sys::fs;

MergeTree::~MergeTree() {
  for (const std::string &Path : Files)
    std::ignore = fs::remove(Path);
}

void MergeTree::noteFailure(const std::string &Why) {
  if (Failure.empty())
    Failure = "rank " + std::to_string(Job.rank()) + ": " + Why;
}

std::string MergeTree::newFile() {
  llvm::SmallString<256> Path;
  if (const std::error_code Error =
          fs::createTemporaryFile("gpuinstr-merge", "", Path)) {
    noteFailure("cannot make a temporary file: " + Error.message());
    return "/dev/null";
  }
  llvm::sys::RemoveFileOnSignal(Path);
  return Files.emplace_back(Path.str());
}

// The run's folder may be shared by all hosts or local to each host. Ranks that
// see identical files divide those files among themselves.
void MergeTree::keepOwnShare(std::vector<RunFiles> &Inputs) const {
  std::string Names;
  for (const RunFiles &Run : Inputs)
    for (const std::string &Path : Run.Recordings) {
      fs::file_status File;
      std::ignore = fs::status(Path, File);
      llvm::raw_string_ostream(Names)
          << Path << '\0' << File.getSize() << ' '
          << File.getUniqueID().getFile() << ' '
          << File.getLastModificationTime().time_since_epoch().count();
    }
  const uint64_t Own = llvm::xxh3_64bits(Names);
  const std::vector<uint64_t> All = Job.gatherToAll(Own);
  const size_t Sharers = llvm::count(All, Own);
  const size_t Place = std::count(All.begin(), All.begin() + Job.rank(), Own);
  size_t Number = 0;
  for (RunFiles &Run : Inputs)
    for (std::string &Path : std::exchange(Run.Recordings, {}))
      if (Number++ % Sharers == Place)
        Run.Recordings.push_back(std::move(Path));
}

// Sends the merged file in pieces, then an empty message to mark its end, and
// then the failure text, which is empty on success.
void MergeTree::sendTo(int Parent, const std::vector<RunFiles> &Inputs) {
  constexpr uint64_t Piece = 4 << 20;
  Stored Merged{newFile(), ""};
  if (Failure.empty())
    if (llvm::Error Problem =
            writeMerged(Inputs, true, Merged.Path).takeError())
      noteFailure("cannot write " + Merged.Path + ": " +
                  llvm::toString(std::move(Problem)));
  std::ignore = fs::file_size(Merged.Path, Merged.Size);
  InputFile File(Merged);
  for (uint64_t Offset = 0; Failure.empty() && Offset < Merged.Size;
       Offset += Piece) {
    const llvm::StringRef Bytes = File.read(Offset, Piece);
    if (Bytes.size() == std::min(Piece, Merged.Size - Offset))
      Job.send(Bytes, Parent);
    else
      noteFailure("cannot read " + Merged.Path);
  }
  Job.send("", Parent);
  Job.send(Failure, Parent);
}

RunFiles MergeTree::receiveFrom(int Child) {
  const std::string Path = newFile();
  std::string Piece = Job.receive(Child);
  if (llvm::Error Problem = writeFile(Path, [&](llvm::raw_ostream &Out) {
        for (; !Piece.empty(); Piece = Job.receive(Child))
          Out << Piece;
      }))
    noteFailure("cannot write " + Path + ": " +
                llvm::toString(std::move(Problem)));
  while (!Piece.empty())
    Piece = Job.receive(Child);
  if (const std::string Theirs = Job.receive(Child); Failure.empty())
    Failure = Theirs;
  return {"", {Path}};
}

llvm::Expected<std::vector<RunFiles>>
MergeTree::reduce(std::vector<RunFiles> Inputs, bool KeepsEvents) {
  keepOwnShare(Inputs);
  const int Rank = Job.rank();
  // Merge this rank's share before receiving anything, so that all ranks read
  // their files in parallel.
  if (const std::string Own = newFile(); Failure.empty()) {
    if (llvm::Error Problem =
            writeMerged(Inputs, KeepsEvents, Own).moveInto(Faults))
      noteFailure(llvm::toString(std::move(Problem)));
    Inputs = {{"", {Own}}};
  }
  for (int64_t Step = 1; Step < Job.size(); Step *= 2) {
    if (Rank & Step) {
      sendTo(static_cast<int>(Rank - Step), Inputs);
      return std::vector<RunFiles>();
    }
    if (Rank + Step < Job.size())
      Inputs.push_back(receiveFrom(static_cast<int>(Rank + Step)));
  }
  if (!Failure.empty())
    return llvm::createStringError(Failure);
  return Inputs;
}

} // namespace gpuinstr
