// Parses a list of metric names, such as GPUINSTR_METRICS. The runtime and the
// commands share this code so that they read a list in the same way.
#ifndef GPUINSTR_CONTRACT_METRICS_H
#define GPUINSTR_CONTRACT_METRICS_H

#include "support/Split.h"

#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace gpuinstr::metrics {

struct ShortName {
  std::string_view Name;
  std::string_view Unit;
  std::string_view Formula;
  std::string_view Description;
};
inline constexpr ShortName ShortNames[] = {
#define METRIC(Name, Unit, Formula, Text) {#Name, Unit, Formula, Text},
#include "contract/Metrics.def"
};

struct Set {
  std::string_view Name;
  std::string_view Members;
  std::string_view Description;
};
inline constexpr Set Sets[] = {
#define SET(Name, Members, Text) {#Name, Members, Text},
#include "contract/Metrics.def"
};

/// These two sets have no members in Metrics.def, because each is gathered by a
/// collector of its own.
constexpr std::string_view Stalls = "stalls";
constexpr std::string_view Accesses = "accesses";

/// The counters that Stalls and Accesses record, for a whole kernel and for
/// each of its lines.
namespace inside {
constexpr std::string_view Samples = "samples";
/// A stall counter's name is this prefix and the hardware's name for the
/// reason.
constexpr std::string_view StallPrefix = "stalled_";
constexpr std::string_view Instructions = "warp_instructions";
constexpr std::string_view ThreadInstructions = "thread_instructions";
constexpr std::string_view DivergentBranches = "divergent_branches";
constexpr std::string_view Sectors = "global_sectors";
constexpr std::string_view IdealSectors = "global_sectors_ideal";
constexpr std::string_view LocalSectors = "local_sectors";
constexpr std::string_view Wavefronts = "shared_wavefronts";
constexpr std::string_view IdealWavefronts = "shared_wavefronts_ideal";
constexpr std::string_view Atomics = "atomic_instructions";
constexpr std::string_view Barriers = "barrier_instructions";
constexpr std::string_view Doubles = "double_instructions";
constexpr std::string_view Divisions = "integer_divisions";
constexpr std::string_view GlobalLoads = "global_load_instructions";
constexpr std::string_view SharedLoads = "shared_load_instructions";
/// Kernel probes count the instructions of PTX, and not of machine code.
constexpr std::string_view PtxInstructions = "warp_ptx_instructions";
constexpr std::string_view PtxThreadInstructions = "thread_ptx_instructions";
} // namespace inside

struct ProbeFigure {
  std::string_view Name;
  std::string_view Unit;
  std::string_view PartOf;
};
inline constexpr ProbeFigure ProbeFigures[] = {
#define FIGURE(Identifier, Name, Unit, PartOf) {Name, Unit, PartOf},
#include "contract/ProbeFigures.def"
};

template <typename Entry, size_t Count>
const Entry *find(const Entry (&Table)[Count], std::string_view Name) {
  const Entry *Found = std::find_if(
      Table, Table + Count, [&](const Entry &E) { return E.Name == Name; });
  return Found == Table + Count ? nullptr : Found;
}

struct Term {
  double Factor;
  std::string Metric;
};

struct Wanted {
  std::string Name;
  std::string Unit;
  /// Empty for Stalls and Accesses.
  std::vector<Term> Terms;
  /// The metric was requested only as a member of a set, so it is skipped on a
  /// chip that lacks it.
  bool IsOptional = false;
};

/// Parses a factor in a formula. This is done by hand because strtod follows
/// the program's locale, and from_chars needs libm.
inline double decimal(std::string_view Text) {
  double Digits = 0;
  double Scale = 1;
  for (size_t I = 0; I < Text.size(); ++I) {
    Digits = Text[I] == '.' ? Digits : Digits * 10 + (Text[I] - '0');
    Scale *= I > Text.find('.') ? 10 : 1;
  }
  return Digits / Scale;
}

inline Wanted wantedFor(std::string_view Name, bool IsOptional) {
  Wanted Result{std::string(Name), "", {}, IsOptional};
  const ShortName *Short = find(ShortNames, Name);
  if (!Short) {
    if (!find(Sets, Name))
      Result.Terms.push_back({1, Result.Name});
    return Result;
  }
  Result.Unit = Short->Unit;
  for (const std::string_view Text : splitList(Short->Formula, "+")) {
    const std::vector<std::string_view> Parts = splitList(Text, "*");
    Result.Terms.push_back({Parts.size() > 1 ? decimal(Parts.front()) : 1,
                            std::string(Parts.back())});
  }
  return Result;
}

