// The table in Figures.def as data, for the stages that compare or print
// figures.
#ifndef GPUINSTR_ANALYZER_PROFILE_FIGURES_H
#define GPUINSTR_ANALYZER_PROFILE_FIGURES_H

#include "profile/Totals.h"

#include "llvm/ADT/ArrayRef.h"

#include <variant>

namespace gpuinstr {

/// A figure's unit. It also decides how the text report and the HTML page
/// format the value.
enum class Unit : uint8_t {
  Number,
  Nanoseconds,
  Bytes,
  BytesPerSecond,
  GigabytesPerSecond,
  Fraction,
  /// A number that names something, such as a line, a rank or an error.
  Identifier,
  /// Sizes in x, y and z.
  Extent,
  Flag,
  Text,
};

/// How the values of two rows combine when the rows are grouped.
enum class Adding : uint8_t {
  Sum,
  Min,
  Max,
  /// The result is true if the value is true in either row.
  Any,
  Last,
  /// The value is computed again from the combined totals.
  Derived,
  /// The value is kept if it is the same in both rows, and is unknown
  /// otherwise.
  Common,
};

namespace option {
enum : uint16_t {
  None = 0,
  /// The figure describes a row's own calls, so a range does not add it up from
  /// the calls inside the range.
  OfOwnCalls = 1 << 0,
  /// The figure is an estimate whenever the row's device time is an estimate.
  DeviceEstimate = 1 << 1,
  /// The figure is an estimate whenever the row's host time is an estimate.
  HostEstimate = 1 << 2,
  /// The figure is an estimate unless each call's device time is known.
  HistogramEstimate = 1 << 3,
  /// The figure omits the launches from which counters were collected, so
  /// `gpuinstr diff` scales it up.
  LacksProfiled = 1 << 4,
  /// The figure is a column of the text report's table of kernel launches.
  InLaunchTable = 1 << 5,
  /// The HTML page lists the figure among a line's details.
  OnPage = 1 << 6,
  /// `gpuinstr diff` compares the figure.
  InDiff = 1 << 7,
  /// The figure is an estimate whenever the row's number of calls is.
  CallsEstimate = 1 << 8,
};
} // namespace option

/// A figure's value, where std::monostate means unknown.
using FigureValue = std::variant<std::monostate, bool, uint64_t, int64_t,
                                 double, std::string, Extent>;

template <typename Value> FigureValue figureValue(const Value &Known) {
  if constexpr (std::is_convertible_v<Value, llvm::StringRef>) {
    const llvm::StringRef Text = Known;
    return Text.empty() ? FigureValue() : FigureValue(Text.str());
  } else if constexpr (std::is_same_v<Value, unsigned>) {
    return uint64_t{Known};
  } else {
    return Known;
  }
}
template <typename Value>
FigureValue figureValue(const std::optional<Value> &Maybe) {
  return Maybe ? figureValue(*Maybe) : FigureValue();
}
inline Count unlessZero(uint64_t Value) {
  return Value ? Count(Value) : Count();
}

/// What a figure is computed from. The parts that are not given are empty.
struct FigureSource {
  FigureSource(const Row &Whole);
  FigureSource(const Subject &Of);
  FigureSource(const Location &Place);
  FigureSource(const Shape &Launch);

  const Subject &Of;
  const Totals &Sum;
  const Location &Place;
  const Shape &Launch;
};

/// A category of figures. Outputs that list events or source locations print
/// only some categories.
enum class Topic : uint8_t { What, Source, Where, Launch, Occupancy, Measured };

enum class FigureId : uint8_t {
#define STORED(Member, ...) Member,
#define DERIVED(Id, ...) Id,
#define DESCRIBES(...)
#include "profile/Figures.def"
};

struct Figure {
  llvm::StringLiteral Name;
  Unit In;
  Adding Adds;
  Topic About;
  uint16_t Options;
  const char *Title;
  const char *Meaning;
  FigureValue (*ValueOf)(const FigureSource &);

  bool has(uint16_t Option) const { return Options & Option; }
  bool isEstimate(const Totals &Sum) const;
  /// Empty if the value is unknown, or is not a number.
  std::optional<double> numberOf(const Row &Whole) const;
};

/// Returns all the figures, in the order of Figures.def.
llvm::ArrayRef<Figure> rowFigures();
const Figure &figure(FigureId Id);

/// For copies between the host and a device: the bandwidth of the link, in
/// bytes a second.
std::optional<double> linkBandwidth(const Subject &Of, const Totals &Sum);
/// The copies' bandwidth, as a fraction of the link's.
std::optional<double> linkShare(const Subject &Of, const Totals &Sum);

} // namespace gpuinstr

#endif
