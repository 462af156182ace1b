// A relocatable object in memory, which can be changed and written again. What
// is not changed keeps its bytes and its section number.
#ifndef GPUINSTR_INSTRUMENTER_OBJECT_ELFOBJECT_H
#define GPUINSTR_INSTRUMENTER_OBJECT_ELFOBJECT_H

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpuinstr {

struct Relocation {
  uint64_t Offset;
  uint32_t Symbol;
  uint32_t Type;
  int64_t Addend;
};

struct Section {
  std::string Name;
  llvm::ELF::Elf64_Shdr Header{};
  std::string Bytes;
  /// In place of Bytes, in a section of relocations.
  std::vector<Relocation> Relocations;

  bool isLoaded() const { return Header.sh_flags & llvm::ELF::SHF_ALLOC; }
  bool isCode() const { return Header.sh_flags & llvm::ELF::SHF_EXECINSTR; }
  bool holdsRelocations() const {
    return Header.sh_type == llvm::ELF::SHT_RELA ||
           Header.sh_type == llvm::ELF::SHT_REL;
  }
};

struct Symbol {
  std::string Name;
  llvm::ELF::Elf64_Sym Entry{};
  /// The section that defines it, or 0. Entry has room for only 16 bits of it.
  uint32_t Home = 0;

  bool isLocal() const { return Entry.getBinding() == llvm::ELF::STB_LOCAL; }
  bool isUndefined() const {
    return !Home && Entry.st_shndx == llvm::ELF::SHN_UNDEF;
  }
};

struct ElfObject {
  /// Takes objects for x86-64 and aarch64. Refuses one in which a section of an
  /// unknown kind refers to symbols, since their numbers change.
  static llvm::Expected<ElfObject> read(llvm::StringRef Bytes);
  std::string write() &&;

  bool isForArm() const { return Header.e_machine == llvm::ELF::EM_AARCH64; }
  bool hasSymbol(llvm::StringRef Name) const;
  /// Its number, or 0.
  uint32_t findSection(llvm::StringRef Name) const;
  /// Returns its number.
  uint32_t addSection(Section New);
  /// Returns the first one's number. Those of global symbols move up.
  uint32_t addLocalSymbols(const std::vector<Symbol> &New);
  uint32_t addGlobalSymbol(Symbol New);

  llvm::ELF::Elf64_Ehdr Header{};
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  uint32_t SymbolTable = 0;
  uint32_t SectionNames = 0;
};

} // namespace gpuinstr

#endif
