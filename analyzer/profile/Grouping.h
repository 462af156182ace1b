#ifndef GPUINSTR_ANALYZER_PROFILE_GROUPING_H
#define GPUINSTR_ANALYZER_PROFILE_GROUPING_H

#include "profile/Profile.h"

namespace gpuinstr {

enum class Grouping : uint8_t {
  Line,
  Name,
  Path,
  Function,
  File,
  Range,
  RangeName,
  Stream,
  Device,
  Rank
};

inline bool isByRange(Grouping By) {
  return By == Grouping::Range || By == Grouping::RangeName;
}

inline bool isByScope(Grouping By) {
  return By == Grouping::Function || By == Grouping::File;
}

/// Maps the values of --by to groupings.
const std::map<std::string, Grouping> &groupingsByName();
llvm::StringRef groupingName(Grouping By);

/// Rows whose subjects have the same key belong to the same group.
using GroupKey = std::pair<std::vector<std::string>, const void *>;
GroupKey groupOf(const Subject &Of, Grouping By);

/// Groups the rows, and sorts them by descending device time and then host
/// time. A group's subject keeps only what all its rows have in common. A range
/// includes the work of its nested ranges, but its calls and host time are the
/// number of times that it was entered and its own duration.
std::vector<Row> groupRows(const Profile &Run, Grouping By);

/// Equal for devices that have the same name and limits.
using DeviceModel = std::pair<std::string, decltype(DeviceLimits().key())>;
inline DeviceModel modelOf(const Device &On) {
  return {On.Name, On.Limits.key()};
}

/// Groups the rows by line and device model, in descending order of device
/// time. If a group ran on several devices of one model, its subject names one
/// of them.
std::vector<Row> linesByDeviceModel(const Profile &Run);

/// Groups the copies between devices by line, source and destination, in
/// descending order of device time.
std::vector<Row> peerCopies(const Profile &Run);

} // namespace gpuinstr

#endif
