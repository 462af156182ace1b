// A text table that fits the terminal's width. Each row has figures, then a
// source location, then a description.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_TABLE_H

#include "output/Labels.h"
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
  /// If What is one of these names, it is shortened so that it stays distinct.
  const NameSet *Among = nullptr;
  /// Words that follow What, and are never cut.
  std::string Remark = {};
  /// Words that follow too, or get their own line if there is no room.
  std::string Aside = {};
  /// How far Place and What are indented.
  size_t PlaceIndent = 0;
  size_t WhatIndent = 0;
  /// The row details the one above it, and does not count towards --top.
  bool IsDetail = false;
  /// Extra lines to print under the row.
  std::vector<std::string> Details = {};
  Tone Shown = Tone::Plain;
  /// In the row of titles: the columns to do without, in this order, if the
  /// names would get too little room.
  std::vector<std::string> Expendable = {};
};

struct TableSection {
  std::string Title;
  /// The first row holds the column titles.
  std::vector<TableRow> Rows;
};

/// A row with the subject's line and title.
TableRow rowAbout(const Subject &Of, std::vector<std::string> Figures,
                  const Labels &Words);

/// Prints the title and the first Top rows, or all rows if Top is 0. Prints
/// nothing if there is no row.
void printSection(llvm::raw_ostream &Out, TableSection Table, size_t Top);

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
  size_t WidestWhatSeen = 0;
};

} // namespace gpuinstr

#endif
