#include "cuda/counters/LineTable.h"

namespace gpuinstr::cuda {

/// DWARF 2 to 4, with NVIDIA's one added operation.
class LineTable::Parser {
public:
  Parser(const Cubin &Code, LineTable &Into) : Code(Code), Into(Into) {}

  void run() {
    const uint32_t Own = Code.sectionNamed(".debug_line");
    if (!Own)
      return;
    Tables = Code.contents(Own);
    for (const Cubin::Symbol &Next : Code.symbols())
      if (Next.IsFunction)
        Into.Functions.try_emplace(std::string(Next.Name), Next.Section,
                                   Next.Offset);
    for (uint32_t Index = 0; Index < Code.sections().size(); ++Index)
      if (const Elf64_Shdr &Next = Code.sections()[Index];
          (Next.sh_type == SHT_REL || Next.sh_type == SHT_RELA) &&
          Next.sh_info == Own)
        readRelocations(ByteReader(Code.contents(Index)),
                        Next.sh_type == SHT_RELA);
    for (ByteReader All(Tables); !All.isAtEnd();)
      readUnit(ByteReader(All.bytes(All.fixed<uint32_t>())));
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

  void readRelocations(ByteReader List, bool HasAddends) {
    while (!List.isAtEnd()) {
      const auto Next = List.fixed<Elf64_Rel>();
      const uint64_t Addend =
          HasAddends ? List.fixed<uint64_t>()
                     : ByteReader(Tables, Next.r_offset).fixed<uint64_t>();
      if (const size_t Index = ELF64_R_SYM(Next.r_info);
          Index < Code.symbols().size())
        Targets[Next.r_offset] = {Code.symbols()[Index].Section,
                                  Code.symbols()[Index].Offset + Addend};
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
      Into.Files.push_back(Folders[IsRelative ? Folder : 0] +
                           std::string(Name));
      // Its time and its size.
      Header.leb128();
      Header.leb128();
    }
    for (startSequence(); !Program.isAtEnd();)
      step(Program);
  }

  void startSequence() {
    Now = {};
    Now.FirstRow = Into.Rows.size();
  }

  void step(ByteReader &Program) {
    const auto Opcode = Program.fixed<uint8_t>();
    const auto Advance = [&](uint64_t Steps) {
      Now.At.second += Steps * Rules.InstructionLength;
    };
    if (Opcode >= Rules.FirstSpecial) {
      const int Both = Opcode - Rules.FirstSpecial;
      Advance(Both / Rules.LineRange);
      Now.Line += Rules.LineBase + Both % Rules.LineRange;
      addRow();
    } else if (Opcode == Extended) {
      stepExtended(ByteReader(Program.bytes(Program.leb128())));
    } else if (Opcode == Copy) {
      addRow();
    } else if (Opcode == AdvancePc) {
      Advance(Program.leb128());
    } else if (Opcode == AdvanceLine) {
      Now.Line += Program.leb128(true);
    } else if (Opcode == SetFile) {
      Now.File = Program.leb128();
    } else if (Opcode == ConstAddPc) {
      Advance((255 - Rules.FirstSpecial) / Rules.LineRange);
    } else if (Opcode == FixedAdvancePc) {
      Now.At.second += Program.fixed<uint16_t>();
    } else {
      for (auto Left =
               ByteReader(Rules.OperandCounts, Opcode - 1).fixed<uint8_t>();
           Left; --Left)
        Program.leb128();
    }
  }

  void stepExtended(ByteReader Operands) {
    const auto Opcode = Operands.fixed<uint8_t>();
    if (Opcode == EndSequence) {
      Into.RowsByStart.try_emplace(Now.At, None);
      startSequence();
    } else if (Opcode == SetAddress) {
      Now.At = Targets[Operands.position() - Tables.data()];
    } else if (Opcode == InlinedAt) {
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

  const Cubin &Code;
  LineTable &Into;
  std::string_view Tables;
  /// What the address at each offset in the tables stands for.
  std::map<uint64_t, Address> Targets;
  Unit Rules{};
  State Now;
};

LineTable::LineTable(const Cubin &Code) { Parser(Code, *this).run(); }

std::vector<LineTable::Place> LineTable::find(const std::string &Function,
                                              uint64_t Offset) const {
  const auto Start = Functions.find(Function);
  if (Start == Functions.end())
    return {};
  const auto [Section, Base] = Start->second;
  const auto Entry = std::make_reverse_iterator(
      RowsByStart.upper_bound({Section, Base + Offset}));
  if (Entry == RowsByStart.rend() || Entry->first.first != Section)
    return {};
  std::vector<Place> Chain;
  for (size_t Index = Entry->second; Index != None; Index = Rows[Index].Caller)
    if (Rows[Index].File != None && Rows[Index].Line)
      Chain.push_back({Files[Rows[Index].File], Rows[Index].Line});
  return Chain;
}

} // namespace gpuinstr::cuda
