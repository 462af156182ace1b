// Writes MPI's collectives as OTF2 events, and numbers their communicators.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_OTF2COLLECTIVES_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_OTF2COLLECTIVES_H

#include "profile/Memberships.h"
#include "trace/Tracks.h"

#include <otf2/otf2.h>

namespace gpuinstr {

class Otf2Collectives {
public:
  explicit Otf2Collectives(const Profile &Run) : Run(Run), Groups(Run) {}

  /// Whether the process belongs in communicator 0, which the caller defines.
  static bool takesPart(const Process &Owner);

  /// These two go inside the call's region.
  void begin(const Slice &Call, OTF2_EvtWriter *Events);
  void end(const Slice &Call, OTF2_EvtWriter *Events);

  /// The processes in each communicator from number 1 on, in order of rank.
  const std::vector<std::vector<size_t>> &communicators() const {
    return Defined;
  }

private:
  struct Ending {
    OTF2_CollectiveOp Operation;
    OTF2_CommRef Communicator;
    uint32_t Root;
    uint64_t SentBytes;
    uint64_t ReceivedBytes;

    void write(OTF2_EvtWriter *Events, uint64_t AtNs) const;
  };
  struct Numbered {
    OTF2_CommRef Id = 0;
    std::map<size_t, uint32_t> RanksByProcess;
  };

  /// Empty for a collective that OTF2 cannot describe.
  std::optional<Ending> describe(size_t Process,
                                 const record::CollectiveEvent &Joined);
  const Numbered &numbered(const Membership &Members, bool IsWorld);

  const Profile &Run;
  const Memberships Groups;
  std::map<const Membership *, Numbered> Known;
  std::vector<std::vector<size_t>> Defined;
  /// By Slice::Number.
  std::map<uint64_t, Ending> Unfinished;
};

} // namespace gpuinstr

#endif
