// The user events of a TAU profile, which hold the sizes of copies, messages
// and file accesses.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAUSIZES_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAUSIZES_H

#include "profile/Profile.h"
#include "trace/Sizes.h"

namespace gpuinstr::tau {

/// Orders the TAU threads of a process. The host comes first, then the streams,
/// and last the work on an unknown stream.
using ThreadKey = uint64_t;
constexpr ThreadKey HostThread = 0;

/// The thread that shows a row's device work, or HostThread if it has none.
ThreadKey threadOfWork(const Row &ReportRow);

struct SizeEvent {
  Sizes Values;
  /// The minimum, the maximum and the squares were taken over each line's mean
  /// size, because the recording lacks some of the single sizes.
  bool IsFromMeans = false;
};

/// A thread's user events, by name.
using SizeEvents = std::map<std::string, SizeEvent>;

std::map<const Process *, std::map<ThreadKey, SizeEvents>>
sizeEventsOf(const Profile &Run);

} // namespace gpuinstr::tau

#endif
