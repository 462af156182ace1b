#include "symbols/BareText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

/// The number of characters to leave out at the start of Rest.
size_t lengthToSkip(llvm::StringRef Rest) {
  if (Rest.starts_with("//")) {
    const llvm::StringRef Line = Rest.take_front(Rest.find('\n'));
    return std::min(Line.find("\\n"), Line.size());
  }
  if (Rest.starts_with("/*"))
    return std::min(Rest.find("*/", 2), Rest.size()) + 2;
  if (Rest.starts_with("\\n") || Rest.starts_with("\\t") ||
      Rest.starts_with("\\r"))
    return 2;
  return llvm::isSpace(Rest.front()) ||
         llvm::StringRef("\"',\\").contains(Rest.front());
}

} // namespace

BareText::BareText(llvm::StringRef Source) {
  for (size_t At = 0; At < Source.size();)
    if (const size_t Skipped = lengthToSkip(Source.substr(At))) {
      At += Skipped;
    } else {
      Origins.push_back(At);
      Text += Source[At++];
    }
  for (size_t At = 0; At < Source.size(); ++At)
    if (Source[At] == '\n')
      LineStarts.push_back(At + 1);
}

size_t BareText::offsetOf(unsigned Line, unsigned Column) const {
  if (!Line || Line > LineStarts.size())
    return Text.size();
  return llvm::lower_bound(Origins, uint64_t{LineStarts[Line - 1]} +
                                        std::max(Column, 1U) - 1) -
         Origins.begin();
}

unsigned BareText::lineAt(size_t Offset) const {
  return llvm::upper_bound(LineStarts, Origins.at(Offset)) - LineStarts.begin();
}

std::vector<llvm::StringRef> BareText::functions() const {
  // What comes before a name may have been generated.
  constexpr size_t OfName = 8;
  std::vector<llvm::StringRef> All;
  size_t Start = 0;
  size_t Depth = 0;
  for (const auto [At, Next] : llvm::enumerate(Text))
    if (Next == '(' || Next == '{') {
      if (Depth++ == 0 && Next == '(')
        Start = At - std::min(At, OfName);
    } else if ((Next == ')' || Next == '}') && Depth) {
      --Depth;
      if (Depth == 0 && Next == '}') {
        All.push_back(text().slice(Start, At + 1));
        Start = At + 1;
      }
    }
  // Branches of #if can leave braces open.
  if (Depth)
    All.push_back(text().substr(Start));
  return All;
}

} // namespace gpuinstr
