// A module of device code, which is an ELF file.
#ifndef GPUINSTR_RUNTIME_CUDA_COUNTERS_CUBIN_H
#define GPUINSTR_RUNTIME_CUDA_COUNTERS_CUBIN_H

#include <algorithm>
#include <cstring>
#include <elf.h>
#include <string>
#include <vector>

namespace gpuinstr::cuda {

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
      std::memcpy(&Result, Taken.data(), Taken.size());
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

class Cubin {
public:
  /// Any other bytes have no sections.
  explicit Cubin(std::string_view Bytes);

  const std::vector<Elf64_Shdr> &sections() const { return Sections; }
  /// 0 if there is none.
  uint32_t sectionNamed(std::string_view Name) const;
  std::string_view contents(uint32_t Section) const;

  struct Symbol {
    std::string_view Name;
    uint32_t Section = 0;
    uint64_t Offset = 0;
    bool IsFunction = false;
  };
  const std::vector<Symbol> &symbols() const { return Symbols; }

  /// Those that call nothing outside themselves, such as printf or malloc.
  std::vector<std::string_view> selfContainedFunctions() const;

private:
  std::string_view Bytes;
  uint32_t SectionNames = 0;
  std::vector<Elf64_Shdr> Sections;
  std::vector<Symbol> Symbols;
};

} // namespace gpuinstr::cuda

#endif
