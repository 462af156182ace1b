#include "cli/Commands.h"
#include "cli/Destination.h"
#include "output/Text.h"
#include "output/merge/Merge.h"
#include "output/merge/Tree.h"
#include "profile/MissingData.h"
#include "support/Job.h"

namespace gpuinstr {
namespace {

void printNotes(const std::vector<std::string> &Notes) {
  for (const std::string &Note : Notes)
    llvm::errs() << "gpuinstr: note: " + printable(Note) + "\n";
}

int writeResult(const std::vector<RunFiles> &Inputs,
                const MergeOptions &Options) {
  std::vector<std::string> Notes;
  const auto Write = [&](const std::string &Path) -> llvm::Error {
    if (llvm::Error Problem =
            writeMerged(Inputs, !Options.NoEvents, Path).moveInto(Notes))
      return Problem;
    llvm::Expected<std::vector<std::string>> Gaps =
        missingDataIn(Path, Options.Output);
    if (Gaps)
      llvm::append_range(Notes, *Gaps);
    return Gaps.takeError();
  };
  if (llvm::Error Problem =
          writeAtomically(Options.Output, {false, nullptr, true}, Write))
    return fail("cannot write " + Options.Output + ": " +
                llvm::toString(std::move(Problem)));
  printNotes(Notes);
  return 0;
}

/// Finds the runs to merge. Returns the error message of the first path that
/// fails, or "" if none does.
std::string findInputs(const MergeOptions &Options,
                       std::vector<RunFiles> &Into) {
  std::string Problem;
  for (const std::string &Path :
       Options.Paths.empty() ? std::vector<std::string>{""} : Options.Paths) {
    llvm::Expected<RunFiles> Run = findRun(Path);
    if (!Run) {
      const std::string Text = llvm::toString(Run.takeError());
      Problem = Problem.empty() ? Text : Problem;
    } else if (!Into.empty() && Into.back().Folder == Run->Folder) {
      llvm::append_range(Into.back().Recordings, Run->Recordings);
    } else {
      Into.push_back(std::move(*Run));
    }
  }
  return Problem;
}

int mergeAlone(const MergeOptions &Options) {
  std::vector<RunFiles> Inputs;
  const std::string Problem = findInputs(Options, Inputs);
  return Problem.empty() ? writeResult(Inputs, Options) : fail(Problem);
}

int mergeAsTree(const Mpi &Job, const MergeOptions &Options) {
  std::vector<RunFiles> Inputs;
  const std::string Problem = findInputs(Options, Inputs);
  // Some hosts may have none of the files, so fail only if every rank has
  // failed to find its inputs.
  if (!llvm::is_contained(Job.gatherToAll(Problem.empty()), 1))
    return Job.rank() == 0 ? fail(Problem) : 0;
  MergeTree Tree(Job);
  if (llvm::Error Failed =
          Tree.reduce(std::move(Inputs), !Options.NoEvents).moveInto(Inputs))
    return fail(llvm::toString(std::move(Failed)));
  printNotes(Tree.faults());
  return Job.rank() == 0 ? writeResult(Inputs, Options) : 0;
}

} // namespace

int mergeCommand(const MergeOptions &Options) {
  const std::optional<RankInJob> Place = findRankInJob();
  if (Options.Alone || (!Place && Options.MpiLibrary.empty()))
    return mergeAlone(Options);
  llvm::Expected<Mpi> Job = Mpi::start(Options.MpiLibrary);
  if (!Job)
    return fail(llvm::toString(Job.takeError()));
  int Status = 0;
  // If MPI reports only one rank, either the library does not match the
  // launcher or this is a shell that the launcher started. Rank 0 then merges
  // alone.
  if (Job->size() > 1)
    Status = mergeAsTree(*Job, Options);
  else if (!Place || Place->Rank == 0)
    Status = mergeAlone(Options);
  Job->finish();
  return Status;
}

} // namespace gpuinstr
