#include "ranges/Ranges.h"

#include "python/Stacks.h"

namespace gpuinstr::ranges {
namespace {

OpenRange begin(Process &Self, ThreadLog &Thread, const char *Site,
                std::string_view Name, const void *Frame) {
  CallPath Path;
  walkFrames(*static_cast<const os::FrameRecord *>(Frame), Thread.stack(),
             Path);
  if (python::IsPresent)
    python::addFrames(Self, Thread, Path);
  return Thread.beginRange(Site, Name.empty() ? "(unnamed)" : Name, Path);
}

} // namespace

void push(const char *Site, const void *Domain, std::string_view Name,
          const void *Frame) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    OpenRange Range;
    if (Thread.ranges().isFull())
      Self.names().gap(
          format::GapCause::Limit,
          "ranges were nested more than " +
              std::to_string(ThreadRanges::Deepest) +
              " deep; the deeper ones count as the range around them");
    else
      Range = begin(Self, Thread, Site, Name, Frame);
    Range.Domain = Domain;
    Thread.ranges().push(Range);
  });
}

void pop(const void *Domain) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (const std::optional<OpenRange> Range = Thread.ranges().pop(Domain))
      Thread.endRange(*Range);
    else
      Self.names().note("a range was popped on a thread that had none pushed");
  });
}

uint64_t start(const char *Site, std::string_view Name, const void *Frame) {
  uint64_t Handle = 0;
  withThread([&](Process &Self, ThreadLog &Thread) {
    Handle = Self.startedRanges().add(begin(Self, Thread, Site, Name, Frame));
  });
  return Handle;
}

void end(uint64_t Handle) {
  withThread([&](Process &Self, ThreadLog &Thread) {
    if (const std::optional<OpenRange> Range =
            Self.startedRanges().remove(Handle))
      Thread.endRange(*Range);
    else if (Handle)
      Self.names().note("some ranges that were ended have no time: they were "
                        "not open, or over 1,024 were open at once");
  });
}

} // namespace gpuinstr::ranges
