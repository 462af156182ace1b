// The named values of a row or an event, which JSON and CSV share. Scripts rely
// on the names: add to them, and never rename one.
#ifndef GPUINSTR_ANALYZER_VIEWS_FIELDS_H
#define GPUINSTR_ANALYZER_VIEWS_FIELDS_H

#include "views/Report.h"

#include "llvm/Support/JSON.h"

namespace gpuinstr {

using Fields = std::vector<std::pair<llvm::StringRef, llvm::json::Value>>;

/// Bytes that are not UTF-8 become U+FFFD.
std::string validUtf8(const std::string &Text);
/// Null if empty.
llvm::json::Value textValue(const std::string &Text);

Fields fieldsOf(const Profile &Run);
Fields fieldsOf(const Process &Next);
Fields fieldsOf(const Device &Next, bool KnowsBusyTime);
Fields fieldsOf(const Subject &Of);
Fields fieldsOf(const Location &Place);
Fields fieldsOf(const Shape &Launch);
Fields fieldsOf(const std::optional<Occupancy> &Fit);
Fields fieldsOf(const Row &Figures);
Fields fieldsOf(const TimedWork &Done);
Fields fieldsOf(const TimedCall &Made);
Fields fieldsOf(const Suspect &Unfinished);

llvm::json::Object objectOf(const Fields &List);
void writeFields(llvm::json::OStream &Json, const Fields &List);

} // namespace gpuinstr

#endif
