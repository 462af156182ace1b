#include "symbols/Names.h"

#include "symbols/DemangleGuard.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace gpuinstr {
namespace {

constexpr llvm::StringLiteral Anonymous = "(anonymous namespace)::";

/// Replaces template arguments that are nested deeper than Deepest with "...".
std::string withArgumentsTo(llvm::StringRef Name, unsigned Deepest) {
  std::string Result;
  unsigned Depth = 0;
  for (const char C : Name) {
    if (C == '>' && Depth > 0)
      --Depth;
    if (Depth <= Deepest)
      Result += C;
    if (C == '<' && Depth++ == Deepest)
      Result += "...";
  }
  return Result;
}

int depthChange(char C) {
  return llvm::StringRef("<({").contains(C) -
         llvm::StringRef(">)}").contains(C);
}

/// The position of the "::" before the first lambda's name, or npos.
size_t findLambda(llvm::StringRef Name, size_t From = 0) {
  return std::min(Name.find("::'lambda", From), Name.find("::$_", From));
}

std::string withoutBrackets(llvm::StringRef Name) {
  std::string Result;
  int Depth = 0;
  for (const char C : Name) {
    if (Depth <= 0 && !depthChange(C))
      Result += C;
    Depth += depthChange(C);
  }
  return Result;
}

/// Compilers name the copies and pieces of a C function as in "f.isra.0".
llvm::StringRef withoutCloneSuffix(llvm::StringRef Function) {
  Function.consume_back(".cold");
  for (const char *Suffix : {".constprop.", ".isra.", ".part.", ".lto_priv.",
                             ".llvm.", "._omp_fn.", ".omp_outlined"})
    Function = Function.split(Suffix).first;
  return Function;
}

} // namespace

std::string demangled(llvm::StringRef Symbol) {
  // With -rdc, nvcc prefixes a static kernel's name with a tag that identifies
  // the file.
  if (Symbol.starts_with("__nv_static_") && Symbol.contains("__Z"))
    Symbol = Symbol.substr(Symbol.rfind("__Z") + 1);
  if (!Symbol.starts_with("_Z") || !isSafeToDemangle(Symbol))
    return Symbol.str();
  return llvm::demangle(Symbol);
}

std::string nameInSymbol(llvm::StringRef Function) {
  llvm::StringRef Rest = Function;
  if (!Rest.consume_front("_ZN") && !Rest.consume_front("_ZZN"))
    return Function.str();
  Rest.consume_front("K");
  std::vector<llvm::StringRef> Parts;
  for (size_t Length = 0; !Rest.consumeInteger(10, Length);
       Rest = Rest.substr(Length))
    Parts.push_back(Rest.take_front(Length));
  return Parts.empty() ? Function.str() : llvm::join(Parts, "::");
}

std::string withoutSignature(llvm::StringRef Function) {
  std::string Name;
  int Depth = 0;
  for (llvm::StringRef Rest = Function; !Rest.empty();) {
    if (Rest.consume_front(Anonymous))
      continue;
    if (Rest.starts_with("operator") &&
        Rest.substr(8, 1).find_first_of(" ()[<>=!+-*/%&|^~,") == 0) {
      const size_t End =
          Rest.find('(', Rest.starts_with("operator()") ? 10 : 8);
      Name += Rest.take_front(End);
      Rest = Rest.substr(End);
      continue;
    }
    const char C = Rest.front();
    Rest = Rest.drop_front();
    if (Depth == 0 && C == '(') {
      // The name of a lambda continues after the enclosing function's
      // parameters, as in f(int)::{lambda()#1}.
      const size_t Nested = Rest.find(")::");
      if (Nested == llvm::StringRef::npos ||
          Rest.take_front(Nested).contains('('))
        break;
      Rest = Rest.drop_front(Nested + 1);
    } else if (Depth == 0 && C == ' ') {
      Name.clear();
    } else {
      Depth += depthChange(C);
      Name += C;
    }
  }
  return Name.empty() ? Function.str() : Name;
}

