#include "cli/Nvprof.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <unistd.h>

namespace gpuinstr {

std::optional<std::string> whyNotNvprofOption(llvm::StringRef Word) {
  static constexpr std::pair<llvm::StringLiteral, const char *> Instead[] = {
      {"-s --print-summary --print-gpu-summary --print-api-summary",
       "the summary is what is printed by default"},
      {"--print-summary-per-gpu", "use --by device"},
      {"-f --force-overwrite",
       "a recording is never overwritten; name a new folder with -o"},
      {"-i --import-profile", "use 'gpuinstr report FOLDER'"},
      {"--export-profile", "use -o"},
      {"-e --query-events", "GPUs no longer have events; use --metrics"},
      {"--query-metrics", "use 'gpuinstr counters'"},
      {"--analysis-metrics --dependency-analysis",
       "use --metrics advice, and then 'gpuinstr advise'"},
      {"--profile-child-processes --unified-memory-profiling --demangling",
       "that is always on"},
      {"--devices", "set CUDA_VISIBLE_DEVICES, or use --by device"},
      {"-u --normalized-time-unit", "--csv gives every time in nanoseconds"},
      {"-t --timeout",
       "run the program under timeout(1); the profile outlasts the kill"},
      {"--quiet", "set GPUINSTR_QUIET=1"},
      {"--profile-api-trace", "set GPUINSTR_API"},
      {"--replay-mode", "use --replay"}};
  const llvm::StringRef Name = Word.split('=').first;
  for (const auto &[Names, Advice] : Instead)
    if (llvm::is_contained(llvm::split(Names, ' '), Name))
      return "nvprof's " + Name.str() + " is not taken: " + Advice;
  return std::nullopt;
}

llvm::Expected<std::string> expandFileName(llvm::StringRef Pattern,
                                           uint64_t Pid) {
  std::string Name;
  for (llvm::StringRef Rest = Pattern; !Rest.empty();) {
    if (Rest.consume_front("%p")) {
      Name += std::to_string(Pid);
    } else if (Rest.consume_front("%h")) {
      std::array<char, 256> Host{};
      gethostname(Host.data(), Host.size() - 1);
      Name += Host.data();
    } else if (Rest.contains('}') && Rest.consume_front("%q{")) {
      const auto [Variable, After] = Rest.split('}');
      const char *Value = std::getenv(Variable.str().c_str());
      if (!Value)
        return llvm::createStringError(Pattern + " names the variable " +
                                       Variable + ", which is not set");
      Name += Value;
      Rest = After;
    } else if (Rest.consume_front("%%")) {
      Name += '%';
    } else if (Rest.starts_with("%")) {
      return llvm::createStringError(
          "in " + Pattern + ", a % must start %p, %h, %q{VARIABLE} or %%");
    } else {
      Name += Rest.front();
      Rest = Rest.drop_front();
    }
  }
  return Name;
}

llvm::Expected<std::string> kernelsFromNvprof(llvm::StringRef Given) {
  llvm::SmallVector<llvm::StringRef> Parts;
  Given.split(Parts, ':');
  // C++ names (space::name) and lists of FILE:LINE contain colons too, so
  // accept only nvprof's exact form with four parts.
  if (Parts.size() != 4 || Given.contains(',') ||
      !llvm::all_of(Parts[0].str() + Parts[1].str(), llvm::isDigit))
    return Given.str();
  if (!Parts[0].empty() || !Parts[1].empty() || !Parts[3].empty())
    return llvm::createStringError("--kernels cannot choose by context, stream "
                                   "or invocation; give a part of a "
                                   "name or FILE:LINE, and --samples");
  return Parts[2].str();
}

} // namespace gpuinstr
