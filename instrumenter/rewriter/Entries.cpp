#include "rewriter/Entries.h"

#include "rewriter/Prelude.h"
#include "rewriter/Wrappers.h"

#include "llvm/Support/FormatVariadic.h"

namespace gpuinstr {
namespace {

// In these {0} is the table of exports, {1} the real function, {2} the
// instructions that load the site, and {3} the wrapper. Each starts with the
// mark that an indirect branch needs, since a linker may call it by one.
constexpr const char *OnX86 = R"(.byte 0xf3, 0x0f, 0x1e, 0xfa
movq {0}(%rip), %r11
cmpl $0, (%r11)
jne {1}@PLT
{2}
movq %r11, %xmm0
jmp {3}
)";
constexpr const char *OnArm = R"(hint 34
adrp x16, {0}
ldr x16, [x16, :lo12:{0}]
ldr w16, [x16]
cbz w16, 2f
b {1}
2:
{2}
fmov d0, x16
b {3}
)";

const char *loadOfSite(bool HasSite, bool IsForArm) {
  if (IsForArm)
    return HasSite ? "adrp x16, 1b\nadd x16, x16, :lo12:1b" : "mov x16, 0";
  return HasSite ? "leaq 1b(%rip), %r11" : "xorl %r11d, %r11d";
}

} // namespace

std::string entriesFor(llvm::StringRef Spelling, const EntriesBySite &Entries,
                       bool IsForArm) {
  // Sections of their own, so that the linker drops what nothing calls.
  const std::string Wrapper = wrapperName(Spelling);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << ".pushsection .text." << Wrapper
      << ".entries, \"ax\"\n.cfi_startproc\n";
  for (const auto &[Site, Names] : Entries) {
    Out << ".pushsection .rodata." << Wrapper << ".sites, \"a\"\n1: .asciz "
        << quoted(Site) << "\n.popsection\n.p2align 4\n";
    for (const std::string &Name : Names)
      Out << ".type " << Name << ", %function\n" << Name << ":\n";
    Out << llvm::formatv(IsForArm ? OnArm : OnX86, ExportTable, Spelling,
                         loadOfSite(!Site.empty(), IsForArm), Wrapper)
        << ".size " << Names.front() << ", . - " << Names.front() << "\n";
  }
  return Text + ".cfi_endproc\n.popsection\n";
}

std::string aliasesFor(llvm::StringRef Spelling, const EntriesBySite &Entries) {
  std::string Text;
  for (const auto &[Site, Names] : Entries)
    for (const std::string &Name : Names)
      Text += ".set " + Name + ", " + wrapperName(Spelling) + "\n";
  return Text;
}

} // namespace gpuinstr
