#include "ptx/Module.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr::ptx {
namespace {

using llvm::StringRef;
using Kind = Statement::Kind;
constexpr size_t Nowhere = StringRef::npos;

bool isNameCharacter(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '$' || C == '%';
}

/// Text starts with a quote. Returns the length up to the one that closes it.
size_t lengthOfString(StringRef Text) {
  size_t At = 1;
  while (At < Text.size() && Text[At] != '"')
    At += Text[At] == '\\' ? 2 : 1;
  return std::min(At + 1, Text.size());
}

void blank(std::string &Text, size_t From, size_t Length) {
  for (size_t At = From; At < From + Length; ++At)
    Text[At] = Text[At] == '\n' ? '\n' : ' ';
}

std::string withoutComments(StringRef Source) {
  std::string Text = Source.str();
  for (size_t At = 0; (At = Source.find_first_of("\"/", At)) != Nowhere;) {
    const StringRef Rest = Source.substr(At);
    size_t Length = 0;
    if (Rest.starts_with("//"))
      Length = Rest.split('\n').first.size();
    else if (Rest.starts_with("/*"))
      Length =
          std::min(Rest.substr(2).split("*/").first.size() + 4, Rest.size());
    blank(Text, At, Length);
    At += Length ? Length : Rest.front() == '"' ? lengthOfString(Rest) : 1;
  }
  return Text;
}

/// The first of the characters Wanted that is outside strings and brackets.
size_t findOutside(StringRef Text, StringRef Wanted) {
  size_t Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    const char C = Text[At];
    if (!Depth && Wanted.contains(C))
      return At;
    if (C == '"')
      At += lengthOfString(Text.substr(At)) - 1;
    else if (C == '(' || C == '[' || C == '{')
      ++Depth;
    else if ((C == ')' || C == ']' || C == '}') && Depth-- == 0)
      break;
  }
  return Nowhere;
}

StringRef takeFront(StringRef &Text, size_t Length) {
  const StringRef Taken = Text.take_front(Length);
  Text = Text.substr(Taken.size()).ltrim();
  return Taken;
}

/// Takes what Text starts with, if that is in parentheses.
StringRef takeParentheses(StringRef &Text) {
  const size_t End =
      Text.starts_with("(") ? findOutside(Text.drop_front(), ")") : Nowhere;
  return End == Nowhere ? "" : takeFront(Text, End + 2);
}

StringRef directiveOf(StringRef Text) {
  return Text.starts_with(".")
             ? Text.take_front(
                   1 + Text.drop_front().take_while(isNameCharacter).size())
             : "";
}

std::string unquoted(StringRef Quoted) {
  std::string Text;
  for (StringRef Rest = Quoted.drop_front(); Rest.size() > 1;) {
    unsigned Code = 0;
    const bool IsOctal = Rest.consume_front("\\") &&
                         !Rest.take_front(3).getAsInteger(8, Code) && Code;
    Text += IsOctal ? static_cast<char>(Code) : Rest.front();
    Rest = Rest.substr(IsOctal ? 3 : 1);
  }
  llvm::erase(Text, '\0');
  return Text;
}

Statement readInstruction(StringRef Text) {
  Statement Read{Kind::Instruction, Text};
  StringRef Rest = Text.drop_back();
  if (Rest.consume_front("@")) {
    Rest = Rest.ltrim();
    const StringRef Name = Rest.ltrim("! \t").take_while(isNameCharacter);
    Read.Guard = takeFront(Rest, Name.end() - Rest.begin());
  }
  const StringRef Opcode = Rest.take_while(
      [](char C) { return isNameCharacter(C) || C == '.' || C == ':'; });
  // A register may follow the opcode without a space.
  takeFront(Rest, Opcode.split('%').first.size()).split(Read.Parts, '.');
  Read.Operands = splitAtCommas(Rest);
  return Read;
}

class Reader {
public:
  explicit Reader(Module &Into)
      : Into(Into), Rest(StringRef(*Into.Text).ltrim()) {}

  llvm::Error readAll() {
    while (!Rest.empty())
      if (!readLineDirective() && !readDeclaration())
        return llvm::createStringError(
            "line " +
            llvm::Twine(
                StringRef(*Into.Text).drop_back(Rest.size()).count('\n') + 1) +
            " of its PTX is not understood");
    return llvm::Error::success();
  }

private:
  StringRef takeLine() { return takeFront(Rest, Rest.find('\n')); }
  bool readLineDirective();
  bool readDeclaration();
  bool readFunction(StringRef Header);
  std::optional<Statement> readStatement();

  Module &Into;
  StringRef Rest;
};

