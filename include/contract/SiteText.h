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

/// Replaces the id's first digit in a site that --select excludes. Such a site
/// still gets a probe, because CUPTI would otherwise report its work.
constexpr char ExcludedMark = 'x';

/// The file that line tables give for the code that the rewriter adds.
constexpr std::string_view AddedCodeFile = "<gpuinstr>";

/// An ELF section that is not loaded at run time. For each of a translation
/// unit's own source files it holds two 64-bit hashes: one of the absolute
/// path, without "." and "..", and one of the contents.
constexpr std::string_view SourcesSection = ".gpuinstr.sources";

enum class Tag : char {
  Api = 'A',
  Line = 'L',
  File = 'F',
  /// The compiler's working directory, when File is relative.
  Directory = 'D',
  Function = 'N',
  SourceHash = 'H',
  /// Present if the site is in a system or toolkit header. The value is that
  /// header's include folder, if it is known.
  LibraryFolder = 'S',
  /// The place where the translation unit takes an API function's address, if
  /// calls through the pointer are not recorded.
  AddressTaken = 'U',
  /// Present for a tail call, whose calling function has no frame on the stack.
  TailCall = 'T',
};

inline std::string field(Tag Key, std::string_view Value) {
  return static_cast<char>(Key) + std::string(Value) + '\0';
}

/// Builds a site's text. Id must differ between sites whose fields differ. The
/// NUL that ends the string literal serves as the final empty part.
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
