// A text table that fits the page's width. Each row has figures, then a source
// location, then a description.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H

#include "output/Text.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace gpuinstr {

struct TableRow {
  /// A column in which no row has a value is left out.
  std::vector<std::string> Figures;
  /// The source location. If it is too long, its start is cut off.
  std::string Place;
  /// The description, which gets the remaining width.
  std::string What;
  /// True if the member What is a C++ function name, which can be shortened by
  /// the rules for such names.
  bool IsFunction = false;
  /// Extra lines to print under the row.
  std::vector<std::string> Details = {};
  Tone Shown = Tone::Plain;
};

/// The first row holds the titles.
void printTable(llvm::raw_ostream &Out, const std::vector<TableRow> &Rows);
using RowVisitor = llvm::function_ref<void(const TableRow &)>;

/// Prints a table that has too many rows to keep in memory. Pass every row to
/// measure(), and then produce the rows again for print().
class TableLayout {
public:
  explicit TableLayout(const TableRow &Titles)
      : Titles(Titles), Widths(Titles.Figures.size()),
        WidestPlaceSeen(columnsOf(Titles.Place)) {}

  void measure(const TableRow &Row);
  void print(llvm::raw_ostream &Out,
             llvm::function_ref<void(RowVisitor)> ForEachRow) const;

private:
  const TableRow &Titles;
  /// The width of each column of figures; 0 while no row has a value in that
  /// column.
  std::vector<size_t> Widths;
  size_t WidestPlaceSeen;
};

} // namespace gpuinstr

#endif
