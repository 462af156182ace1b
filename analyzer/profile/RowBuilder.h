#ifndef GPUINSTR_ANALYZER_PROFILE_ROWBUILDER_H
#define GPUINSTR_ANALYZER_PROFILE_ROWBUILDER_H

#include "profile/Profile.h"

namespace gpuinstr {

/// The key tells a device from all others, whichever process sees it.
using DevicesByIdentity = std::map<std::string, Device *>;

/// Joins a process's calls with their finished work, and adds the rows to Into,
/// with the devices, streams and origins that they point to.
void addRows(Process &Owner, Locator &Places, DevicesByIdentity &KnownDevices,
             Profile &Into);

} // namespace gpuinstr

#endif
