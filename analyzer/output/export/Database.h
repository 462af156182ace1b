// Writes a new SQLite database. After the first failure all operations do
// nothing, and finish() returns that failure.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_DATABASE_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_DATABASE_H

#include "output/Fields.h"

#include <sqlite3.h>

namespace gpuinstr {

class Database {
public:
  explicit Database(const std::string &File);
  Database(const Database &) = delete;
  ~Database();

  void execute(const std::string &Sql);
  /// Creates a table with a column for each field. The field names are not
  /// escaped, so they must not come from user input.
  void create(const char *Table, const Fields &Like, bool HasId = false);
  /// Inserts a row. The table must have been created with the same fields as
  /// Values.
  void insert(const char *Table, const Fields &Values);
  /// Inserts a row of integers, several times faster than insert(). An empty
  /// value becomes NULL.
  void insertNumbers(const char *Table,
                     std::initializer_list<std::optional<int64_t>> Values);
  llvm::Error finish();

private:
  sqlite3_stmt *inserter(const char *Table, size_t Columns);
  void step(sqlite3_stmt *Statement);
  void check(int Status);

  sqlite3 *Handle = nullptr;
  std::map<std::string_view, sqlite3_stmt *> Inserters;
  std::string Failure;
};

} // namespace gpuinstr

#endif
