// Merges under mpirun: each rank takes a share of the files that it can see,
// and the results flow down a binomial tree to rank 0.
#ifndef GPUINSTR_ANALYZER_OUTPUT_MERGE_TREE_H
#define GPUINSTR_ANALYZER_OUTPUT_MERGE_TREE_H

#include "output/merge/Mpi.h"
#include "recording/RunFiles.h"

namespace gpuinstr {

class MergeTree {
public:
  explicit MergeTree(const Mpi &Job) : Job(Job) {}
  MergeTree(const MergeTree &) = delete;
  ~MergeTree();

  /// Every rank calls it. Rank 0 gets what it has left to merge, or any rank's
  /// failure; the others get nothing.
  llvm::Expected<std::vector<RunFiles>> reduce(std::vector<RunFiles> Inputs,
                                               bool KeepsEvents);

  /// As writeMerged gives them, from this rank.
  const std::vector<std::string> &faults() const { return Faults; }

private:
  void keepOwnShare(std::vector<RunFiles> &Inputs) const;
  std::string newFile();
  RunFiles receiveFrom(int Child);
  void sendTo(int Parent, const std::vector<RunFiles> &Inputs);
  void noteFailure(const std::string &Why);

  const Mpi &Job;
  std::vector<std::string> Files;
  std::vector<std::string> Faults;
  /// The first. A rank that has failed still takes its turns, so that none
  /// waits for ever.
  std::string Failure;
};

} // namespace gpuinstr

#endif
