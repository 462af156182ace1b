#include "output/export/Database.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

void bind(sqlite3_stmt *Statement, int Column, const llvm::json::Value &Value) {
  std::optional<std::string> Text;
  if (const auto Own = Value.getAsString())
    Text = Own->str();
  else if (Value.getAsArray())
    llvm::raw_string_ostream(Text.emplace()) << Value;
  if (Text)
    sqlite3_bind_text64(Statement, Column, Text->data(), Text->size(),
                        SQLITE_TRANSIENT, SQLITE_UTF8);
  else if (const auto Truth = Value.getAsBoolean())
    sqlite3_bind_int(Statement, Column, *Truth);
  else if (const auto Whole = Value.getAsInteger())
    sqlite3_bind_int64(Statement, Column, *Whole);
  else if (const auto Real = Value.getAsNumber())
    sqlite3_bind_double(Statement, Column, *Real);
  else
    sqlite3_bind_null(Statement, Column);
}

} // namespace

Database::Database(const std::string &File) {
  // A name that starts with "file:" may be taken for a URI.
  const std::string Path = File.front() == '/' ? File : "./" + File;
  check(sqlite3_open_v2(Path.c_str(), &Handle,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
                            SQLITE_OPEN_NOMUTEX,
                        nullptr));
  // Journaling and syncing are not needed, because the file is discarded if
  // anything fails.
  execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

Database::~Database() {
  for (const auto &[Table, Statement] : Inserters)
    sqlite3_finalize(Statement);
  sqlite3_close(Handle);
}

void Database::check(int Status) {
  if (Failure.empty() && Status != SQLITE_OK && Status != SQLITE_DONE)
    Failure = sqlite3_errmsg(Handle);
}

void Database::execute(const std::string &Sql) {
  if (Failure.empty())
    check(sqlite3_exec(Handle, Sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::create(const char *Table, const Fields &Like, bool HasId) {
  std::vector<std::string> Columns;
  Columns.reserve(Like.size());
  // The columns have no declared type, so that SQLite does not convert a name
  // like "007" to a number.
  for (const auto &[Name, Unused] : Like)
    Columns.push_back('"' + Name.str() + '"');
  if (HasId)
    Columns.front() += " INTEGER PRIMARY KEY";
  execute(std::string("CREATE TABLE ") + Table + " (" +
          llvm::join(Columns, ", ") + ")");
}

sqlite3_stmt *Database::inserter(const char *Table, size_t Columns) {
  sqlite3_stmt *&Known = Inserters[Table];
  if (!Known && Failure.empty()) {
    const std::string Sql =
        std::string("INSERT INTO ") + Table + " VALUES (" +
        llvm::join(std::vector<std::string>(Columns, "?"), ",") + ")";
    check(sqlite3_prepare_v2(Handle, Sql.c_str(), -1, &Known, nullptr));
  }
  return Failure.empty() ? Known : nullptr;
}

void Database::step(sqlite3_stmt *Statement) {
  check(sqlite3_step(Statement));
  sqlite3_reset(Statement);
}

void Database::insert(const char *Table, const Fields &Values) {
  sqlite3_stmt *Statement = inserter(Table, Values.size());
  if (!Statement)
    return;
  int Column = 0;
  for (const auto &[Name, Value] : Values)
    bind(Statement, ++Column, Value);
  step(Statement);
}

void Database::insertNumbers(
    const char *Table, std::initializer_list<std::optional<int64_t>> Values) {
  sqlite3_stmt *Statement = inserter(Table, Values.size());
  if (!Statement)
    return;
  int Column = 0;
  for (const std::optional<int64_t> &Value : Values)
    if (Value)
      sqlite3_bind_int64(Statement, ++Column, *Value);
    else
      sqlite3_bind_null(Statement, ++Column);
  step(Statement);
}

llvm::Error Database::finish() {
  execute("COMMIT");
  return Failure.empty() ? llvm::Error::success()
                         : llvm::createStringError(Failure);
}

} // namespace gpuinstr
