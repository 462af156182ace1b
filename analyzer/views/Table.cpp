#include "views/Table.h"

#include "model/Names.h"
#include "views/Text.h"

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

/// Of each figure's column, or 0 where no row has a value, and of the places.
std::pair<std::vector<size_t>, size_t>
measure(size_t Count, llvm::function_ref<TableRow(size_t)> RowAt) {
  const TableRow Titles = RowAt(0);
  std::vector<size_t> Widths(Titles.Figures.size());
  size_t PlaceWidth = columnsOf(Titles.Place);
  for (size_t Index = 1; Index < Count; ++Index) {
    const TableRow Row = RowAt(Index);
    for (auto [Width, Figure, Title] :
         llvm::zip(Widths, Row.Figures, Titles.Figures))
      if (Figure != NoValue)
        Width = std::max({Width, Figure.size() + Gap, Title.size() + Gap});
    PlaceWidth = std::max(PlaceWidth, columnsOf(printable(Row.Place)));
  }
  return {Widths, PlaceWidth};
}

size_t leftOf(size_t Width, size_t Used, size_t AtLeast) {
  return std::max(Width - std::min(Width, Used), AtLeast);
}

} // namespace

void printTable(llvm::raw_ostream &Out, const std::vector<TableRow> &Rows) {
  printTable(Out, Rows.size(), [&](size_t Index) { return Rows[Index]; });
}

void printTable(llvm::raw_ostream &Out, size_t Count,
                llvm::function_ref<TableRow(size_t)> RowAt) {
  auto [Widths, PlaceWidth] = measure(Count, RowAt);
  size_t Used = Gap;
  for (const size_t Width : Widths)
    Used += Width;
  PlaceWidth =
      std::min({PlaceWidth, WidestPlace,
                leftOf(PageWidth, Used + Gap + NarrowestWhat, NarrowestPlace)});
  const size_t PlaceColumn = Used;
  Used += PlaceWidth ? PlaceWidth + Gap : 0;
  const size_t WhatWidth = leftOf(PageWidth, Used, NarrowestPlace);

  for (size_t Index = 0; Index < Count; ++Index) {
    const TableRow Row = RowAt(Index);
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
                           : withoutEnd(printable(Row.What), WhatWidth);
    Out << toned(Out, Index ? Row.Shown : Tone::Strong,
                 llvm::StringRef(Line).rtrim())
        << '\n';
    for (const std::string &Detail : Row.Details)
      Out << std::string(PlaceColumn, ' ')
          << withoutEnd(printable(Detail),
                        leftOf(PageWidth, PlaceColumn, NarrowestWhat))
          << '\n';
  }
}

} // namespace gpuinstr
