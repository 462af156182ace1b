#include "output/FigureText.h"

#include "profile/RunFigures.h"

namespace gpuinstr {
namespace {

std::string valueText(const Figure &Which, const Row &Whole) {
  const FigureValue Value = Which.ValueOf(Whole);
  if (const auto *Text = std::get_if<std::string>(&Value))
    return *Text;
  if (const auto *Size = std::get_if<Extent>(&Value))
    return extentText(*Size);
  if (const auto *Signed = std::get_if<int64_t>(&Value))
    return std::to_string(*Signed);
  if (const auto *IsSet = std::get_if<bool>(&Value))
    return *IsSet ? "yes" : "no";
  if (const auto *Real = std::get_if<double>(&Value))
    return Which.In == Unit::Fraction ? shareText(*Real) : numberText(*Real);
  const auto *Number = std::get_if<uint64_t>(&Value);
  if (!Number)
    return NoValue;
  return Which.In == Unit::Nanoseconds ? durationText(*Number)
         : Which.In == Unit::Bytes     ? bytesText(*Number)
                                       : countText(*Number);
}

const char *unitName(Unit In) {
  static constexpr std::array Names = {
      "number",   "ns", "bytes",   "bytes/s",       "GB/s",
      "fraction", "id", "x, y, z", "true or false", "text"};
  return Names[static_cast<size_t>(In)];
}

const char *addingName(Adding How) {
  static constexpr std::array Names = {"sum",  "least",    "greatest", "any",
                                       "last", "computed", "common"};
  return Names[static_cast<size_t>(How)];
}

template <typename Table>
void printSection(const char *Title, const Table &Figures,
                  llvm::raw_ostream &Out) {
  Out << "\n## " << Title << "\n\n| Name | Unit | Meaning |\n|---|---|---|\n";
  for (const auto &Which : Figures)
    Out << "| `" << Which.Name << "` | " << unitName(Which.In) << " | "
        << Which.Meaning << " |\n";
}

} // namespace

std::string figureText(const Figure &Which, const Row &Whole) {
  const std::string Text = valueText(Which, Whole);
  return Text != NoValue && Which.isEstimate(Whole.Sum) ? "~" + Text : Text;
}

std::string errorBarText(const Totals &Sum) {
  const Count Ns = Sum.Doubt.ns();
  return Sum.IsSampled && Ns && Sum.DeviceNs > 0U
             ? "+-" + percentText(*Ns, *Sum.DeviceNs)
             : NoValue;
}

void printFigureReference(llvm::raw_ostream &Out) {
  Out << R"(# Figures

These are the names that a [report](reports.md) uses in JSON and CSV, and that the [SQLite export](exports.md) uses
for its columns. An unknown value is `null`, never 0. `gpuinstr report --list-figures` prints this page.

## A row

A row adds up many calls. The column "Combined as" says how their values combine:

- `sum` adds the values, `least` and `greatest` take the extremes, and `last` takes the latest.
- `any` is true if any call's value is true.
- `computed` is worked out from the row's other totals.
- `common` is the value that all the calls share. If they differ, it is `null`.

| Name | Unit | Combined as | Meaning |
|---|---|---|---|
)";
  for (const Figure &Which : rowFigures())
    Out << "| `" << Which.Name << "` | " << unitName(Which.In) << " | "
        << addingName(Which.Adds) << " | " << Which.Meaning << " |\n";
  printSection("The run", runFigures(), Out);
  printSection("A process", processFigures(), Out);
  printSection("A device", deviceFigures(), Out);
}

} // namespace gpuinstr
