// Scales light mode's samples up to all the calls of one process.
//
// The calls are known exactly for each *stratum*: a probed operation, or all
// the launches without a probe that agree in kernel, stream and likeness. The
// sampled calls count as they were measured. The others are shared out among
// the samples in proportion to the calls that each sample represents besides
// itself.
#ifndef GPUINSTR_ANALYZER_PROFILE_ESTIMATES_H
#define GPUINSTR_ANALYZER_PROFILE_ESTIMATES_H

#include "profile/Totals.h"
#include "recording/Recording.h"

#include <set>

namespace gpuinstr {

class Estimates {
public:
  /// WithWork has the number of each operation's calls that gave work.
  Estimates(const Recording &Source, const ById<uint64_t> &WithWork);

  /// How many of the calls that were counted by name alone are this
  /// operation's. For the operation that counted them it is negative.
  int64_t callsMovedTo(uint32_t Operation) const {
    return Issuers.get(Operation).Moved;
  }
  bool hasSamplesOf(uint32_t Operation) const {
    return Issuers.get(Operation).In != nullptr;
  }
  /// Sum must hold the work totals with this id, and nothing else.
  void scale(uint32_t WorkId, Totals &Sum) const;

private:
  struct Stratum;
  /// An operation whose calls were sampled.
  struct Issuer {
    uint64_t Samples = 0;
    uint64_t Weight = 0;
    double SquaredWeights = 0;
    /// Its calls that were not sampled.
    uint64_t Inferred = 0;
    int64_t Moved = 0;
    const Stratum *In = nullptr;

    /// If each sample represents only itself, it is the number of samples.
    uint64_t represented() const {
      return Weight > Samples ? Weight - Samples : Samples;
    }
  };
  struct Stratum {
    std::vector<uint32_t> Sampled;
    std::vector<uint32_t> ByName;
    uint64_t Represented = 0;
    format::SampleGroups GroupCalls{};
  };

  using StratumKey = std::array<uint32_t, 6>;

  static StratumKey keyOf(const record::Operation &Own, uint32_t Stream);
  /// Streams are kept apart only if each has enough samples of its own.
  std::set<StratumKey> keysThatPoolStreams() const;
  record::Samples samplesOf(uint32_t WorkId) const;
  void shareOut(Stratum &Own, const ById<uint64_t> &WithWork);
  Uncertainty doubtOf(uint32_t WorkId, double InferredNs) const;

  const Recording &Source;
  ById<Issuer> Issuers;
  std::map<StratumKey, Stratum> Strata;
  /// For each work totals' id, the pieces of work that were not sampled.
  ById<uint64_t> InferredWork;
};

} // namespace gpuinstr

#endif
