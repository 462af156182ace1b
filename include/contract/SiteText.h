// A site is a string literal in the user's program: sixteen hex digits that
// identify it, then tagged fields. Each part ends in a NUL, and an empty part
// ends the text. Readers pass over tags that they do not know.
#ifndef GPUINSTR_CONTRACT_SITETEXT_H
#define GPUINSTR_CONTRACT_SITETEXT_H

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace gpuinstr::site {

constexpr size_t IdLength = 16;

/// In place of the first digit, for a site that --select leaves out. It is
/// probed all the same, or the vendor's facility would report its work.
constexpr char ExcludedMark = 'x';

/// The file that line tables give for the code that the rewriter adds.
constexpr std::string_view AddedCodeFile = "<gpuinstr>";

/// A section that is not loaded. For each of a unit's own source files it has
/// two 64-bit hashes: of the absolute path without "." and "..", and of the
/// content.
constexpr std::string_view SourcesSection = ".gpuinstr.sources";

enum class Tag : char {
  Api = 'A',
  Line = 'L',
  File = 'F',
  /// The compiler's working directory, when File is relative.
  Directory = 'D',
  Function = 'N',
  SourceHash = 'H',
  /// Present in a system or toolkit header; holds its include folder, if known.
  LibraryFolder = 'S',
  /// Where the unit takes the address of a function, if such calls are missed.
  AddressTaken = 'U',
  /// Present for a tail call, which leaves no frame of its function.
  TailCall = 'T',
};

inline std::string field(Tag Key, std::string_view Value) {
  return static_cast<char>(Key) + std::string(Value) + '\0';
}

/// Id must differ between sites whose fields differ. A string's own NUL is the
/// empty part.
inline std::string make(uint64_t Id, const std::string &Fields) {
  std::string Text;
  for (; Text.size() < IdLength; Id <<= 4)
    Text += "0123456789abcdef"[Id >> 60];
  return Text + '\0' + Fields;
}

/// The whole text at Site, without the empty part that ends it.
inline std::string_view text(const char *Site) {
  const char *End = Site;
  while (*End)
    End += std::strlen(End) + 1;
  return {Site, static_cast<size_t>(End - Site)};
}

/// Calls Visit(Tag, Value) for each field of Text, which may be damaged.
template <typename Visitor>
void forEachField(std::string_view Text, Visitor Visit) {
  for (size_t End = Text.find('\0'); End != std::string_view::npos;) {
    Text.remove_prefix(End + 1);
    End = Text.find('\0');
    if (End != std::string_view::npos && End > 0)
      Visit(static_cast<Tag>(Text[0]), Text.substr(1, End - 1));
  }
}

} // namespace gpuinstr::site

#endif
