#include "output/text/Table.h"

#include "output/Text.h"
#include "support/Invariant.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {
namespace {

constexpr size_t Gap = 2;
constexpr size_t NarrowestWhat = 20;
constexpr size_t NarrowestPlace = 12;
constexpr size_t WidestPlace = 30;

std::string withoutStart(std::string Text, size_t Width) {
  if (columnsOf(Text) <= Width)
    return Text;
  size_t From = Text.size() - (Width - 3);
  while ((Text[From] & 0xc0) == 0x80)
    ++From;
  return "..." + Text.substr(From);
}

size_t leftOf(size_t Width, size_t Used, size_t AtLeast) {
  return std::max(Width - std::min(Width, Used), AtLeast);
}

} // namespace

void printTable(llvm::raw_ostream &Out, const std::vector<TableRow> &Rows) {
  TableLayout Layout(Rows.front());
  for (const TableRow &Row : llvm::drop_begin(Rows))
    Layout.measure(Row);
  Layout.print(Out, [&](RowVisitor Visit) {
    llvm::for_each(llvm::drop_begin(Rows), Visit);
  });
}

void TableLayout::measure(const TableRow &Row) {
  invariant(Row.Figures.size() == Widths.size(),
            "a row has a figure for each column");
  for (auto [Width, Figure, Title] :
       llvm::zip(Widths, Row.Figures, Titles.Figures))
    if (Figure != NoValue)
      Width = std::max({Width, Figure.size() + Gap, Title.size() + Gap});
  WidestPlaceSeen = std::max(WidestPlaceSeen, columnsOf(printable(Row.Place)));
}

void TableLayout::print(llvm::raw_ostream &Out,
                        llvm::function_ref<void(RowVisitor)> ForEachRow) const {
  size_t Used = Gap;
  for (const size_t Width : Widths)
    Used += Width;
  const size_t PlaceWidth =
      std::min({WidestPlaceSeen, WidestPlace,
                leftOf(PageWidth, Used + Gap + NarrowestWhat, NarrowestPlace)});
  const size_t PlaceColumn = Used;
  Used += PlaceWidth ? PlaceWidth + Gap : 0;
  const size_t WhatWidth = leftOf(PageWidth, Used, NarrowestPlace);

  const auto Print = [&](const TableRow &Row) {
    std::string Line;
    for (const auto &[Figure, Width] : llvm::zip(Row.Figures, Widths))
      if (Width)
        Line += std::string(Width - Figure.size(), ' ') + Figure;
    Line += std::string(Gap, ' ');
    if (PlaceWidth) {
      const std::string Place = withoutStart(printable(Row.Place), PlaceWidth);
      Line += Place +
              std::string(leftOf(PlaceWidth + Gap, columnsOf(Place), Gap), ' ');
    }
    Line += Row.IsFunction ? shortened(printable(Row.What), WhatWidth)
                           : truncated(printable(Row.What), WhatWidth);
    Out << toned(Out, &Row == &Titles ? Tone::Strong : Row.Shown,
                 llvm::StringRef(Line).rtrim())
        << '\n';
    for (const std::string &Detail : Row.Details)
      Out << std::string(PlaceColumn, ' ')
          << truncated(printable(Detail),
                       leftOf(PageWidth, PlaceColumn, NarrowestWhat))
          << '\n';
  };
  Print(Titles);
  ForEachRow(Print);
}

} // namespace gpuinstr
