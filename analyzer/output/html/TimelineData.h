// Gathers the timeline's events by row, within a bound on their number.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_TIMELINEDATA_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_TIMELINEDATA_H

#include "output/html/Histograms.h"
#include "trace/BusyBins.h"

#include "llvm/ADT/DenseSet.h"

namespace gpuinstr {

class TimelineData final : public TrackVisitor {
public:
  TimelineData(const Trace &Events, const PageOptions &Options,
               const PageIndex &Index, Histograms &Spreads)
      : Events(Events), Run(Events.profile()), Options(Options), Index(Index),
        Spreads(Spreads),
        OneArrowIn(1 + messagesShown() / (Options.MostEvents / 10 + 1)) {}

  void addTrack(const Track &New) override { Tracks.push_back({New, {}}); }
  void begin(const Slice &Next) override;
  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override;

  /// Once the walk has ended.
  llvm::json::Value finish(std::string &Encoded);

private:
  /// One event, or a group of them, which is named for its busiest.
  struct Item {
    uint64_t StartNs;
    uint64_t EndNs;
    uint64_t Count;
    /// Time in events; for memory, the highest level.
    uint64_t Weight;
    /// For memory, the last level.
    uint64_t Bytes;
    uint64_t Link;
    /// Work's shape, from 1; a call's status, zigzag coded.
    uint64_t Detail;
    uint32_t Subject;
    /// It joins no group, so that a search finds it.
    bool StaysAlone = false;
  };
  struct TrackRows {
    Track Of;
    /// By depth.
    std::vector<std::vector<Item>> Rows;
  };
  struct KnownSubject {
    uint32_t Id;
    std::optional<size_t> Line;
  };

  /// Where a message leaves or arrives.
  struct ArrowEnd {
    uint32_t Track;
    unsigned Depth;
    uint64_t Ns;
  };

  size_t messagesShown() const;
  void addArrowEnds(const Slice &Call);
  /// A row and a time for each end, once the tracks are in order.
  llvm::json::Array describeArrows() const;
  KnownSubject subjectOf(const Slice &Next);
  uint64_t shapeOf(const Shape *Launch);
  void add(const Track &On, unsigned Depth, const Item &New);
  bool absorb(const Track &On, Item &Group, const Item &Next) const;
  void coarsen();

  const Trace &Events;
  const Profile &Run;
  const PageOptions &Options;
  const PageIndex &Index;
  Histograms &Spreads;
  /// Of more messages than a page can hold, only one in so many is drawn.
  uint64_t OneArrowIn;
  /// By message: where it leaves, and where it arrives.
  std::map<uint64_t, std::array<std::optional<ArrowEnd>, 2>> Arrows;
  std::vector<TrackRows> Tracks;
  BusyBins Busy{Options.FromNs};
  llvm::DenseMap<const Subject *, KnownSubject> SubjectIds;
  llvm::DenseMap<const Shape *, uint64_t> ShapeIds;
  llvm::json::Array Subjects;
  llvm::json::Array Shapes;
  /// Each subject whose first success, or first failure, stays alone.
  llvm::DenseSet<std::pair<uint32_t, unsigned>> Alone;
  size_t Items = 0;
  uint64_t Shown = 0;
  uint64_t Outside = 0;
  /// The longest that a group may be; 0 while there are none.
  uint64_t GroupNs = 0;
};

} // namespace gpuinstr

#endif
