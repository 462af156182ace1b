#include "twins/Accesses.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace gpuinstr::twins {
namespace {

using llvm::StringRef;
using ptx::Statement;
using Kind = Access::Kind;
using Space = Access::Space;

bool isOneOf(const Statement &Own, std::initializer_list<StringRef> Names) {
  return llvm::is_contained(Names, Own.operation());
}

/// Parameters and constants do not go through L1.
bool isPlainAccess(const Statement &Own) {
  return isOneOf(Own, {"ld", "ldu", "st", "atom", "red"}) &&
         !Own.has("param") && !Own.has("const");
}

bool isMatrixAccess(const Statement &Own) {
  return isOneOf(Own, {"ldmatrix", "stmatrix"});
}

bool isAsyncCopy(const Statement &Own) {
  return Own.operation() == "cp" && Own.has("global") && Own.has("shared");
}

Space spaceOf(const Statement &Own) {
  return Own.has("global")   ? Space::Global
         : Own.has("shared") ? Space::Shared
         : Own.has("local")  ? Space::Local
                             : Space::Generic;
}

/// The 4 of v4 or x4; 1 if there is no such part.
unsigned countAfter(char Letter, const Statement &Own) {
  for (const StringRef Part : Own.Parts)
    if (Part.size() == 2 && Part[0] == Letter &&
        StringRef("248").contains(Part[1]))
      return Part[1] - '0';
  return 1;
}

unsigned bytesOf(const Statement &Own) {
  for (const StringRef Part : llvm::reverse(Own.Parts))
    if (const unsigned Bytes = ptx::bytesOfType(Part))
      return Bytes * countAfter('v', Own);
  return 0;
}

} // namespace

Accesses accessesOf(const Statement &Own) {
  constexpr unsigned RowBytes = 16;
  constexpr unsigned MostBytes = 32;
  llvm::SmallVector<ptx::Address, 2> Addresses;
  for (const StringRef Operand : Own.Operands)
    if (const std::optional<ptx::Address> At = ptx::addressIn(Operand))
      Addresses.push_back(*At);
  if (Addresses.empty() || Own.has("bulk") || Own.has("shared::cluster"))
    return {};
  const Kind Is = isOneOf(Own, {"atom", "red"})      ? Kind::Atomic
                  : isOneOf(Own, {"st", "stmatrix"}) ? Kind::Store
                                                     : Kind::Load;
  Accesses Found;
  if (isPlainAccess(Own)) {
    Found = {{Is, spaceOf(Own), Addresses[0], bytesOf(Own)}};
  } else if (isMatrixAccess(Own) && Own.has("m8n8")) {
    Found = {
        {Is, Space::Shared, Addresses[0], RowBytes, 8 * countAfter('x', Own)}};
  } else if (isAsyncCopy(Own) && Addresses.size() == 2 &&
             Own.Operands.size() > 2) {
    const auto Bytes =
        static_cast<unsigned>(ptx::integerIn(Own.Operands[2]).value_or(0));
    Found = {{Kind::Load, Space::Global, Addresses[1], Bytes},
             {Kind::Store, Space::Shared, Addresses[0], Bytes}};
  }
  llvm::erase_if(Found, [](const Access &Next) {
    return !llvm::isPowerOf2_32(Next.Bytes) || Next.Bytes > MostBytes;
  });
  return Found;
}

bool hasHiddenAccess(const Statement &Own) {
  if (isPlainAccess(Own) || isMatrixAccess(Own) || isAsyncCopy(Own))
    return accessesOf(Own).empty();
  return isOneOf(Own, {"tex", "tld4", "suld", "sust", "sured", "multimem"}) ||
         (Own.operation() == "wmma" && (Own.has("load") || Own.has("store"))) ||
         (isOneOf(Own, {"wgmma", "tcgen05"}) &&
          (Own.has("mma_async") || Own.has("mma")));
}

bool mayPoll(const Statement &Own) {
  if (!isPlainAccess(Own) || Own.has("shared") || Own.has("local"))
    return false;
  return Own.operation() == "atom" ||
         (Own.operation() == "ld" &&
          llvm::any_of(std::array{"volatile", "relaxed", "acquire", "cg", "cv"},
                       [&](const char *Part) { return Own.has(Part); }));
}

} // namespace gpuinstr::twins
