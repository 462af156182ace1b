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

std::vector<size_t> figureWidths(const std::vector<TableRow> &Rows) {
  std::vector<size_t> Widths(Rows.front().Figures.size());
  for (size_t I = 0; I < Widths.size(); ++I)
    if (llvm::any_of(llvm::drop_begin(Rows), [&](const TableRow &Row) {
          return Row.Figures[I] != NoValue;
        }))
      for (const TableRow &Row : Rows)
        Widths[I] = std::max(Widths[I], Row.Figures[I].size() + Gap);
  return Widths;
}

size_t leftOf(size_t Width, size_t Used, size_t AtLeast) {
  return std::max(Width - std::min(Width, Used), AtLeast);
}

} // namespace

void printTable(llvm::raw_ostream &Out, const std::vector<TableRow> &Rows) {
  const std::vector<size_t> Widths = figureWidths(Rows);
  size_t Used = Gap;
  for (const size_t Width : Widths)
    Used += Width;
  size_t PlaceWidth = 0;
  for (const TableRow &Row : Rows)
    PlaceWidth = std::max(PlaceWidth, columnsOf(printable(Row.Place)));
  PlaceWidth =
      std::min({PlaceWidth, WidestPlace,
                leftOf(PageWidth, Used + Gap + NarrowestWhat, NarrowestPlace)});
  const size_t PlaceColumn = Used;
  Used += PlaceWidth ? PlaceWidth + Gap : 0;
  const size_t WhatWidth = leftOf(PageWidth, Used, NarrowestPlace);

  for (const TableRow &Row : Rows) {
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
    Out << llvm::StringRef(Line).rtrim() << '\n';
    for (const std::string &Detail : Row.Details)
      Out << std::string(PlaceColumn, ' ')
          << withoutEnd(printable(Detail),
                        leftOf(PageWidth, PlaceColumn, NarrowestWhat))
          << '\n';
  }
}

} // namespace gpuinstr
