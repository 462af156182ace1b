#ifndef GPUINSTR_ANALYZER_PROFILE_GROUPING_H
#define GPUINSTR_ANALYZER_PROFILE_GROUPING_H

#include "profile/Profile.h"

namespace gpuinstr {

enum class Grouping : uint8_t { Line, Name, Path, Range, Stream, Device, Rank };

/// As --by takes them.
const std::map<std::string, Grouping> &groupingsByName();
llvm::StringRef groupingName(Grouping By);

/// Equal for the subjects of one row.
using GroupKey = std::pair<std::vector<std::string>, const void *>;
GroupKey groupOf(const Subject &Of, Grouping By);

/// Most device time first, then most host time. A subject keeps what all the
/// rows in its group have in common. A range includes the ranges in it, and
/// its calls and host time are its own entries and duration.
std::vector<Row> groupRows(const Profile &Run, Grouping By);

/// Equal for devices that have the same name and limits.
using DeviceModel = std::pair<std::string, decltype(DeviceLimits().key())>;
inline DeviceModel modelOf(const Device &On) {
  return {On.Name, On.Limits.key()};
}

/// By line and model of device, most device time first. If a row ran on several
/// devices of its model, its subject names one of them.
std::vector<Row> linesByDeviceModel(const Profile &Run);

/// By line, source and destination; most device time first.
std::vector<Row> peerCopies(const Profile &Run);

} // namespace gpuinstr

#endif
