#include "core/Os.h"

#include <sys/prctl.h>

namespace gpuinstr::os {
namespace {

bool FiltersAreTrusted = false;
int FilterModeAtLoad = 0;
int PrivilegeBarAtLoad = 0;

int filterMode() { return prctl(PR_GET_SECCOMP, 0, 0, 0, 0); }
int privilegeBar() { return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); }

} // namespace

void rememberSandbox(bool TrustsLaterFilters) {
  FiltersAreTrusted = TrustsLaterFilters;
  FilterModeAtLoad = filterMode();
  PrivilegeBarAtLoad = FilterModeAtLoad ? privilegeBar() : 0;
}

// A filter that was there at the start has let the loader open files. In a
// container there always is one, and a further one shows only by the bar on new
// privileges that has to be set before it.
bool mayOpenFiles() {
  return FiltersAreTrusted ||
         (filterMode() == FilterModeAtLoad &&
          (!FilterModeAtLoad || privilegeBar() == PrivilegeBarAtLoad));
}

} // namespace gpuinstr::os
