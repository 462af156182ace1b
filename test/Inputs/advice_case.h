// Runs one case of a rule of advice, as it was or mended, and prints how many
// nanoseconds it took. Usage: a.out RULE [mended]
#ifndef ADVICE_CASE_H
#define ADVICE_CASE_H

#include <chrono>
#include <cstdio>
#include <map>
#include <string>

using Case = void (*)(bool Mended);

inline long long nowNs() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

inline void keepHostBusy(long long Ns) {
  for (const long long Start = nowNs(); nowNs() - Start < Ns;) {
  }
}

/// A case may call this when it has set itself up.
inline long long &caseStartNs() {
  static long long Start = 0;
  return Start;
}

inline void runCase(const std::map<std::string, Case> &Cases, int Count,
                    char **Words, void (*Wait)()) {
  caseStartNs() = nowNs();
  Cases.at(Words[1])(Count > 2);
  Wait();
  std::printf("%lld\n", nowNs() - caseStartNs());
}

#endif
