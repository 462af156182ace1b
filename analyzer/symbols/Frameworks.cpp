#include "symbols/Frameworks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <fnmatch.h>

namespace gpuinstr {
namespace {

namespace path = llvm::sys::path;

struct KnownFramework {
  llvm::StringLiteral Name;
  llvm::StringLiteral Namespaces;
  llvm::StringLiteral HeaderFolders;
  llvm::StringLiteral Files;
};
constexpr KnownFramework Known[] = {
#define FRAMEWORK(...) {__VA_ARGS__},
#include "symbols/Frameworks.def"
};

bool isInNamespace(llvm::StringRef Function, llvm::StringRef Namespace) {
  return Function.consume_front(Namespace) && Function.starts_with("::");
}

template <typename Test> bool anyWord(llvm::StringRef Words, Test Holds) {
  return !Words.empty() && llvm::any_of(llvm::split(Words, ' '), Holds);
}

bool belongsTo(const KnownFramework &Own, const Frame &Place) {
  const llvm::StringRef Source = Place.Source;
  const bool IsHeader = !Source.empty() && isHeader(Source);
  // Programs reopen a framework's namespace in their own source files.
  const bool NamespaceCounts =
      !Place.Line || IsHeader || Source.contains_insensitive(Own.Name);
  const std::string File = path::filename(Source).str();
  return (NamespaceCounts && anyWord(Own.Namespaces,
                                     [&](llvm::StringRef Namespace) {
                                       return isInNamespace(Place.Function,
                                                            Namespace);
                                     })) ||
         (IsHeader &&
          anyWord(Own.HeaderFolders,
                  [&](llvm::StringRef Folder) {
                    return Source.contains(("/" + Folder + "/").str());
                  })) ||
         (Place.Function != "main" &&
          anyWord(Own.Files, [&](llvm::StringRef Name) {
            return fnmatch(Name.str().c_str(), File.c_str(), 0) == 0;
          }));
}

} // namespace

bool isHeader(llvm::StringRef Path) {
  return llvm::is_contained({"", ".h", ".H", ".hh", ".hpp", ".hxx", ".cuh",
                             ".inl", ".ipp", ".tcc", ".inc"},
                            path::extension(Path));
}

bool isOnPath(llvm::StringRef Pattern, const std::string &Path) {
  std::string Glob;
  for (const char C : Pattern.rtrim('/'))
    Glob += C == '[' || C == '\\' ? std::string{'\\', C} : std::string{C};
  for (size_t Start = 0; Start < Path.size();
       Start = std::min(Path.find('/', Start), Path.size()) + 1)
    if (fnmatch(Glob.c_str(), Path.c_str() + Start,
                FNM_PATHNAME | FNM_LEADING_DIR) == 0)
      return true;
  return false;
}

std::string anchoredPattern(llvm::StringRef Pattern, llvm::StringRef Folder) {
  const llvm::StringRef First = Pattern.split('/').first;
  return First == "." || First == ".." ? normalizedPath(Folder, Pattern)
                                       : Pattern.str();
}

void Frameworks::addRule(llvm::StringRef Pattern, Owner Whose,
                         llvm::StringRef Folder) {
  Rules.emplace_back(anchoredPattern(Pattern, Folder), Whose);
}

llvm::Error Frameworks::addRulesIn(llvm::StringRef Text,
                                   const std::string &Path) {
  Text.consume_front("\xef\xbb\xbf");
  unsigned Number = 0;
  for (const llvm::StringRef Whole : llvm::split(Text, '\n')) {
    ++Number;
    const auto Refuse = [&](const llvm::Twine &Why) {
      return llvm::createStringError(Path + ":" + llvm::Twine(Number) + ": " +
                                     Why);
    };
    if (Whole.contains('\0') || Whole.rtrim().contains('\r'))
      return Refuse(
          "save this file as UTF-8, with a line feed after each line");
    // A '#' inside a word belongs to a path.
    const llvm::StringRef Line =
        Whole.take_front(std::min(Whole.find(" #"), Whole.find("\t#"))).trim();
    if (Line.empty() || Line.starts_with("#"))
      continue;
    const auto [Keyword, Rest] = llvm::getToken(Line);
    const llvm::StringRef Pattern = Rest.trim();
    const bool IsFramework = Keyword.equals_insensitive("framework");
    if (!IsFramework && !Keyword.equals_insensitive("user-code"))
      return Refuse("a line starts with 'framework' or 'user-code', and not "
                    "with '" +
                    Keyword + "'");
    const bool IsQuoted = Pattern.size() > 2 && Pattern.front() == '"' &&
                          Pattern.back() == '"' && Pattern.count('"') == 2;
    if (Pattern.empty() ||
        (!IsQuoted && Pattern.find_first_of(" \t,;=\"'\\") != Pattern.npos))
      return Refuse("'" + Keyword +
                    "' takes one framework, namespace, folder, file or "
                    "library; write folders with '/', and put a path that has "
                    "spaces in double quotes");
    addRule(Pattern.trim('"'), IsFramework ? Owner::Framework : Owner::User,
            path::parent_path(Path));
  }
  return llvm::Error::success();
}

bool Frameworks::matches(llvm::StringRef Pattern, const Frame &Place) {
  return isInNamespace(Place.Function, Pattern.rtrim(':')) ||
         isOnPath(Pattern, Place.Source) ||
         (llvm::StringRef(Place.Module).contains(".so") &&
          isOnPath(Pattern, Place.Module)) ||
         llvm::any_of(Known, [&](const KnownFramework &Own) {
           return Own.Name.equals_insensitive(Pattern) && belongsTo(Own, Place);
         });
}

Frameworks::Owner Frameworks::ownerOf(const Frame &Place) const {
  for (const auto &[Pattern, Whose] : llvm::reverse(Rules))
    if (matches(Pattern, Place))
      return Whose;
  return llvm::any_of(
             Known,
             [&](const KnownFramework &Own) { return belongsTo(Own, Place); })
             ? Owner::Framework
             : Owner::Unknown;
}

} // namespace gpuinstr
