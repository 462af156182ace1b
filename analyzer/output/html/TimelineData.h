// Collects the timeline's events by row, and merges short events into groups to
// limit the number of items.
#ifndef GPUINSTR_ANALYZER_OUTPUT_HTML_TIMELINEDATA_H
#define GPUINSTR_ANALYZER_OUTPUT_HTML_TIMELINEDATA_H

#include "output/html/Histograms.h"
#include "output/html/StreamRanges.h"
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
  void begin(const Slice &Interval) override;
  void setMemory(const Track &Pool, uint64_t AtNs, uint64_t Bytes) override;

  /// Call this after walkTracks. Returns the timeline's description, and writes
  /// its items to Encoded.
  llvm::json::Value finish(std::string &Encoded);

private:
  /// One event, or a group of merged events. A group takes its name from the
  /// member that dominated when they were merged.
  struct Item {
    uint64_t StartNs;
    uint64_t EndNs;
    uint64_t Count;
    /// The total duration of the item's events. On a memory track, the highest
    /// level instead.
    uint64_t Weight;
    /// The bytes of the item's events. On a memory track, the last level
    /// instead.
    uint64_t Bytes;
    uint64_t Link;
    /// For device work, the id of its launch shape (from 1). For a call, its
    /// zigzag-encoded status.
    uint64_t Detail;
    uint32_t Subject;
    /// The item is never merged into a group, so that a search can find it.
    bool StaysAlone = false;
  };
  struct TrackRows {
    Track Of;
    /// One row for each nesting depth.
    std::vector<std::vector<Item>> Rows;
    /// Under a stream, the same for the ranges that issued its work.
    std::vector<std::vector<Item>> RangeRows = {};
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
  /// Returns a row number and a time for both ends of each arrow. The tracks
  /// must already be sorted.
  llvm::json::Array describeArrows() const;
  KnownSubject subjectOf(const Slice &Interval);
  uint64_t shapeOf(const Shape *Launch);
  void addRange(const StreamRanges::Projection &Own);
  void add(const Track &On, std::vector<std::vector<Item>> &Rows,
           unsigned Depth, const Item &New);
  /// Writes the items of some rows, and returns the number in each row that is
  /// not empty.
  static llvm::json::Array encode(const std::vector<std::vector<Item>> &Rows,
                                  bool IsMemory, llvm::raw_ostream &Out);
  bool absorb(const Track &On, Item &Group, const Item &Element) const;
  void coarsen();

  const Trace &Events;
  const Profile &Run;
  const PageOptions &Options;
  const PageIndex &Index;
  Histograms &Spreads;
  /// Only one message in this many is drawn, to limit the size of the page.
  uint64_t OneArrowIn;
  /// Maps a message's id to where it leaves and where it arrives.
  std::map<uint64_t, std::array<std::optional<ArrowEnd>, 2>> Arrows;
  std::vector<TrackRows> Tracks;
  StreamRanges Projected{[this](const auto &Own) { addRange(Own); }};
  BusyBins Busy{Options.FromNs};
  llvm::DenseMap<const Subject *, KnownSubject> SubjectIds;
  llvm::DenseMap<const Shape *, uint64_t> ShapeIds;
  llvm::json::Array Subjects;
  llvm::json::Array Shapes;
  /// The (subject id, failed) pairs that already have an item with StaysAlone
  /// set. A subject's first success and first failure are kept unmerged.
  llvm::DenseSet<std::pair<uint32_t, unsigned>> Alone;
  size_t Items = 0;
  uint64_t Shown = 0;
  uint64_t Outside = 0;
  /// The longest time that a group may span; 0 until merging begins.
  uint64_t GroupNs = 0;
};

} // namespace gpuinstr

#endif
