// Has the GPU's own libraries load the runtime into a program that was not
// rebuilt.
#ifndef GPUINSTR_ANALYZER_CLI_INJECTION_H
#define GPUINSTR_ANALYZER_CLI_INJECTION_H

#include <string>

namespace gpuinstr {

/// Sets the variables, except those that name another tool.
void requestInjection(const std::string &Program);

/// For a program that has left no recording.
std::string whyNothingWasRecorded(const std::string &Program);

} // namespace gpuinstr

#endif
