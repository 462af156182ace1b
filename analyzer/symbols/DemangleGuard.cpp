// Estimates the length of a demangled name without printing it, by running
// LLVM's parser with an allocator that adds up each node's printed size.
#include "symbols/DemangleGuard.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

namespace gpuinstr {
namespace {

namespace itanium = llvm::itanium_demangle;

class Measurer {
public:
  static constexpr uint64_t TooLarge = 1 << 20;

  template <typename Kind, typename... Parts>
  itanium::Node *makeNode(Parts &&...Given) {
    constexpr uint64_t Punctuation = 4;
    uint64_t Size = (Punctuation + ... + sizeOf(Given));
    if constexpr (std::is_same_v<Kind, itanium::ParameterPack>)
      LongestPack = std::max({LongestPack, Given.size()...});
    // These nodes print their child once for each element of a parameter pack.
    if constexpr (std::is_same_v<Kind, itanium::ParameterPackExpansion> ||
                  std::is_same_v<Kind, itanium::SizeofParamPackExpr> ||
                  std::is_same_v<Kind, itanium::FoldExpr>)
      Size *= LongestPack;
    // The target of a forward reference is not known yet, so assume the worst.
    if constexpr (std::is_same_v<Kind, itanium::ForwardTemplateReference>)
      Size = TooLarge;
    itanium::Node *Made =
        new (Memory.Allocate<Kind>()) Kind(std::forward<Parts>(Given)...);
    Sizes[Made] = std::min(Size, TooLarge);
    return Made;
  }

  void *allocateNodeArray(size_t Count) {
    return Memory.Allocate<itanium::Node *>(Count);
  }
  void reset() {}

  template <typename Part> uint64_t sizeOf(const Part &Given) const {
    if constexpr (std::is_convertible_v<Part, const itanium::Node *>) {
      return Sizes.lookup(Given);
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      uint64_t Size = 0;
      for (const itanium::Node *Element : Given)
        Size += sizeOf(Element);
      return Size;
    } else if constexpr (std::is_convertible_v<Part, std::string_view>) {
      return std::string_view(Given).size();
    } else {
      return 0;
    }
  }

private:
  llvm::BumpPtrAllocator Memory;
  llvm::DenseMap<const itanium::Node *, uint64_t> Sizes;
  size_t LongestPack = 1;
};

} // namespace

bool isSafeToDemangle(llvm::StringRef Symbol) {
  // The parser is recursive, so limit the name's length to limit its use of the
  // stack.
  constexpr size_t Longest = 8 << 10;
  if (Symbol.size() > Longest)
    return false;
  itanium::ManglingParser<Measurer> Parser(Symbol.begin(), Symbol.end());
  const itanium::Node *Whole = Parser.parse();
  return Whole && Parser.ASTAllocator.sizeOf(Whole) < Measurer::TooLarge;
}

} // namespace gpuinstr
