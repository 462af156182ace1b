// Pairs the lines of two runs by their call, file and function, because line
// numbers may have changed.
#include "analysis/diff/Side.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace gpuinstr {
namespace {

using Lines = std::vector<const SideLine *>;

double likeness(const SideLine &A, const SideLine &B) {
  const auto Near = [](const Series &X, const Series &Y) {
    return (1 + std::min(X.median(), Y.median())) /
           (1 + std::max(X.median(), Y.median()));
  };
  return 4 + Near(A.of(FigureId::Calls), B.of(FigureId::Calls)) +
         Near(A.of(FigureId::Bytes), B.of(FigureId::Bytes)) +
         Near(A.of(FigureId::DeviceNs), B.of(FigureId::DeviceNs)) +
         (A.Where.Line == B.Where.Line ? 0.1 : 0);
}

constexpr size_t MostCells = 1 << 20;

/// Returns Line's twin: the only line in Among with the same calls and bytes
/// or, if there are several, the only one of those with a similar device time.
/// Returns null if there is no unique match.
const SideLine *twinOf(const SideLine &Line, Lines Among) {
  llvm::erase_if(Among, [&](const SideLine *Candidate) {
    return Candidate->of(FigureId::Calls).median() !=
               Line.of(FigureId::Calls).median() ||
           Candidate->of(FigureId::Bytes).median() !=
               Line.of(FigureId::Bytes).median();
  });
  if (Among.size() > 1)
    llvm::erase_if(Among, [Ns = Line.of(FigureId::DeviceNs).median()](
                              const SideLine *Candidate) {
      const double OtherNs = Candidate->of(FigureId::DeviceNs).median();
      return std::max(Ns, OtherNs) > 1.5 * std::min(Ns, OtherNs);
    });
  return Among.size() == 1 ? Among.front() : nullptr;
}

/// Pairs the lines that are each other's twins, and removes them from both
/// lists. Order is ignored, because statements may have been swapped.
void pairTwins(Lines &Before, Lines &After, std::vector<LinePair> &Into) {
  if (Before.size() * After.size() > MostCells)
    return;
  const size_t First = Into.size();
  for (const SideLine *Old : Before)
    if (const SideLine *New = twinOf(*Old, After);
        New && twinOf(*New, Before) == Old)
      Into.emplace_back(Old, New);
  for (const auto &[Old, New] : llvm::drop_begin(Into, First)) {
    llvm::erase(Before, Old);
    llvm::erase(After, New);
  }
}

/// Pairs the lines of the two lists in order. If one list is longer, its lines
/// that match worst stay unpaired.
void align(const Lines &Before, const Lines &After,
           std::vector<LinePair> &Into) {
  const size_t Width = After.size() + 1;
  if (Before.size() == After.size() ||
      Before.size() * After.size() > MostCells) {
    for (const auto &[Old, New] : llvm::zip(Before, After))
      Into.emplace_back(Old, New);
    return;
  }
  std::vector<double> Best((Before.size() + 1) * Width);
  for (size_t I = 1; I <= Before.size(); ++I)
    for (size_t J = 1; J < Width; ++J)
      Best[I * Width + J] =
          std::max({Best[(I - 1) * Width + J], Best[I * Width + J - 1],
                    Best[(I - 1) * Width + J - 1] +
                        likeness(*Before[I - 1], *After[J - 1])});
  for (size_t I = Before.size(), J = After.size(); I && J;)
    if (Best[I * Width + J] == Best[(I - 1) * Width + J])
      --I;
    else if (Best[I * Width + J] == Best[I * Width + J - 1])
      --J;
    else
      Into.emplace_back(Before[--I], After[--J]);
}

/// Returns the key that two lines must share to be paired. Higher levels
/// compare less, because a function may have been renamed or moved to another
/// file, and a kernel may have gained a parameter.
std::vector<std::string> keyOf(const SideLine &Line, unsigned Level) {
  const std::string File = llvm::sys::path::filename(Line.Where.File).str();
  const std::string Name = Line.Kind == GPUINSTR_KIND_KERNEL && Level > 1
                               ? withoutSignature(Line.Name)
                               : Line.Name;
  return {Level == 0   ? Line.Where.File
          : Level <= 2 ? File
                       : "",
          Level == 2 || Level == 4 ? "" : Line.Where.Function,
          Line.Kind == GPUINSTR_KIND_KERNEL ? "" : Line.Api, Name};
}

} // namespace

std::vector<LinePair> matchLines(const Side &Before, const Side &After) {
  constexpr unsigned Levels = 5;
  std::vector<LinePair> Pairs;
  Lines Old = Before.lines();
  Lines New = After.lines();
  for (unsigned Level = 0; Level < Levels; ++Level) {
    std::map<std::vector<std::string>, std::pair<Lines, Lines>> Groups;
    for (const SideLine *Line : Old)
      Groups[keyOf(*Line, Level)].first.push_back(Line);
    for (const SideLine *Line : New)
      Groups[keyOf(*Line, Level)].second.push_back(Line);
    // The last level ignores both file and function. Only kernels are paired
    // there, because only a kernel is identified by its name alone.
    for (auto &[Key, Both] : Groups)
      if (Level < Levels - 1 || Key[2].empty()) {
        pairTwins(Both.first, Both.second, Pairs);
        align(Both.first, Both.second, Pairs);
      }
    std::set<const SideLine *> Matched;
    for (const auto &[A, B] : Pairs)
      Matched.insert({A, B});
    for (Lines *Left : {&Old, &New})
      llvm::erase_if(*Left,
                     [&](const SideLine *Line) { return Matched.count(Line); });
  }
  for (const SideLine *Line : Old)
    Pairs.emplace_back(Line, nullptr);
  for (const SideLine *Line : New)
    Pairs.emplace_back(nullptr, Line);
  return Pairs;
}

} // namespace gpuinstr
