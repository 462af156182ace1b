#include "output/text/Table.h"

#include "output/Text.h"
#include "support/Invariant.h"
#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace gpuinstr {
namespace {

constexpr size_t Spacing = 2;
constexpr size_t NarrowestWhat = 20;
constexpr size_t NarrowestPlace = 12;
/// With this much room, most names can be read.
constexpr size_t RoomyWhat = 36;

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

/// A function's own name tells more than its class's, so that goes first.
std::string fittedPhrase(const std::string &Text, size_t Width) {
  return Text.size() <= Width ? Text
                              : truncated(withoutNamespaces(Text), Width);
}

} // namespace

TableRow rowAbout(const Subject &Of, std::vector<std::string> Figures,
                  const Labels &Words) {
  return {std::move(Figures), Words.place(Of), Words.title(Of),
          Words.titlesLike(Of)};
}

void printSection(llvm::raw_ostream &Out, TableSection Table, size_t Top) {
  std::vector<TableRow> &Rows = Table.Rows;
  size_t Count = 0;
  size_t Shown = 1;
  for (const TableRow &Row : llvm::drop_begin(Rows)) {
    Count += !Row.IsDetail;
    Shown += !Top || Count <= Top;
  }
  if (Count == 0)
    return;
  Rows.resize(Shown);
  Out << '\n' << Table.Title << '\n';
  printTable(Out, Rows);
  if (Top && Count > Top)
    Out << "  ... and " << countText(Count - Top)
        << " more; --top 0 shows all\n";
}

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
      Width =
          std::max({Width, Figure.size() + Spacing, Title.size() + Spacing});
  WidestPlaceSeen = std::max(WidestPlaceSeen,
                             Row.PlaceIndent + columnsOf(printable(Row.Place)));
  WidestWhatSeen = std::max(WidestWhatSeen, Row.WhatIndent + Row.What.size() +
                                                Row.Remark.size());
}

void TableLayout::print(llvm::raw_ostream &Out,
                        llvm::function_ref<void(RowVisitor)> ForEachRow) const {
  const size_t PageWidth = widthOf(Out);
  std::vector<size_t> Shown = Widths;
  size_t Used = std::accumulate(Shown.begin(), Shown.end(), Spacing);
  const size_t Wanted = std::min(WidestWhatSeen, RoomyWhat);
  for (const std::string &Title : Titles.Expendable)
    if (Used + WidestPlaceSeen + Spacing + Wanted > PageWidth)
      Used -= std::exchange(
          Shown.at(llvm::find(Titles.Figures, Title) - Titles.Figures.begin()),
          0);
  const size_t PlaceWidth = std::min(
      WidestPlaceSeen,
      leftOf(PageWidth, Used + Spacing + std::min(Wanted, NarrowestWhat),
             NarrowestPlace));
  const size_t PlaceColumn = Used;
  Used += PlaceWidth ? PlaceWidth + Spacing : 0;
  const size_t WhatWidth = leftOf(PageWidth, Used, NarrowestPlace);

  const auto Print = [&](const TableRow &Row) {
    std::string Line;
    for (const auto &[Figure, Width] : llvm::zip(Row.Figures, Shown))
      if (Width)
        Line += std::string(Width - Figure.size(), ' ') + Figure;
    Line += std::string(Spacing, ' ');
    if (PlaceWidth) {
      const std::string Place =
          std::string(Row.PlaceIndent, ' ') +
          withoutStart(printable(Row.Place),
                       leftOf(PlaceWidth, Row.PlaceIndent, NarrowestPlace / 2));
      Line += Place +
              std::string(
                  leftOf(PlaceWidth + Spacing, columnsOf(Place), Spacing), ' ');
    }
    const size_t Room =
        leftOf(WhatWidth, Row.WhatIndent + Row.Remark.size(), NarrowestPlace);
    Line += std::string(Row.WhatIndent, ' ') +
            (Row.Among ? Row.Among->fitted(Row.What, Room)
                       : fittedPhrase(printable(Row.What), Room)) +
            Row.Remark;
    if (!Row.Aside.empty() &&
        columnsOf(Line) + columnsOf(Row.Aside) > PageWidth)
      Line += '\n' + std::string(PlaceColumn + 1, ' ');
    Line += Row.Aside;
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
