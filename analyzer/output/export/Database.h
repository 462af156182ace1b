// Fills a new SQLite database. After a failure it does nothing more.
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
  /// Its columns are the fields' names, which must be the program's own.
  void create(const char *Table, const Fields &Like, bool HasId = false);
  /// Into a table that was created like Values.
  void insert(const char *Table, const Fields &Values);
  /// The same, and several times as fast. Empty stands for null.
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
