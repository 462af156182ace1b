#include "output/NameSet.h"

#include "symbols/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

/// Words, and the single characters between them.
using Tokens = std::vector<llvm::StringRef>;

/// A plain name's words are joined by '_', and a template's arguments are not.
bool isInWord(char C, bool IsTemplate) {
  return llvm::isAlnum(C) || (C & 0x80) || (IsTemplate && C == '_');
}

Tokens tokensOf(llvm::StringRef Name, size_t Width) {
  const bool IsTemplate = Name.contains('<');
  Tokens Parts;
  while (!Name.empty()) {
    llvm::StringRef Word =
        Name.take_while([&](char C) { return isInWord(C, IsTemplate); });
    // A word that would fill the room is taken in pieces, which end where a
    // UTF-8 character does.
    if (size_t End = Width / 4 + 1; Word.size() > Width * 2 / 3) {
      while (End < Word.size() && (Word[End] & 0xc0) == 0x80)
        ++End;
      Word = Word.take_front(End);
    }
    Parts.push_back(Name.take_front(std::max<size_t>(Word.size(), 1)));
    Name = Name.drop_front(Parts.back().size());
  }
  return Parts;
}

/// Marks the word at which Own first differs from Other.
void markDifference(const Tokens &Own, const Tokens &Other,
                    std::vector<bool> &Kept) {
  auto At =
      std::mismatch(Own.begin(), Own.end(), Other.begin(), Other.end()).first;
  At = std::find_if(At, Own.end(), [](llvm::StringRef Token) {
    return isInWord(Token.front(), false) || Token.size() > 1;
  });
  if (At != Own.end())
    Kept[At - Own.begin()] = true;
}

/// Joins the kept tokens, with "..." for each gap that is longer than that.
std::string joined(const Tokens &Own, const std::vector<bool> &Kept) {
  std::string Text;
  std::string Gap;
  for (size_t I = 0; I <= Own.size(); ++I) {
    if (I < Own.size() && !Kept[I]) {
      Gap += Own[I];
      continue;
    }
    const bool IsNamespace =
        Text.empty() && llvm::StringRef(Gap).ends_with("::");
    Text += IsNamespace ? "" : Gap.size() > 3 ? "..." : Gap;
    Gap.clear();
    Text += I < Own.size() ? Own[I] : "";
  }
  return Text;
}

/// Keeps the words that tell a name from its neighbours, and as much of its
/// start as fits.
std::string tellingForm(llvm::ArrayRef<Tokens> Sorted, size_t Index,
                        size_t Width) {
  // In sorted order, the nearest names have the most in common.
  constexpr size_t Reach = 32;
  const Tokens &Own = Sorted[Index];
  std::vector<bool> Kept(Own.size());
  for (const Tokens &Other :
       Sorted.drop_front(Index - std::min(Index, Reach)).take_front(2 * Reach))
    if (&Other != &Own)
      markDifference(Own, Other, Kept);
  const size_t Open = llvm::find(Own, "<") - Own.begin();
  size_t Start = Open;
  while (Start > 0 &&
         (Start < 2 || Own[Start - 1] != ":" || Own[Start - 2] != ":"))
    --Start;
  if (Open < Own.size())
    Kept[Open] = Kept[Own.size() - 1] = true;
  for (size_t I = Start; I < Open; ++I) {
    const bool WasKept = Kept[I];
    Kept[I] = true;
    if (joined(Own, Kept).size() > Width) {
      Kept[I] = WasKept;
      break;
    }
  }
  return truncated(joined(Own, Kept), Width);
}

std::map<std::string, std::string> fitAll(const std::set<std::string> &Names,
                                          size_t Width) {
  std::map<std::string, std::string> Forms;
  // The instances of a template are alike, and so are names that start alike.
  std::map<std::string, std::vector<const std::string *>> Alike;
  for (const std::string &Name : Names) {
    const std::string &Form = Forms[Name] = shortened(Name, Width);
    Alike[withoutNamespaces(llvm::StringRef(Form).split('<').first)].push_back(
        &Name);
  }
  for (const auto &[Start, Members] : Alike) {
    std::vector<Tokens> Sorted;
    std::map<std::string, size_t> Uses;
    for (const std::string *Name : Members) {
      Sorted.push_back(tokensOf(*Name, Width));
      ++Uses[Forms[*Name]];
    }
    for (const auto &[Index, Name] : llvm::enumerate(Members))
      if (std::string &Form = Forms[*Name];
          Members.size() > 1 && Form != *Name &&
          (Uses[Form] > 1 || Form != withoutNamespaces(*Name)))
        Form = tellingForm(Sorted, Index, Width);
  }
  // Where the room is too small for the differences, numbers tell them apart.
  std::map<std::string, size_t> Uses;
  for (const auto &[Name, Form] : Forms)
    ++Uses[Form];
  size_t Number = 0;
  for (auto &[Name, Form] : Forms)
    if (Form != Name && Uses[Form] > 1) {
      const std::string Mark = " #" + std::to_string(++Number);
      Form = truncated(Form, Width - std::min(Width, Mark.size()));
      while (llvm::StringRef(Form).ends_with("...."))
        Form.pop_back();
      Form += Mark;
    }
  return Forms;
}

} // namespace

std::string NameSet::fitted(const std::string &Name, size_t Width) const {
  if (Name.size() <= Width)
    return Name;
  if (!Names.count(Name))
    return shortened(Name, Width);
  const auto [Entry, IsNew] = Forms.try_emplace(Width);
  if (IsNew)
    Entry->second = fitAll(Names, Width);
  return Entry->second.at(Name);
}

} // namespace gpuinstr
