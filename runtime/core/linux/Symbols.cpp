// Reads modules' symbol tables directly. dlsym would clear the program's
// dlerror, and does not say who imports a name or who else defines it.
#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace gpuinstr::os {
namespace {

using Symbol = ElfW(Sym);

class ElfTables final : public ModuleTables {
public:
  explicit ElfTables(const dl_phdr_info &Info) : Info(Info) {
    for (unsigned I = 0; I < Info.dlpi_phnum; ++I)
      if (Info.dlpi_phdr[I].p_type == PT_DYNAMIC)
        Dynamic = reinterpret_cast<const ElfW(Dyn) *>(
            Info.dlpi_addr + Info.dlpi_phdr[I].p_vaddr);
    Symbols = table<Symbol>(DT_SYMTAB);
    Names = table<char>(DT_STRTAB);
    GnuHash = table<uint32_t>(DT_GNU_HASH);
    OldHash = table<uint32_t>(DT_HASH);
  }

  std::string_view path() const override {
    return Info.dlpi_name ? Info.dlpi_name : "";
  }

  std::string_view name() const override {
    for (const ElfW(Dyn) *Next = Dynamic; Next && Next->d_tag; ++Next)
      if (Next->d_tag == DT_SONAME && Names)
        return Names + Next->d_un.d_val;
    return path().substr(path().rfind('/') + 1);
  }

  bool holds(const void *Address) const override {
    const uintptr_t At = reinterpret_cast<uintptr_t>(Address) - Info.dlpi_addr;
    for (unsigned I = 0; I < Info.dlpi_phnum; ++I)
      if (const ElfW(Phdr) &Segment = Info.dlpi_phdr[I];
          Segment.p_type == PT_LOAD && At - Segment.p_vaddr < Segment.p_memsz)
        return true;
    return false;
  }

  bool needs(std::string_view Library) const override {
    for (const ElfW(Dyn) *Next = Dynamic; Next && Next->d_tag; ++Next) {
      if (Next->d_tag != DT_NEEDED || !Names)
        continue;
      const std::string_view Needed = Names + Next->d_un.d_val;
      if (Needed.substr(Needed.rfind('/') + 1) == Library)
        return true;
    }
    return false;
  }

  void *definition(std::string_view Name) const override {
    const Symbol *Found = hashed(Name);
    if (!Found || Found->st_shndx == SHN_UNDEF)
      return nullptr;
    const uintptr_t Base = ELF64_ST_TYPE(Found->st_info) == STT_TLS
                               ? reinterpret_cast<uintptr_t>(Info.dlpi_tls_data)
                               : Info.dlpi_addr;
    return reinterpret_cast<void *>(Base + Found->st_value);
  }

  bool imports(std::string_view Name) const override { return imported(Name); }

  bool mustImport(std::string_view Name) const override {
    const Symbol *Found = imported(Name);
    return Found && ELF64_ST_BIND(Found->st_info) != STB_WEAK;
  }

  std::vector<void **> importSlots(std::string_view Name) const override {
    std::vector<void **> Slots;
    if (const Symbol *Wanted = imported(Name))
      forEachRelocation([&](const ElfW(Rela) & Next) {
        if (&Symbols[ELF64_R_SYM(Next.r_info)] == Wanted &&
            fillsImportSlot(ELF64_R_TYPE(Next.r_info)))
          Slots.push_back(
              reinterpret_cast<void **>(Info.dlpi_addr + Next.r_offset));
      });
    return Slots;
  }

  AddressRange code() const override {
    AddressRange All{UINTPTR_MAX, 0};
    for (unsigned I = 0; I < Info.dlpi_phnum; ++I)
      if (const ElfW(Phdr) &Segment = Info.dlpi_phdr[I];
          Segment.p_type == PT_LOAD && (Segment.p_flags & PF_X))
        All = {std::min(All.Begin, Info.dlpi_addr + Segment.p_vaddr),
               std::max(All.End,
                        Info.dlpi_addr + Segment.p_vaddr + Segment.p_memsz)};
    return All;
  }

