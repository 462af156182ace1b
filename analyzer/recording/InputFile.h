// Reads parts of a file. The file is not memory-mapped, because another process
// could truncate it, and an access would then raise SIGBUS.
#ifndef GPUINSTR_ANALYZER_RECORDING_INPUTFILE_H
#define GPUINSTR_ANALYZER_RECORDING_INPUTFILE_H

#include "recording/Stored.h"

#include <cstring>
#include <fstream>
#include <optional>

namespace gpuinstr {

class InputFile {
public:
  explicit InputFile(const Stored &Part)
      : Start(Part.Offset), Limit(Part.Offset ? Part.Size : INT64_MAX) {
    Stream.rdbuf()->pubsetbuf(nullptr, 0);
    Stream.open(Part.Path, std::ios::binary);
  }

  bool isOpen() const { return Stream.is_open(); }

  /// Returns fewer than Size bytes at the end of the file. The result is valid
  /// until the next read.
  llvm::StringRef read(uint64_t Offset, size_t Size) {
    Size = std::min(Size, Limit - std::min(Limit, Offset));
    Buffer.resize(Size);
    Stream.clear();
    Stream.seekg(static_cast<std::streamoff>(Start + Offset));
    Stream.read(Buffer.data(), static_cast<std::streamsize>(Size));
    return {Buffer.data(), static_cast<size_t>(Stream.gcount())};
  }

private:
  const uint64_t Start;
  /// The size of a part of a merged file. A whole file has no limit, because it
  /// may still be growing.
  const uint64_t Limit;
  std::ifstream Stream;
  std::string Buffer;
};

/// Removes a plain struct from the front of Bytes. Returns nothing if Bytes is
/// too short.
template <typename Value> std::optional<Value> take(llvm::StringRef &Bytes) {
  if (Bytes.size() < sizeof(Value))
    return std::nullopt;
  Value Result;
  std::memcpy(&Result, Bytes.begin(), sizeof Result);
  Bytes = Bytes.drop_front(sizeof Result);
  return Result;
}

} // namespace gpuinstr

#endif
