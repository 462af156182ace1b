// Finds a range's name in a payload of NVTX's extension, whose layout the
// program has registered as a schema. The structs are NVTX's, and are fixed.
#ifndef GPUINSTR_RUNTIME_RANGES_NVTXPAYLOADS_H
#define GPUINSTR_RUNTIME_RANGES_NVTXPAYLOADS_H

#include <cstdint>
#include <string>

namespace gpuinstr::ranges {

struct Payload {
  uint64_t Schema;
  size_t Size;
  const char *Bytes;
};

struct SchemaEntry {
  uint64_t Flags;
  uint64_t Type;
  const char *Name;
  const char *Description;
  uint64_t Length;
  /// 0 if it follows the entry before, as in a struct.
  uint64_t Offset;
  const void *Semantics;
  const void *Reserved;
};

struct SchemaAttributes {
  enum : uint16_t {
    HasName = 1 << 1,
    HasEntries = 1 << 4,
    HasCount = 1 << 5,
    HasPacking = 1 << 7,
    HasId = 1 << 8
  };
  uint64_t Fields;
  const char *Name;
  uint64_t Type;
  uint64_t Flags;
  const SchemaEntry *Entries;
  size_t Count;
  size_t Size;
  size_t Packing;
  uint64_t Id;
};

/// NVTX has one for each type's number. The first's size is their count.
struct TypeLayout {
  uint16_t Size;
  uint16_t Alignment;
};

/// Returns the schema's id.
uint64_t addSchema(const void *Domain, const SchemaAttributes &Given,
                   const TypeLayout *Types);

/// The entry that is marked as the message; else the schema's name, or nothing.
std::string nameIn(const void *Domain, const Payload *List, size_t Count);

} // namespace gpuinstr::ranges

#endif
