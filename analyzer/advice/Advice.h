// What to change in a program, and at which line.
#ifndef GPUINSTR_ANALYZER_ADVICE_ADVICE_H
#define GPUINSTR_ANALYZER_ADVICE_ADVICE_H

#include "model/Profile.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

struct Rule {
  const char *Name;
  /// It finds something wrong, and not only slow.
  bool IsFault;
  const char *Description;
};
inline constexpr Rule Rules[] = {
#define RULE(Name, Function, IsFault, Description) {Name, IsFault, Description},
#include "advice/Rules.def"
};

struct Advice {
  /// The calls that it is about.
  Subject Of;
  /// These three are sentences; the first has no capital or full stop.
  std::string Summary;
  std::string Evidence;
  std::string Change;
  /// The time that the trouble now takes, and how much of it the change saves.
  uint64_t AtStakeNs = 0;
  Count SavingNs = {};
  /// The line to change, if that is not the calls' own.
  const Location *Instead = nullptr;
  /// Another line that the evidence speaks of.
  const Location *Related = nullptr;
  /// It is about who makes the calls, and not how they are made.
  bool IsOfRanks = false;
  const Rule *By = nullptr;

  const Location &where() const { return Instead ? *Instead : Of.From->Where; }
};

struct Verdict {
  /// Most time at stake first.
  std::vector<Advice> Findings;
  /// On what was not looked at, and on kernels that are near a peak.
  std::vector<std::string> Notes;
};

Verdict advise(Profile &Run);

void printAdviceText(const Verdict &Said, const Profile &Run,
                     llvm::raw_ostream &Out);
void printAdviceJson(const Verdict &Said, llvm::raw_ostream &Out);
void printAdviceSarif(const Verdict &Said, llvm::raw_ostream &Out);

} // namespace gpuinstr

#endif
