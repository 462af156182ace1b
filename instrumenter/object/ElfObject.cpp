#include "object/ElfObject.h"

#include "support/Invariant.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/LEB128.h"

namespace gpuinstr {
namespace {

using namespace llvm::ELF;

template <typename Plain> Plain entryAt(llvm::StringRef Bytes, size_t Offset) {
  Plain Value{};
  const llvm::StringRef Part = Bytes.substr(Offset, sizeof Value);
  std::memcpy(static_cast<void *>(&Value), Part.data(), Part.size());
  return Value;
}

template <typename Plain>
void append(std::string &Bytes, const Plain &Value,
            size_t Size = sizeof(Plain)) {
  Bytes.append(reinterpret_cast<const char *>(&Value), Size);
}

std::string nameAt(llvm::StringRef Table, size_t Offset) {
  return Table.substr(Offset).split('\0').first.str();
}

uint32_t addName(std::string &Table, const std::string &Name) {
  const auto Offset = static_cast<uint32_t>(Table.size());
  Table.append(Name.c_str(), Name.size() + 1);
  return Offset;
}

size_t relocationSize(const Section &Table) {
  return Table.Header.sh_type == SHT_RELA ? sizeof(Elf64_Rela)
                                          : sizeof(Elf64_Rel);
}

uint32_t sectionOfType(const ElfObject &Object, uint32_t Type) {
  for (const auto &[Number, Next] : llvm::enumerate(Object.Sections))
    if (Next.Header.sh_type == Type)
      return Number;
  return 0;
}

llvm::Error readSections(llvm::StringRef Bytes, ElfObject &Into) {
  const auto File =
      llvm::expectedToOptional(llvm::object::ELF64LEFile::create(Bytes));
  auto Headers =
      File ? llvm::expectedToOptional(File->sections()) : std::nullopt;
  if (!Headers || Headers->empty())
    return llvm::createStringError("the object has no sections");
  for (const auto &Header : *Headers) {
    Section &New = Into.Sections.emplace_back();
    New.Header = entryAt<Elf64_Shdr>(
        {reinterpret_cast<const char *>(&Header), sizeof Header}, 0);
    if (Header.sh_type == SHT_NULL)
      continue;
    New.Name =
        llvm::expectedToOptional(File->getSectionName(Header)).value_or("");
    if (Header.sh_type != SHT_NOBITS)
      New.Bytes = Bytes.substr(Header.sh_offset, Header.sh_size);
  }
  Into.SectionNames = Into.Header.e_shstrndx == SHN_XINDEX
                          ? Into.Sections.front().Header.sh_link
                          : Into.Header.e_shstrndx;
  Into.SymbolTable = sectionOfType(Into, SHT_SYMTAB);
  return llvm::Error::success();
}

void readSymbols(ElfObject &Into) {
  const Section &Table = Into.Sections[Into.SymbolTable];
  const std::string &Names = Into.Sections[Table.Header.sh_link].Bytes;
  const std::string &Homes =
      Into.Sections[sectionOfType(Into, SHT_SYMTAB_SHNDX)].Bytes;
  for (size_t I = 0; I < Table.Bytes.size() / sizeof(Elf64_Sym); ++I) {
    const auto Entry = entryAt<Elf64_Sym>(Table.Bytes, I * sizeof(Elf64_Sym));
    const uint32_t Home = Entry.st_shndx == SHN_XINDEX
                              ? entryAt<uint32_t>(Homes, I * sizeof(uint32_t))
                          : Entry.st_shndx < SHN_LORESERVE ? Entry.st_shndx
                                                           : 0;
    Into.Symbols.push_back({nameAt(Names, Entry.st_name), Entry, Home});
  }
}

void readRelocations(Section &Table) {
  const size_t Size = relocationSize(Table);
  for (size_t At = 0; At + Size <= Table.Bytes.size(); At += Size) {
    const auto Entry =
        entryAt<Elf64_Rela>(llvm::StringRef(Table.Bytes).substr(At, Size), 0);
    Table.Relocations.push_back(
        {Entry.r_offset, Entry.getSymbol(), Entry.getType(), Entry.r_addend});
  }
  Table.Bytes.clear();
}

void writeRelocations(Section &Table) {
  for (const Relocation &Reloc : Table.Relocations) {
    Elf64_Rela Entry{Reloc.Offset, 0, Reloc.Addend};
    Entry.setSymbolAndType(Reloc.Symbol, Reloc.Type);
    append(Table.Bytes, Entry, relocationSize(Table));
  }
}

void writeSymbols(ElfObject &Object) {
  uint32_t Homes = sectionOfType(Object, SHT_SYMTAB_SHNDX);
  if (!Homes && Object.Sections.size() >= SHN_LORESERVE)
    Homes = Object.addSection(
        {".symtab_shndx",
         {0, SHT_SYMTAB_SHNDX, 0, 0, 0, 0, Object.SymbolTable, 0, 4, 4},
         {},
         {}});
  std::string Entries;
  std::string WideHomes;
  for (Symbol &Sym : Object.Symbols) {
    const bool IsWide = Sym.Home >= SHN_LORESERVE;
    if (Sym.Home)
      Sym.Entry.st_shndx = IsWide ? uint32_t{SHN_XINDEX} : Sym.Home;
    append(Entries, Sym.Entry);
    append(WideHomes, IsWide ? Sym.Home : 0);
  }
  Object.Sections[Object.SymbolTable].Bytes = std::move(Entries);
  if (Homes)
    Object.Sections[Homes].Bytes = std::move(WideHomes);
}

/// Clang lists the symbols whose addresses matter, for the linker's folding.
template <typename Mapping>
std::string renumberedList(llvm::StringRef List, Mapping NewNumber) {
  std::string Result;
  llvm::raw_string_ostream Out(Result);
  for (unsigned Length = 1; !List.empty() && Length; List = List.substr(Length))
    llvm::encodeULEB128(NewNumber(llvm::decodeULEB128(
                            List.bytes_begin(), &Length, List.bytes_end())),
                        Out);
  return Result;
}

} // namespace

llvm::Expected<ElfObject> ElfObject::read(llvm::StringRef Bytes) {
  ElfObject Object;
  Object.Header = entryAt<Elf64_Ehdr>(Bytes, 0);
  if (!Bytes.starts_with("\177ELF\2\1") || Object.Header.e_type != ET_REL ||
      (Object.Header.e_machine != EM_X86_64 && !Object.isForArm()))
    return llvm::createStringError(
        "the output is not an object for x86-64 or aarch64");
  if (llvm::Error Failure = readSections(Bytes, Object))
    return Failure;
  if (!Object.SymbolTable)
    return Object;
  readSymbols(Object);
  for (Section &Part : Object.Sections)
    if (Part.holdsRelocations())
      readRelocations(Part);
    else if (Part.Header.sh_link == Object.SymbolTable &&
             !llvm::is_contained<uint32_t>({SHT_NULL, SHT_GROUP,
                                            SHT_SYMTAB_SHNDX, SHT_LLVM_ADDRSIG,
                                            SHT_LLVM_CALL_GRAPH_PROFILE},
                                           Part.Header.sh_type))
      return llvm::createStringError("the object's section " + Part.Name +
                                     " is of an unknown kind");
  return Object;
}

std::string ElfObject::write() && {
  // A linker would take such an object, and bind the wrong symbols.
  const uint32_t FirstGlobal = Sections[SymbolTable].Header.sh_info;
  for (const auto &[Number, Entry] : llvm::enumerate(Symbols))
    invariant(Entry.isLocal() == (Number < FirstGlobal),
              "the local symbols come first");
  for (const Section &Table : Sections)
    for (const Relocation &Entry : Table.Relocations)
      invariant(Entry.Symbol < Symbols.size(), "each relocation has a symbol");
  writeSymbols(*this);
  std::string Bytes(sizeof Header, '\0');
  for (Section &Part : llvm::drop_begin(Sections)) {
    if (Part.holdsRelocations())
      writeRelocations(Part);
    if (Part.Header.sh_type != SHT_NOBITS) {
      Bytes.resize(llvm::alignTo(
          Bytes.size(), std::max<uint64_t>(Part.Header.sh_addralign, 1)));
      Part.Header.sh_size = Part.Bytes.size();
    }
    Part.Header.sh_offset = Bytes.size();
    Bytes += Part.Bytes;
  }
  const bool HasMany = Sections.size() >= SHN_LORESERVE;
  Header.e_shnum = HasMany ? 0 : Sections.size();
  Sections.front().Header.sh_size = HasMany ? Sections.size() : 0;
  Header.e_shoff = llvm::alignTo(Bytes.size(), alignof(Elf64_Shdr));
  Bytes.resize(Header.e_shoff);
  for (const Section &Part : Sections)
    append(Bytes, Part.Header);
  std::memcpy(Bytes.data(), &Header, sizeof Header);
  return Bytes;
}

bool ElfObject::hasSymbol(llvm::StringRef Name) const {
  return llvm::any_of(Symbols,
                      [&](const Symbol &Sym) { return Sym.Name == Name; });
}

uint32_t ElfObject::findSection(llvm::StringRef Name) const {
  const auto Found = llvm::find_if(
      Sections, [&](const Section &Part) { return Part.Name == Name; });
  return Found == Sections.end() ? 0 : Found - Sections.begin();
}

uint32_t ElfObject::addSection(Section New) {
  New.Header.sh_name = addName(Sections[SectionNames].Bytes, New.Name);
  Sections.push_back(std::move(New));
  return Sections.size() - 1;
}

uint32_t ElfObject::addLocalSymbols(const std::vector<Symbol> &New) {
  Elf64_Shdr &Table = Sections[SymbolTable].Header;
  const uint32_t First = Table.sh_info;
  const auto NewNumber = [&](uint64_t Old) {
    return Old < First ? Old : Old + New.size();
  };
  for (Section &Part : Sections) {
    for (Relocation &Entry : Part.Relocations)
      Entry.Symbol = NewNumber(Entry.Symbol);
    if (Part.Header.sh_type == SHT_GROUP)
      Part.Header.sh_info = NewNumber(Part.Header.sh_info);
    if (Part.Header.sh_type == SHT_LLVM_ADDRSIG)
      Part.Bytes = renumberedList(Part.Bytes, NewNumber);
  }
  Table.sh_info += New.size();
  Symbols.insert(Symbols.begin() + First, New.begin(), New.end());
  for (Symbol &Sym : llvm::MutableArrayRef(Symbols).slice(First, New.size()))
    Sym.Entry.st_name =
        Sym.Name.empty() ? 0 : addName(Sections[Table.sh_link].Bytes, Sym.Name);
  return First;
}

uint32_t ElfObject::addGlobalSymbol(Symbol New) {
  New.Entry.st_name =
      addName(Sections[Sections[SymbolTable].Header.sh_link].Bytes, New.Name);
  Symbols.push_back(std::move(New));
  return Symbols.size() - 1;
}

} // namespace gpuinstr