/// These end with their line, and have no semicolon.
bool Reader::readLineDirective() {
  const StringRef Name = directiveOf(Rest);
  if (!llvm::is_contained(
          {".version", ".target", ".address_size", ".file", ".loc"}, Name))
    return false;
  const StringRef Line = takeLine();
  StringRef Value = Line.drop_front(Name.size()).trim();
  if (Name == ".version") {
    Value.consumeInteger(10, Into.MajorVersion);
  } else if (Name == ".target") {
    Into.IsDebugBuild |= Value.contains("debug");
    Value.split("sm_").second.consumeInteger(10, Into.Architecture);
  } else if (Name == ".address_size") {
    Into.HasWideAddresses = Value == "64";
  } else {
    Into.LineTables.push_back(Line);
    if (unsigned Number = 0; Name == ".file" &&
                             !Value.consumeInteger(10, Number) &&
                             Value.ltrim().starts_with("\""))
      Into.Files[Number] =
          unquoted(Value.ltrim().take_front(lengthOfString(Value.ltrim())));
  }
  return true;
}

bool Reader::readDeclaration() {
  size_t End = findOutside(Rest, ";={");
  if (End == Nowhere || !Rest.starts_with("."))
    return false;
  const StringRef Header = Rest.take_front(End);
  const bool IsSection = directiveOf(Header) == ".section";
  if (Rest[End] == '{' && !IsSection) {
    takeFront(Rest, End + 1);
    return readFunction(Header);
  }
  const size_t More = IsSection ? findOutside(Rest.substr(++End), "}")
                                : findOutside(Rest.substr(End), ";");
  if (More == Nowhere)
    return false;
  const StringRef Whole = takeFront(Rest, End + More + 1);
  if (IsSection && Header.contains(".debug_str"))
    Into.LineTables.push_back(Whole);
  return true;
}

bool Reader::readFunction(StringRef Header) {
  const size_t Offset = Header.begin() - Into.Text->data();
  Function Read;
  if (llvm::is_contained({".visible", ".weak"}, directiveOf(Header)))
    Read.Linkage = takeFront(Header, directiveOf(Header).size());
  const StringRef Keyword = takeFront(Header, directiveOf(Header).size());
  Read.IsKernel = Keyword == ".entry";
  if (Read.IsKernel && !Into.FirstKernelOffset)
    Into.FirstKernelOffset = Offset;
  if (Header.consume_front(".attribute"))
    takeParentheses(Header = Header.ltrim());
  Read.Results = takeParentheses(Header);
  Read.Name = takeFront(Header, Header.take_while(isNameCharacter).size());
  if ((!Read.IsKernel && Keyword != ".func") || Read.Name.empty())
    return false;
  if (const StringRef List = takeParentheses(Header); !List.empty())
    Read.Parameters = splitAtCommas(List.drop_front().drop_back());
  Read.Attributes = Header.trim();
  size_t Depth = 1;
  while (std::optional<Statement> Next = readStatement()) {
    Depth += Next->Is == Kind::OpenScope;
    Depth -= Next->Is == Kind::CloseScope;
    if (!Depth) {
      Into.Functions.push_back(std::move(Read));
      return true;
    }
    Read.Body.push_back(std::move(*Next));
  }
  return false;
}

std::optional<Statement> Reader::readStatement() {
  if (Rest.starts_with("{") || Rest.starts_with("}"))
    return Statement{Rest.front() == '{' ? Kind::OpenScope : Kind::CloseScope,
                     takeFront(Rest, 1)};
  if (directiveOf(Rest) == ".loc")
    return Statement{Kind::Location, Into.LineTables.emplace_back(takeLine())};
  const StringRef Name = Rest.take_while(isNameCharacter);
  StringRef After = Rest.substr(Name.size()).ltrim();
  const bool IsNamed = !Name.empty() && After.consume_front(":");
  // These directives take a label for their name.
  if (IsNamed &&
      !llvm::is_contained({".callprototype", ".calltargets", ".branchtargets"},
                          directiveOf(After.ltrim())))
    return Statement{Kind::Label, takeFront(Rest, Rest.size() - After.size())};
  const size_t End = findOutside(Rest, ";");
  if (End == Nowhere)
    return std::nullopt;
  const StringRef Text = takeFront(Rest, End + 1);
  return IsNamed || Text.starts_with(".") || Text == ";"
             ? Statement{Kind::Directive, Text}
             : readInstruction(Text);
}

} // namespace

bool Statement::has(StringRef Part) const {
  return !Parts.empty() &&
         llvm::any_of(llvm::drop_begin(Parts), [&](StringRef Own) {
           return Own.split(':').first == Part || Own == Part;
         });
}

llvm::SmallVector<StringRef, 4> splitAtCommas(StringRef List) {
  llvm::SmallVector<StringRef, 4> Pieces;
  for (List = List.trim(); !List.empty(); List.consume_front(","))
    Pieces.push_back(takeFront(List, findOutside(List, ",")).trim());
  return Pieces;
}

llvm::Expected<Module> Module::read(StringRef Source) {
  Module Read;
  Read.Text = std::make_unique<const std::string>(withoutComments(Source));
  if (llvm::Error Failure = Reader(Read).readAll())
    return Failure;
  return Read;
}

std::string Module::withoutLineTables(StringRef Source) const {
  std::string Result = Source.str();
  for (const StringRef Table : LineTables)
    blank(Result, Table.begin() - Text->data(), Table.size());
  return Result;
}

} // namespace gpuinstr::ptx
