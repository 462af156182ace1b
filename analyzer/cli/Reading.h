// What all the commands that read a run have in common.
#ifndef GPUINSTR_ANALYZER_CLI_READING_H
#define GPUINSTR_ANALYZER_CLI_READING_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <vector>

namespace gpuinstr {

class Frameworks;
struct Profile;
struct RunFiles;

struct ReadingOptions {
  /// Each filter's option with a value of it, as they were typed.
  std::vector<std::pair<std::string, std::string>> Filters;
  /// The same for --framework and --user-code.
  std::vector<std::pair<std::string, std::string>> Owners;
};

/// Returns the nanoseconds in text such as "1.5s" or "200ms". A bare number is
/// in milliseconds.
std::optional<uint64_t> parseMoment(llvm::StringRef Text);

/// Loads a run with the project's frameworks, and applies the filters.
llvm::Expected<std::unique_ptr<const Profile>>
readRun(const RunFiles &Files, const ReadingOptions &Options,
        bool WantsEachTime = false);

/// Reads the run at Path and calls Use, which prints to standard output.
/// Returns the exit status.
int withProfile(const std::string &Path, const ReadingOptions &Options,
                llvm::function_ref<int(const Profile &)> Use);

/// The rules of the project's file, and then those of the options.
llvm::Expected<Frameworks> frameworksFor(const RunFiles &Files,
                                         const ReadingOptions &Options);

} // namespace gpuinstr

#endif
