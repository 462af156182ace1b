#include "cuda/counters/LineTable.h"

#include <algorithm>
#include <cstring>
#include <elf.h>

namespace gpuinstr::cuda {
namespace {

/// Past the end of its bytes it reads zeros.
class ByteReader {
public:
  explicit ByteReader(std::string_view Bytes, uint64_t Offset = 0)
      : Rest(Bytes.substr(std::min<uint64_t>(Offset, Bytes.size()))) {}

  bool isAtEnd() const { return Rest.empty(); }
  const char *position() const { return Rest.data(); }

  std::string_view bytes(uint64_t Count) {
    const std::string_view Taken = Rest.substr(0, Count);
    Rest.remove_prefix(Taken.size());
    return Taken;
  }
  template <typename Value> Value fixed() {
    Value Result{};
    if (const std::string_view Taken = bytes(sizeof Result);
        Taken.size() == sizeof Result)
      std::memcpy(&Result, Taken.data(), sizeof Result);
    return Result;
  }
  std::string_view text() {
    const std::string_view Taken = bytes(Rest.find('\0'));
    bytes(1);
    return Taken;
  }
  uint64_t leb128(bool IsSigned = false) {
    uint64_t Value = 0;
    for (unsigned Shift = 0; Shift < 63; Shift += 7) {
      const auto Byte = fixed<uint8_t>();
      Value |= uint64_t{Byte & 0x7fU} << Shift;
      if (!(Byte & 0x80))
        return IsSigned && (Byte & 0x40) ? Value | ~uint64_t{0} << (Shift + 7)
                                         : Value;
    }
    return Value;
  }

private:
  std::string_view Rest;
};

} // namespace

/// DWARF 2 to 4, with NVIDIA's one added operation.
class LineTable::Parser {
public:
  Parser(std::string_view Cubin, LineTable &Into) : Cubin(Cubin), Into(Into) {}

  void run() {
    const auto Header = ByteReader(Cubin).fixed<Elf64_Ehdr>();
    if (Cubin.substr(0, SELFMAG) != ELFMAG ||
        Header.e_ident[EI_CLASS] != ELFCLASS64)
      return;
    for (ByteReader List(Cubin, Header.e_shoff);
         Sections.size() < Header.e_shnum;)
      Sections.push_back(List.fixed<Elf64_Shdr>());
    for (uint32_t Index = 0; Index < Sections.size(); ++Index)
      if (ByteReader(contents(Header.e_shstrndx), Sections[Index].sh_name)
              .text() == ".debug_line")
        readTables(Index);
  }

private:
  enum Operation : uint8_t {
    Extended,
    Copy,
    AdvancePc,
    AdvanceLine,
    SetFile,
    ConstAddPc = 8,
    FixedAdvancePc
  };
  enum ExtendedOperation : uint8_t {
    EndSequence = 1,
    SetAddress,
    InlinedAt = 0x90
  };

  struct Unit {
    uint8_t InstructionLength;
    int8_t LineBase;
    uint8_t LineRange;
    uint8_t FirstSpecial;
    std::string_view OperandCounts;
    size_t FirstFile;
  };
  struct State {
    Address At{};
    uint64_t File = 1;
    uint32_t Line = 1;
    /// The caller's row, counted from 1 within the sequence.
    uint64_t Caller = 0;
    size_t FirstRow = 0;
  };

  std::string_view contents(uint32_t Index) const {
    if (Index >= Sections.size())
      return "";
    return ByteReader(Cubin, Sections[Index].sh_offset)
        .bytes(Sections[Index].sh_size);
  }

  void readTables(uint32_t Index) {
    Tables = contents(Index);
    for (const Elf64_Shdr &Next : Sections) {
      if (Next.sh_type == SHT_SYMTAB)
        readFunctions(Next);
      if ((Next.sh_type == SHT_REL || Next.sh_type == SHT_RELA) &&
          Next.sh_info == Index)
        readRelocations(Next);
    }
    for (ByteReader All(Tables); !All.isAtEnd();)
      readUnit(ByteReader(All.bytes(All.fixed<uint32_t>())));
  }

  void readFunctions(const Elf64_Shdr &Symbols) {
    for (ByteReader List(contents(&Symbols - Sections.data()));
         !List.isAtEnd();)
      if (const auto Next = List.fixed<Elf64_Sym>();
          ELF64_ST_TYPE(Next.st_info) == STT_FUNC)
        Into.Functions.try_emplace(
            std::string(
                ByteReader(contents(Symbols.sh_link), Next.st_name).text()),
            Next.st_shndx, Next.st_value);
  }

  void readRelocations(const Elf64_Shdr &Section) {
    for (ByteReader List(contents(&Section - Sections.data()));
         !List.isAtEnd();) {
      const auto Next = List.fixed<Elf64_Rel>();
      const uint64_t Addend =
          Section.sh_type == SHT_RELA
              ? List.fixed<uint64_t>()
              : ByteReader(Tables, Next.r_offset).fixed<uint64_t>();
      const auto Symbol =
          ByteReader(contents(Section.sh_link),
                     ELF64_R_SYM(Next.r_info) * sizeof(Elf64_Sym))
              .fixed<Elf64_Sym>();
      Targets[Next.r_offset] = {Symbol.st_shndx, Symbol.st_value + Addend};
    }
  }

