#include "cuda/counters/Cubin.h"

#include <array>
#include <set>

namespace gpuinstr::cuda {

Cubin::Cubin(std::string_view Bytes) : Bytes(Bytes) {
  const auto Header = ByteReader(Bytes).fixed<Elf64_Ehdr>();
  if (Bytes.substr(0, SELFMAG) != ELFMAG ||
      Header.e_ident[EI_CLASS] != ELFCLASS64)
    return;
  SectionNames = Header.e_shstrndx;
  for (ByteReader List(Bytes, Header.e_shoff);
       Sections.size() < Header.e_shnum;)
    Sections.push_back(List.fixed<Elf64_Shdr>());
  const uint32_t Table = sectionNamed(".symtab");
  for (ByteReader List(contents(Table)); !List.isAtEnd();) {
    const auto Next = List.fixed<Elf64_Sym>();
    Symbols.push_back(
        {ByteReader(contents(Sections[Table].sh_link), Next.st_name).text(),
         Next.st_shndx, Next.st_value,
         ELF64_ST_TYPE(Next.st_info) == STT_FUNC});
  }
}

uint32_t Cubin::sectionNamed(std::string_view Name) const {
  for (uint32_t Index = 1; Index < Sections.size(); ++Index)
    if (ByteReader(contents(SectionNames), Sections[Index].sh_name).text() ==
        Name)
      return Index;
  return 0;
}

std::string_view Cubin::contents(uint32_t Section) const {
  if (!Section || Section >= Sections.size())
    return "";
  return ByteReader(Bytes, Sections[Section].sh_offset)
      .bytes(Sections[Section].sh_size);
}

std::vector<std::string_view> Cubin::selfContainedFunctions() const {
  // The graph is a list of pairs, each starting with a caller's symbol.
  const uint32_t Graph = sectionNamed(".nv.callgraph");
  std::set<uint32_t> Callers;
  for (ByteReader List(contents(Graph)); !List.isAtEnd();)
    Callers.insert(List.fixed<std::array<uint32_t, 2>>()[0]);
  std::vector<std::string_view> Names;
  for (uint32_t Index = 0; Graph && Index < Symbols.size(); ++Index)
    if (Symbols[Index].IsFunction && Symbols[Index].Section &&
        !Callers.count(Index))
      Names.push_back(Symbols[Index].Name);
  return Names;
}

} // namespace gpuinstr::cuda
