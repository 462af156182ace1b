#include "object/RunPath.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gpuinstr {
namespace {

template <typename Layout>
void retag(llvm::WriteThroughMemoryBuffer &Mapped, llvm::StringRef Folder) {
  using llvm::expectedToOptional;
  const auto File = expectedToOptional(llvm::object::ELFFile<Layout>::create(
      {Mapped.getBufferStart(), Mapped.getBufferSize()}));
  const auto Sections =
      File ? expectedToOptional(File->sections()) : std::nullopt;
  if (!Sections)
    return;
  for (const auto &Section : *Sections) {
    if (Section.sh_type != llvm::ELF::SHT_DYNAMIC)
      continue;
    const auto Strings = expectedToOptional(File->getLinkAsStrtab(Section));
    const auto Entries = expectedToOptional(
        File->template getSectionContentsAsArray<typename Layout::Dyn>(
            Section));
    if (!Strings || !Entries)
      return;
    for (const auto &Entry : *Entries)
      if (Entry.getTag() == llvm::ELF::DT_RUNPATH &&
          Strings->substr(Entry.getVal()).split('\0').first == Folder)
        const_cast<typename Layout::Dyn &>(Entry).d_tag = llvm::ELF::DT_RPATH;
  }
}

} // namespace

void letLibraryInheritPath(const std::string &Library,
                           const std::string &Folder) {
  const auto Mapped = llvm::WriteThroughMemoryBuffer::getFile(Library);
  if (!Mapped)
    return;
  const auto [Class, Order] = llvm::object::getElfArchType(
      {(*Mapped)->getBufferStart(), (*Mapped)->getBufferSize()});
  if (Order == llvm::ELF::ELFDATA2LSB && Class == llvm::ELF::ELFCLASS64)
    retag<llvm::object::ELF64LE>(**Mapped, Folder);
  if (Order == llvm::ELF::ELFDATA2LSB && Class == llvm::ELF::ELFCLASS32)
    retag<llvm::object::ELF32LE>(**Mapped, Folder);
}

} // namespace gpuinstr