  void readUnit(ByteReader Program) {
    const auto Version = Program.fixed<uint16_t>();
    ByteReader Header(Program.bytes(Program.fixed<uint32_t>()));
    Rules.InstructionLength = Header.fixed<uint8_t>();
    Header.bytes(Version == 4 ? 2 : 1);
    Rules.LineBase = Header.fixed<int8_t>();
    Rules.LineRange = Header.fixed<uint8_t>();
    Rules.FirstSpecial = Header.fixed<uint8_t>();
    if (Version < 2 || Version > 4 || !Rules.LineRange || !Rules.FirstSpecial)
      return;
    Rules.OperandCounts = Header.bytes(Rules.FirstSpecial - 1);
    Rules.FirstFile = Into.Files.size();
    std::vector<std::string> Folders = {""};
    for (auto Folder = Header.text(); !Folder.empty(); Folder = Header.text())
      Folders.push_back(std::string(Folder) + "/");
    for (auto Name = Header.text(); !Name.empty(); Name = Header.text()) {
      const uint64_t Folder = Header.leb128();
      const bool IsRelative = Name.front() != '/' && Folder < Folders.size();
      Into.Files.push_back(
          {Folders[IsRelative ? Folder : 0] + std::string(Name),
           Header.leb128(), Header.leb128()});
    }
    for (startSequence(); !Program.isAtEnd();)
      step(Program);
  }

  void startSequence() {
    Now = {};
    Now.FirstRow = Into.Rows.size();
  }

  void step(ByteReader &Program) {
    const auto Code = Program.fixed<uint8_t>();
    const auto Advance = [&](uint64_t Steps) {
      Now.At.second += Steps * Rules.InstructionLength;
    };
    if (Code >= Rules.FirstSpecial) {
      const int Both = Code - Rules.FirstSpecial;
      Advance(Both / Rules.LineRange);
      Now.Line += Rules.LineBase + Both % Rules.LineRange;
      addRow();
    } else if (Code == Extended) {
      stepExtended(ByteReader(Program.bytes(Program.leb128())));
    } else if (Code == Copy) {
      addRow();
    } else if (Code == AdvancePc) {
      Advance(Program.leb128());
    } else if (Code == AdvanceLine) {
      Now.Line += Program.leb128(true);
    } else if (Code == SetFile) {
      Now.File = Program.leb128();
    } else if (Code == ConstAddPc) {
      Advance((255 - Rules.FirstSpecial) / Rules.LineRange);
    } else if (Code == FixedAdvancePc) {
      Now.At.second += Program.fixed<uint16_t>();
    } else {
      for (auto Left =
               ByteReader(Rules.OperandCounts, Code - 1).fixed<uint8_t>();
           Left; --Left)
        Program.leb128();
    }
  }

  void stepExtended(ByteReader Operands) {
    const auto Code = Operands.fixed<uint8_t>();
    if (Code == EndSequence) {
      Into.RowsByStart.try_emplace(Now.At, None);
      startSequence();
    } else if (Code == SetAddress) {
      Now.At = Targets[Operands.position() - Tables.data()];
    } else if (Code == InlinedAt) {
      Now.Caller = Operands.leb128();
    }
  }

  void addRow() {
    const bool HasFile = Now.File - 1 < Into.Files.size() - Rules.FirstFile;
    const bool HasCaller = Now.Caller - 1 < Into.Rows.size() - Now.FirstRow;
    Into.RowsByStart[Now.At] = Into.Rows.size();
    Into.Rows.push_back({HasFile ? Rules.FirstFile + Now.File - 1 : None,
                         Now.Line,
                         HasCaller ? Now.FirstRow + Now.Caller - 1 : None});
  }

  const std::string_view Cubin;
  LineTable &Into;
  std::vector<Elf64_Shdr> Sections;
  std::string_view Tables;
  /// What the address at each offset in the tables stands for.
  std::map<uint64_t, Address> Targets;
  Unit Rules{};
  State Now;
};

LineTable::LineTable(std::string_view Cubin) { Parser(Cubin, *this).run(); }

std::vector<LineTable::Place> LineTable::find(const std::string &Function,
                                              uint64_t Offset) const {
  const auto Start = Functions.find(Function);
  if (Start == Functions.end())
    return {};
  const auto [Section, Base] = Start->second;
  auto Entry = RowsByStart.upper_bound({Section, Base + Offset});
  if (Entry == RowsByStart.begin() || (--Entry)->first.first != Section)
    return {};
  std::vector<Place> Chain;
  for (size_t Index = Entry->second; Index != None; Index = Rows[Index].Caller)
    if (Rows[Index].File != None && Rows[Index].Line)
      Chain.push_back({&Files[Rows[Index].File], Rows[Index].Line});
  return Chain;
}

} // namespace gpuinstr::cuda
