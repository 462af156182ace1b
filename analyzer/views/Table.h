// A text table that fits the page: figures, then a place, then what it is of.
#ifndef GPUINSTR_ANALYZER_VIEWS_TABLE_H
#define GPUINSTR_ANALYZER_VIEWS_TABLE_H

#include "views/Text.h"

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
/// For more rows than are worth keeping: each is asked for twice.
void printTable(llvm::raw_ostream &Out, size_t Count,
                llvm::function_ref<TableRow(size_t)> RowAt);

} // namespace gpuinstr

#endif
