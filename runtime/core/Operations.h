// Builds the record that describes what a group of calls has in common.
#ifndef GPUINSTR_RUNTIME_CORE_OPERATIONS_H
#define GPUINSTR_RUNTIME_CORE_OPERATIONS_H

#include "core/Call.h"

namespace gpuinstr {

/// What the API table says of the function that is called at Site.
Meaning meaningAt(const char *Site);

/// Leaves the ids of the site and the call path for the caller to fill in.
format::OperationRecord operationOf(const Call &Open, const char *Site,
                                    bool IsLight);

} // namespace gpuinstr

#endif