std::string withoutNamespaces(llvm::StringRef Name) {
  std::string Result;
  while (!Name.empty()) {
    const bool AfterWord = !Result.empty() && (llvm::isAlnum(Result.back()) ||
                                               Result.back() == '_');
    if (AfterWord && Name.consume_front("::")) {
      while (!Result.empty() &&
             (llvm::isAlnum(Result.back()) || Result.back() == '_'))
        Result.pop_back();
      continue;
    }
    Result += Name.front();
    Name = Name.drop_front();
  }
  return Result;
}

std::string withoutVersions(llvm::StringRef Name) {
  const auto IsVersion = [](llvm::StringRef Part) {
    return Part == "__cxx11" ||
           ((Part.consume_front("THRUST_") || Part.consume_front("CUB_") ||
             Part.consume_front("__")) &&
            !Part.empty() && llvm::isDigit(Part.front()) &&
            llvm::all_of(Part,
                         [](char C) { return llvm::isAlnum(C) || C == '_'; }));
  };
  std::string Result;
  for (size_t End = 0; (End = Name.find("::")) != Name.npos;
       Name = Name.drop_front(End + 2))
    if (!IsVersion(Name.take_front(End)))
      Result += Name.take_front(End + 2);
  return Result + Name.str();
}

std::string functionTitle(llvm::StringRef Function) {
  // Python's "<module>" is a name, and an operator's brackets are its own.
  if (Function.starts_with("<"))
    return Function.str();
  Function = withoutCloneSuffix(Function);
  size_t Operator = Function.rfind("operator");
  if (Operator != Function.npos &&
      Function.substr(Operator + 8).find("::") != Function.npos)
    Operator = Function.npos;
  const std::string Scope =
      withoutVersions(withoutBrackets(Function.take_front(Operator)));
  if (const size_t Lambda = findLambda(Scope); Lambda != Scope.npos)
    return "lambda in " + Scope.substr(0, Lambda);
  // A call operator with template arguments has lost its own brackets too.
  const bool IsBare = llvm::StringRef(Scope).ends_with("::operator");
  return Scope + (IsBare ? "()" : Function.substr(Operator).str());
}

std::vector<std::string> homesOfLambdas(llvm::StringRef Kernel) {
  constexpr size_t MostHomes = 8;
  std::vector<std::string> Homes;
  for (size_t End = findLambda(Kernel);
       End != Kernel.npos && Homes.size() < MostHomes;
       End = findLambda(Kernel, End + 1)) {
    size_t Start = End;
    for (int Depth = 0; Start > 0; --Start) {
      Depth -= depthChange(Kernel[Start - 1]);
      if (Depth < 0 || (Depth == 0 && Kernel[Start - 1] == ','))
        break;
    }
    const std::string Scope = withoutBrackets(Kernel.slice(Start, End));
    llvm::StringRef Home = llvm::StringRef(Scope).take_front(findLambda(Scope));
    Home.consume_back(" const");
    Homes.push_back(Home.substr(Home.rfind(' ') + 1).ltrim(':').str());
  }
  return Homes;
}

std::string shortened(llvm::StringRef Whole, size_t Width) {
  std::string Name = Whole.str();
  if (Name.size() > Width)
    Name = withoutNamespaces(Name);
  for (unsigned Deepest = 4; Name.size() > Width && Deepest-- > 0;)
    Name = withArgumentsTo(Name, Deepest);
  if (Name.size() > Width)
    Name = llvm::StringRef(Name).split('<').first.str();
  return truncated(Name, Width);
}

std::string truncated(const std::string &Name, size_t Width) {
  if (Name.size() <= Width)
    return Name;
  size_t Kept = Width > 3 ? Width - 3 : 0;
  // Do not cut in the middle of a UTF-8 character.
  while (Kept > 0 && (Name[Kept] & 0xc0) == 0x80)
    --Kept;
  return Name.substr(0, Kept) + "...";
}

} // namespace gpuinstr