  int protectionOf(const void *Address) const override {
    const uintptr_t At = reinterpret_cast<uintptr_t>(Address) - Info.dlpi_addr;
    int Bits = PROT_READ;
    for (unsigned I = 0; I < Info.dlpi_phnum; ++I) {
      const ElfW(Phdr) &Segment = Info.dlpi_phdr[I];
      const uintptr_t End = Segment.p_vaddr + Segment.p_memsz;
      // The loader leaves the last, partial page of this segment writable.
      if (Segment.p_type == PT_GNU_RELRO && At >= Segment.p_vaddr &&
          At < End - End % pageSize())
        return PROT_READ;
      if (Segment.p_type == PT_LOAD && At >= Segment.p_vaddr && At < End)
        Bits |= (Segment.p_flags & PF_W ? PROT_WRITE : 0) |
                (Segment.p_flags & PF_X ? PROT_EXEC : 0);
    }
    return Bits;
  }

private:
  static bool fillsImportSlot(uint32_t RelocationType) {
#ifdef __aarch64__
    return RelocationType == R_AARCH64_JUMP_SLOT ||
           RelocationType == R_AARCH64_GLOB_DAT;
#else
    return RelocationType == R_X86_64_JUMP_SLOT ||
           RelocationType == R_X86_64_GLOB_DAT;
#endif
  }

  const Symbol *imported(std::string_view Name) const {
    const Symbol *Found = nullptr;
    for (uint32_t I = 1, End = unhashedCount(); !Found && I < End; ++I)
      Found = isNamed(I, Name) ? &Symbols[I] : nullptr;
    Found = Found ? Found : hashed(Name);
    return Found && Found->st_shndx == SHN_UNDEF ? Found : nullptr;
  }

  /// The GNU table leaves out most imports, which come first.
  uint32_t unhashedCount() const {
    if (!GnuHash || !Symbols)
      return 0;
    if (GnuHash[1] > 1)
      return GnuHash[1];
    // The table of a module that exports nothing does not say how many.
    uint32_t Count = 0;
    forEachRelocation([&](const ElfW(Rela) & Next) {
      Count = std::max<uint32_t>(Count, ELF64_R_SYM(Next.r_info) + 1);
    });
    return Count;
  }

