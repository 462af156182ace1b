// The binary records of a TAU trace. TAU's converters want one file in order of
// time, but events are walked one process after another. Each process's records
// are therefore written to a temporary file first, and then merged.
#ifndef GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAURECORDS_H
#define GPUINSTR_ANALYZER_OUTPUT_EXPORT_TAURECORDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr::tau {

/// The layout of TAU_EV. Readers detect the byte order.
struct Record {
  int32_t Event;
  uint16_t Node;
  uint16_t Thread;
  int64_t Parameter;
  /// Nanoseconds in the temporary file, and microseconds in the trace.
  uint64_t Time;
};
static_assert(sizeof(Record) == 24);

inline void write(const Record &One, llvm::raw_ostream &Out) {
  Out.write(reinterpret_cast<const char *>(&One), sizeof One);
}

/// TAU has 26 bits for a message's size, and its Java reader takes the highest
/// for a sign.
constexpr uint64_t LargestMessageSize = (1 << 25) - 1;
constexpr uint32_t LargestMessageTag = UINT16_MAX;

/// The parameter of a send or a receive. It holds the low bits of a tag that is
/// too large, and LargestMessageSize for a size that is.
int64_t packMessage(uint16_t OtherNode, uint32_t Tag, uint64_t Bytes);

/// Visits the records of a file in order of time. The file consists of sorted
/// sections with the given numbers of records. Records of one section that have
/// the same time stay together. Returns false if the file cannot be read.
bool mergeRecords(const std::string &Path, llvm::ArrayRef<uint64_t> Sections,
                  llvm::function_ref<void(const Record &)> Visit);

} // namespace gpuinstr::tau

#endif
