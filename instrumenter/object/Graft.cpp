#include "object/Graft.h"

#include "contract/SiteText.h"
#include "object/ApiUses.h"
#include "support/Invariant.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gpuinstr {
namespace {

using namespace llvm::ELF;

class Graft {
public:
  Graft(ElfObject &Users, const ElfObject &Wrappers)
      : Users(Users), Wrappers(Wrappers), Places(Wrappers.Sections.size()),
        SymbolNumbers(Wrappers.Symbols.size()) {}

  void run() {
    const std::vector<ApiUse> Uses = findApiUses(Users);
    copySections();
    copyLocalSymbols();
    bindGlobalSymbols();
    for (const Section &Part : Wrappers.Sections)
      if (Part.holdsRelocations() && Places[Part.Header.sh_info].Home)
        copyRelocations(Part);
    for (const auto &[Number, Use] : llvm::enumerate(Uses))
      if (const uint32_t Entry = LocalsByName.lookup(entryName(Use, Number)))
        Users.Sections[Use.Table].Relocations[Use.Entry].Symbol = Entry;
  }

private:
  /// Where one of the wrappers' sections has gone; Home is 0 if nowhere.
  struct Place {
    uint32_t Home = 0;
    uint64_t Offset = 0;
  };

  void copySections() {
    for (const auto &[Number, Next] : llvm::enumerate(Wrappers.Sections)) {
      // The notes say what the whole object is fit for, which the user decides.
      if (!Next.Header.sh_size || Next.Header.sh_type == SHT_NOTE ||
          (!Next.isLoaded() && Next.Name != site::SourcesSection))
        continue;
      // GNU ld's garbage collection follows only one unwind table in an object.
      const uint32_t Shared =
          Next.Name == ".eh_frame" ? Users.findSection(Next.Name) : 0;
      if (!Shared) {
        Places[Number].Home = Users.addSection(Next);
        continue;
      }
      Places[Number] = {Shared, Users.Sections[Shared].Bytes.size()};
      Users.Sections[Shared].Bytes += Next.Bytes;
    }
  }

  void copyLocalSymbols() {
    std::vector<Symbol> Copies;
    std::vector<size_t> Originals;
    for (const auto &[Number, Next] : llvm::enumerate(Wrappers.Symbols))
      if (const auto [Home, Offset] = Places[Next.Home];
          Next.isLocal() && Home) {
        Symbol &Copy = Copies.emplace_back(Next);
        Copy.Home = Home;
        Copy.Entry.st_value += Offset;
        if (Offset && Copy.Entry.getType() == STT_SECTION)
          Copy.Entry.setType(STT_NOTYPE);
        Originals.push_back(Number);
      }
    uint32_t Number = Users.addLocalSymbols(Copies);
    for (const size_t Original : Originals)
      LocalsByName[Wrappers.Symbols[Original].Name] = SymbolNumbers[Original] =
          Number++;
  }

  /// The user's entry is kept, so a weak reference to an API stays weak.
  void bindGlobalSymbols() {
    llvm::StringMap<uint32_t> Known;
    for (const auto &[Number, Next] : llvm::enumerate(Users.Symbols))
      if (!Next.isLocal())
        Known[Next.Name] = Number;
    for (const auto &[Number, Next] : llvm::enumerate(Wrappers.Symbols))
      if (!Next.isLocal()) {
        Symbol Copy = Next;
        Copy.Home = Places[Next.Home].Home;
        SymbolNumbers[Number] = Known.contains(Next.Name)
                                    ? Known[Next.Name]
                                    : Users.addGlobalSymbol(std::move(Copy));
      }
  }

  void copyRelocations(const Section &From) {
    const Place To = Places[From.Header.sh_info];
    auto Table = llvm::find_if(Users.Sections, [&](const Section &Part) {
      return To.Offset && Part.holdsRelocations() &&
             Part.Header.sh_info == To.Home;
    });
    if (Table == Users.Sections.end()) {
      Section New{From.Name, From.Header, {}, {}};
      New.Header.sh_link = Users.SymbolTable;
      New.Header.sh_info = To.Home;
      Users.addSection(std::move(New));
      Table = std::prev(Users.Sections.end());
    }
    for (const Relocation &Entry : From.Relocations) {
      invariant(!Entry.Symbol || SymbolNumbers[Entry.Symbol],
                "the wrappers refer only to symbols that were copied");
      Table->Relocations.push_back({Entry.Offset + To.Offset,
                                    SymbolNumbers[Entry.Symbol], Entry.Type,
                                    Entry.Addend});
    }
  }

  ElfObject &Users;
  const ElfObject &Wrappers;
  /// These two go by the wrappers' own numbers.
  std::vector<Place> Places;
  std::vector<uint32_t> SymbolNumbers;
  llvm::StringMap<uint32_t> LocalsByName;
};

} // namespace

llvm::Error graftWrappers(ElfObject &Users, const ElfObject &Wrappers) {
  if (Users.Header.e_machine != Wrappers.Header.e_machine)
    return llvm::createStringError(
        "the wrappers were compiled for another processor");
  const auto IsShared = [](const Symbol &Sym) {
    return Sym.Entry.getBinding() == STB_GLOBAL && !Sym.isUndefined();
  };
  const auto IsTied = [](const Section &Part) {
    return Part.Header.sh_flags & (SHF_GROUP | SHF_LINK_ORDER);
  };
  if (llvm::any_of(Wrappers.Symbols, IsShared) ||
      llvm::any_of(Wrappers.Sections, IsTied))
    return llvm::createStringError(
        "the compiler added code of its own to the wrappers");
  Graft(Users, Wrappers).run();
  return llvm::Error::success();
}

} // namespace gpuinstr
