#include "rewriter/ObjectLines.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

namespace gpuinstr {
namespace {

using llvm::DILineInfoSpecifier;
constexpr auto FullPath =
    DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath;

/// In an object every section starts at 0. Spread out, they can be told apart.
uint64_t addressOfSection(uint64_t Number) { return Number << 32; }

struct SpreadSections : llvm::LoadedObjectInfoHelper<SpreadSections> {
  uint64_t
  getSectionLoadAddress(const llvm::object::SectionRef &Next) const override {
    return Next.isText() ? addressOfSection(Next.getIndex()) : 0;
  }
};

llvm::object::SectionedAddress addressOf(const ApiUse &Use) {
  return {addressOfSection(Use.Home) + Use.Offset, Use.Home};
}

} // namespace

struct ObjectLines::Reader {
  std::unique_ptr<llvm::object::ObjectFile> Object;
  std::unique_ptr<llvm::DWARFContext> Dwarf;
};

ObjectLines::ObjectLines(llvm::StringRef Bytes) : Tables(new Reader) {
  Tables->Object = llvm::cantFail(
      llvm::object::ObjectFile::createELFObjectFile({Bytes, ""}));
  const SpreadSections Layout;
  // A table that cannot be read gives no lines, which the caller reports.
  Tables->Dwarf = llvm::DWARFContext::create(
      *Tables->Object, llvm::DWARFContext::ProcessDebugRelocations::Process,
      &Layout, "", llvm::consumeError, llvm::consumeError);
}

ObjectLines::~ObjectLines() = default;

SourceLine ObjectLines::at(const ApiUse &Use) const {
  for (const auto &Unit : Tables->Dwarf->compile_units()) {
    const auto *Table = Tables->Dwarf->getLineTableForUnit(Unit.get());
    const uint32_t Row = Table ? Table->lookupAddress(addressOf(Use)) : 0;
    SourceLine Found;
    if (Table && Row != Table->UnknownRowIndex &&
        Table->getFileNameByIndex(Table->Rows[Row].File,
                                  Unit->getCompilationDir(), FullPath,
                                  Found.File)) {
      Found.Line = Table->Rows[Row].Line;
      return Found;
    }
  }
  return {};
}

std::vector<SourceLine> ObjectLines::withCallers(const ApiUse &Use) const {
  std::vector<SourceLine> Lines = {at(Use)};
  // Unit by unit, since the context's own index of addresses is not relocated.
  for (const auto &Unit : Tables->Dwarf->compile_units()) {
    llvm::SmallVector<llvm::DWARFDie> Chain;
    Unit->getInlinedChainForAddress(addressOf(Use).Address, Chain);
    const auto *Table = Tables->Dwarf->getLineTableForUnit(Unit.get());
    for (const llvm::DWARFDie &Inlined : Chain) {
      uint32_t File = 0;
      uint32_t Unused = 0;
      SourceLine Caller;
      Inlined.getCallerFrame(File, Caller.Line, Unused, Unused);
      if (Caller.Line && Table &&
          Table->getFileNameByIndex(File, Unit->getCompilationDir(), FullPath,
                                    Caller.File))
        Lines.push_back(Caller);
    }
  }
  return Lines;
}

} // namespace gpuinstr
