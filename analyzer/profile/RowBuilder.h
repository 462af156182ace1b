#ifndef GPUINSTR_ANALYZER_PROFILE_ROWBUILDER_H
#define GPUINSTR_ANALYZER_PROFILE_ROWBUILDER_H

#include "profile/Profile.h"

namespace gpuinstr {

/// The devices seen so far, under a key that is the same in every process that
/// sees the device.
using DevicesByIdentity = std::map<std::string, Device *>;

/// Joins a process's calls with their finished work, and adds the rows to Into,
/// with the devices, streams and origins that they point to.
void addRows(Process &Owner, Locator &Places, DevicesByIdentity &KnownDevices,
             Profile &Into);

} // namespace gpuinstr

#endif
