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

  /// Every rank must call this. Rank 0 gets the files that remain to be merged,
  /// or an error if any rank failed. The other ranks get an empty list.
  llvm::Expected<std::vector<RunFiles>> reduce(std::vector<RunFiles> Inputs,
                                               bool KeepsEvents);

  /// The sentences about unreadable inputs that writeMerged returned on this
  /// rank.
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
  /// The first failure. A rank that has failed still sends and receives as
  /// usual, so that no other rank waits for ever.
  std::string Failure;
};

} // namespace gpuinstr

#endif
