#include "analysis/advice/Timers.h"

#include "profile/Sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace gpuinstr {

bool readsClockFrom(llvm::StringRef Text, unsigned Line) {
  constexpr size_t Reach = 3;
  static const llvm::Regex Clock(
      "(now(_?[a-z]s)?|clock[a-z_]*|w?time|gettimeofday|timer[a-z_]*|"
      "(micro|milli|nano|cpu)?seconds?|perf_counter(_ns)?|monotonic|"
      "timespec_get|rdtscp?|stopwatch[a-z_.]*|elapsed[a-z_]*|[^a-z]t[io]c) "
      "*\\(|"
      "timer[a-z_0-9]*(\\.|->)",
      llvm::Regex::IgnoreCase);
  static const llvm::Regex LoopHead("^[ \t]*(for|while)[ (]");
  const auto IndentOf = [](llvm::StringRef Own) {
    return Own.size() - Own.ltrim().size();
  };
  const llvm::StringRef Rest = textFromLine(Text, Line);
  const llvm::StringRef First = Rest.split('\n').first;
  size_t Seen = 0;
  for (const llvm::StringRef Next : llvm::split(Rest, '\n')) {
    const llvm::StringRef Code = Next.split("//").first;
    if (Code.trim().empty())
      continue;
    // A timer after the loop needs only the last of its waits.
    if (Seen > Reach || IndentOf(Next) < IndentOf(First) ||
        (Seen && LoopHead.match(First)))
      return false;
    if (Clock.match(Code))
      return true;
    ++Seen;
  }
  return false;
}

bool HostTimers::follow(const Subject &Wait) {
  const Location &Place = Wait.From->Where;
  const auto [Text, IsNew] = Texts.try_emplace(Place.Source);
  if (IsNew)
    Text->second = readSource(Run, Place.Source, Place.Source, false).Text;
  return readsClockFrom(Text->second, Place.Line);
}

} // namespace gpuinstr
