// Programs number their ranges: "step 1", "step 2" and so on. Such names share
// one pattern, which has a mark in place of each number. The totals are kept by
// pattern, and each event keeps its own numbers.
#ifndef GPUINSTR_CONTRACT_RANGENAMES_H
#define GPUINSTR_CONTRACT_RANGENAMES_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpuinstr::format {

/// No name that a program gives can contain this character.
constexpr char NumberMark = '\0';

/// Each number has the digit 1 in front of its own digits, which keeps leading
/// zeros. The unused entries are 0.
using RangeNameNumbers = std::array<uint64_t, 4>;

struct SplitRangeName {
  std::string Pattern;
  RangeNameNumbers Numbers{};
};

/// Digits inside a word, as in "fft2d", stay in the pattern. So do those for
/// which Numbers has no room.
inline SplitRangeName splitRangeName(std::string_view Name) {
  constexpr size_t MostDigits = 18;
  const auto IsLetterAt = [&](size_t At) {
    return At < Name.size() && (Name[At] | ' ') >= 'a' &&
           (Name[At] | ' ') <= 'z';
  };
  SplitRangeName Split;
  size_t Count = 0;
  for (size_t At = 0, End = 0; At < Name.size(); At = End) {
    End = std::min(Name.find_first_not_of("0123456789", At), Name.size());
    const bool IsNumber = End > At && End - At <= MostDigits &&
                          Count < Split.Numbers.size() &&
                          !(At > 0 && IsLetterAt(At - 1) && IsLetterAt(End));
    End = std::max(End, At + 1);
    if (!IsNumber) {
      Split.Pattern += Name.substr(At, End - At);
      continue;
    }
    Split.Pattern += NumberMark;
    uint64_t &Number = Split.Numbers[Count++] = 1;
    for (const char Digit : Name.substr(At, End - At))
      Number = Number * 10 + (Digit - '0');
  }
  return Split;
}

/// The reverse of splitRangeName. A mark that has no number becomes '#'.
inline std::string joinRangeName(std::string_view Pattern,
                                 const RangeNameNumbers &Numbers = {}) {
  std::string Name;
  size_t Next = 0;
  for (const char Character : Pattern)
    if (Character != NumberMark)
      Name += Character;
    else if (Next < Numbers.size() && Numbers[Next])
      Name += std::to_string(Numbers[Next++]).substr(1);
    else
      Name += '#';
  return Name;
}

} // namespace gpuinstr::format

#endif
