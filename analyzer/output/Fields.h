// Figures as named JSON values. The JSON, CSV, SQLite and HTML outputs all use
// them.
#ifndef GPUINSTR_ANALYZER_OUTPUT_FIELDS_H
#define GPUINSTR_ANALYZER_OUTPUT_FIELDS_H

#include "analysis/CriticalPath.h"
#include "profile/Figures.h"
#include "profile/FunctionTree.h"
#include "trace/Trace.h"

#include "llvm/Support/JSON.h"

namespace gpuinstr {

using Fields = std::vector<std::pair<llvm::StringRef, llvm::json::Value>>;

inline Fields operator+(Fields First, const Fields &Second) {
  llvm::append_range(First, Second);
  return First;
}

/// Bytes that are not UTF-8 become U+FFFD.
std::string validUtf8(const std::string &Text);
/// Returns the text as a JSON string, or JSON null if the text is empty.
llvm::json::Value textValue(const std::string &Text);

Fields fieldsOf(const Profile &Run);
Fields fieldsOf(const Process &Owner);
Fields fieldsOf(const Device &On, const Profile &Run);
/// Every figure in Figures.def.
Fields fieldsOf(const Row &Whole);
/// Only the figures on these topics.
Fields fieldsOf(const FigureSource &From, std::initializer_list<Topic> Topics);
Fields fieldsOf(const Row &Whole, std::initializer_list<FigureId> Ids);
Fields fieldsOf(const Subject &Of);
Fields fieldsOf(const Location &Place);
Fields fieldsOf(const Shape &Launch);
Fields fieldsOf(const UnfinishedLine &Unfinished);
Fields fieldsOf(const Cost &Own);
Fields fieldsOf(const PathShare &Share);
/// The root, which has the index 0, is not meant to be listed.
Fields fieldsOf(const FunctionTree &Tree, size_t Index);

/// Produces the fields of events. The fields that depend only on the subject
/// and the launch shape are cached.
class EventFields {
public:
  /// The result is valid until the next call.
  const Fields &of(const TimedCall &Made);
  const Fields &of(const TimedWork &Done);

private:
  std::map<std::pair<const Subject *, const Shape *>, Fields> Known;
};

llvm::json::Object objectOf(const Fields &List);
void writeFields(llvm::json::OStream &Json, const Fields &List);

} // namespace gpuinstr

#endif
