// A text table that fits the page: figures, then a place, then what it is of.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H

#include "output/Text.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace gpuinstr {

struct TableRow {
  /// A column in which no row has a value is left out.
  std::vector<std::string> Figures;
  /// Loses its start if it is long.
  std::string Place;
  /// Gets the width that is left.
  std::string What;
  /// What is a C++ name, and may be shortened as one.
  bool IsFunction = false;
  /// Lines of their own, under the row.
  std::vector<std::string> Details = {};
  Tone Shown = Tone::Plain;
};

/// The first row holds the titles.
void printTable(llvm::raw_ostream &Out, const std::vector<TableRow> &Rows);
using RowVisitor = llvm::function_ref<void(const TableRow &)>;

/// For more rows than are worth keeping: measure each, and then give them
/// again.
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
  /// Of each figure's column; 0 while no row has a value in it.
  std::vector<size_t> Widths;
  size_t WidestPlaceSeen;
};

} // namespace gpuinstr

#endif