/// Replaces each set in the list with its members, and keeps each name once, in
/// the order of first mention.
inline std::vector<Wanted> expand(std::string_view List) {
  std::vector<std::pair<std::string_view, bool>> Ahead;
  const auto Push = [&](std::string_view Names, bool InSet) {
    const std::vector<std::string_view> Parts = splitList(Names, ",: \t\r\n");
    for (auto Part = Parts.rbegin(); Part != Parts.rend(); ++Part)
      Ahead.emplace_back(*Part, InSet);
  };
  std::vector<Wanted> Result;
  for (Push(List, false); !Ahead.empty();) {
    const std::string_view Name = Ahead.back().first;
    const bool InSet = Ahead.back().second;
    Ahead.pop_back();
    const auto Known =
        std::find_if(Result.begin(), Result.end(),
                     [&](const Wanted &W) { return W.Name == Name; });
    if (const Set *Group = find(Sets, Name); Group && !Group->Members.empty())
      Push(Group->Members, true);
    else if (Known == Result.end())
      Result.push_back(wantedFor(Name, InSet));
    else
      Known->IsOptional &= InSet;
  }
  return Result;
}

/// Whether kernel probes give anything that the list asks for.
inline bool hasProbeFigure(std::string_view List) {
  const std::vector<Wanted> All = expand(List);
  return std::any_of(All.begin(), All.end(), [](const Wanted &Metric) {
    return Metric.Name == Accesses || find(ProbeFigures, Metric.Name);
  });
}

/// Whether idle time around the kernel would change the metric's value. A
/// multiprocessor is active only while it runs the kernel, but other units
/// count cycles as active even when they are idle.
inline bool dependsOnElapsedTime(const Wanted &Metric) {
  return std::any_of(
      Metric.Terms.begin(), Metric.Terms.end(), [](const Term &Part) {
        const auto Has = [&](const char *Text) {
          return Part.Metric.find(Text) != std::string::npos;
        };
        const std::string Unit = Part.Metric.substr(0, Part.Metric.find("__"));
        const bool IsOfMultiprocessor =
            Unit == "sm" || Unit == "smsp" || Unit == "l1tex";
        return Has("elapsed") || Has("per_second") || Has("gpu__time") ||
               (Has("_active") && !IsOfMultiprocessor);
      });
}

/// Whether this is a communication kernel, which waits for other kernels. It
/// may never end if it is run alone, and its duration includes the waiting.
inline bool waitsForOthers(std::string_view Kernel) {
  const auto Libraries = {"ncclKernel", "ncclDevKernel", "ncclSym", "nvshmem"};
  return std::any_of(Libraries.begin(), Libraries.end(), [&](const char *Part) {
    return Kernel.find(Part) != std::string_view::npos;
  });
}

inline size_t editDistance(std::string_view A, std::string_view B) {
  std::vector<size_t> Row(B.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char Letter : A) {
    size_t Diagonal = Row[0]++;
    for (size_t I = 1; I < Row.size(); ++I) {
      const size_t Replaced = Diagonal + ((Letter | ' ') != (B[I - 1] | ' '));
      Diagonal = Row[I];
      Row[I] = std::min({Replaced, Row[I] + 1, Row[I - 1] + 1});
    }
  }
  return Row.back();
}

/// Returns an error message for an unknown metric, which suggests the nearest
/// names. Known lists the chip's metrics that might have been meant.
inline std::string unknownName(std::string_view Name,
                               std::vector<std::string> Known) {
  constexpr size_t Longest = 200;
  constexpr size_t MostShown = 3;
  Name = Name.substr(0, Longest);
  std::string Text = "there is no metric '" + std::string(Name) + "'";
  if (Name.rfind("launch__", 0) == 0)
    return Text + "; every report has the launch's shape and occupancy";
  for (const ShortName &Short : ShortNames)
    Known.emplace_back(Short.Name);
  for (const Set &Group : Sets)
    Known.emplace_back(Group.Name);
  std::vector<std::pair<size_t, std::string>> Ranked;
  Ranked.reserve(Known.size());
  for (std::string &Candidate : Known)
    Ranked.emplace_back(editDistance(Name, Candidate), std::move(Candidate));
  std::sort(Ranked.begin(), Ranked.end());
  Ranked.erase(std::unique(Ranked.begin(), Ranked.end()), Ranked.end());
  for (size_t I = 0; I < MostShown; ++I)
    Text += (I ? ", " : "; the nearest are ") + Ranked[I].second;
  return Text;
}

} // namespace gpuinstr::metrics

#endif