  template <typename Visitor> void forEachRelocation(Visitor Visit) const {
    for (const auto &[TableTag, SizeTag] :
         {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
      const auto *List = table<ElfW(Rela)>(TableTag);
      for (const ElfW(Dyn) *Next = Dynamic; List && Next->d_tag; ++Next)
        if (Next->d_tag == SizeTag)
          std::for_each_n(List, Next->d_un.d_val / sizeof *List, Visit);
    }
  }

  template <typename Entry> const Entry *table(int64_t Tag) const {
    for (const ElfW(Dyn) *Next = Dynamic; Next && Next->d_tag; ++Next) {
      if (Next->d_tag != Tag)
        continue;
      // The loader adds the bias in place, unless the section is read-only.
      const uintptr_t At = Next->d_un.d_ptr;
      const auto *Biased = reinterpret_cast<const Entry *>(At + Info.dlpi_addr);
      const auto *AsGiven = reinterpret_cast<const Entry *>(At);
      return holds(AsGiven) ? AsGiven : holds(Biased) ? Biased : nullptr;
    }
    return nullptr;
  }

  bool isNamed(uint32_t Index, std::string_view Name) const {
    const char *Own = Names ? Names + Symbols[Index].st_name : "";
    return std::strncmp(Own, Name.data(), Name.size()) == 0 &&
           !Own[Name.size()];
  }

  const Symbol *hashed(std::string_view Name) const {
    if (!Symbols)
      return nullptr;
    if (!GnuHash) {
      // Few modules have only this table, so it is not worth hashing for.
      for (uint32_t I = 1; OldHash && I < OldHash[1]; ++I)
        if (isNamed(I, Name))
          return &Symbols[I];
      return nullptr;
    }
    uint32_t Hash = 5381;
    for (const unsigned char C : Name)
      Hash = Hash * 33 + C;
    const uint32_t BucketCount = GnuHash[0];
    const uint32_t FirstHashed = GnuHash[1];
    const uint32_t *Buckets =
        GnuHash + 4 + GnuHash[2] * (sizeof(ElfW(Addr)) / sizeof *GnuHash);
    for (uint32_t I = BucketCount ? Buckets[Hash % BucketCount] : 0; I; ++I) {
      const uint32_t Link = Buckets[BucketCount + I - FirstHashed];
      if ((Link | 1) == (Hash | 1) && isNamed(I, Name))
        return &Symbols[I];
      if (Link & 1)
        break;
    }
    return nullptr;
  }

  const dl_phdr_info &Info;
  const ElfW(Dyn) *Dynamic = nullptr;
  const Symbol *Symbols;
  const char *Names;
  const uint32_t *GnuHash;
  const uint32_t *OldHash;
};

/// Empty if it does not lie within the file.
std::string_view partOf(std::string_view File, uint64_t Offset, uint64_t Size) {
  return Offset <= File.size() && Size <= File.size() - Offset
             ? File.substr(Offset, Size)
             : std::string_view();
}

/// Zeros if there is no such entry.
template <typename Entry> Entry entryOf(std::string_view Table, size_t Index) {
  Entry Found{};
  partOf(Table, Index * sizeof Found, sizeof Found)
      .copy(reinterpret_cast<char *>(&Found), sizeof Found);
  return Found;
}

void visitFunctions(std::string_view File, LambdaRef<std::string_view> Visit) {
  const auto Header = entryOf<ElfW(Ehdr)>(File, 0);
  const std::string_view Sections =
      partOf(File, Header.e_shoff, Header.e_shnum * sizeof(ElfW(Shdr)));
  for (size_t Index = 0; Index < Header.e_shnum; ++Index) {
    const auto Section = entryOf<ElfW(Shdr)>(Sections, Index);
    if (Section.sh_type != SHT_SYMTAB)
      continue;
    const auto Linked = entryOf<ElfW(Shdr)>(Sections, Section.sh_link);
    const auto Names = partOf(File, Linked.sh_offset, Linked.sh_size);
    const auto Symbols = partOf(File, Section.sh_offset, Section.sh_size);
    for (size_t I = 0; I < Symbols.size() / sizeof(Symbol); ++I)
      if (const auto Next = entryOf<Symbol>(Symbols, I);
          ELF64_ST_TYPE(Next.st_info) == STT_FUNC &&
          Next.st_shndx != SHN_UNDEF && Next.st_name < Names.size())
        Visit(Names.substr(Next.st_name,
                           Names.find('\0', Next.st_name) - Next.st_name));
  }
}

/// Where glibc, from 2.34 on, keeps the calling thread's error; or null.
void **loaderErrorPlace() {
  // The C library's thread-locals lie at one distance from every thread.
  constexpr uintptr_t Unknown = 1;
  static uintptr_t Shared = Unknown;
  uintptr_t Distance = __atomic_load_n(&Shared, __ATOMIC_RELAXED);
  if (Distance == Unknown) {
    Distance = 0;
    forEachModule([&](const ModuleTables &Module) {
      if (void *Place = Module.name() == "libc.so.6"
                            ? Module.definition("__libc_dlerror_result")
                            : nullptr)
        Distance = reinterpret_cast<uintptr_t>(Place) - pthread_self();
    });
    __atomic_store_n(&Shared, Distance, __ATOMIC_RELAXED);
  }
  return Distance ? reinterpret_cast<void **>(pthread_self() + Distance)
                  : nullptr;
}

} // namespace

void forEachModule(LambdaRef<const ModuleTables &> Visit) {
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Erased) {
        // Unwinding from here would leave the loader's lock held.
        try {
          (*static_cast<decltype(Visit) *>(Erased))(ElfTables(*Info));
          return 0;
        } catch (const std::bad_alloc &) {
          return 1;
        }
      },
      &Visit);
}

void forEachFunctionIn(const std::string &Path,
                       LambdaRef<std::string_view> Visit) {
  if (!mayOpenFiles())
    return;
  const Uncancellable Guard;
  const int File = open(Path.empty() ? "/proc/self/exe" : Path.c_str(),
                        O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (File < 0)
    return;
  struct stat Status{};
  const size_t Size = fstat(File, &Status) == 0 ? Status.st_size : 0;
  void *Mapping = mmap(nullptr, Size, PROT_READ, MAP_PRIVATE, File, 0);
  close(File);
  if (Mapping == MAP_FAILED)
    return;
  visitFunctions({static_cast<const char *>(Mapping), Size}, Visit);
  munmap(Mapping, Size);
}

KeptLoaderError::KeptLoaderError()
    : Place(loaderErrorPlace()),
      Programs(Place ? std::exchange(*Place, nullptr) : nullptr) {}

KeptLoaderError::~KeptLoaderError() {
  if (!Place)
    return;
  // The first call gives our own error, and the second frees it.
  if (*Place && dlerror())
    dlerror();
  *Place = Programs;
}

} // namespace gpuinstr::os
