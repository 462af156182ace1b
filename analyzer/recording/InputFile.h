// Reads parts of a file. Not mapped: another process may cut it short.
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

  /// Shorter where the file ends. Valid until the next read.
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
  /// A file of its own may still be growing.
  const uint64_t Limit;
  std::ifstream Stream;
  std::string Buffer;
};

/// Takes a plain struct off the front of Bytes, if they hold one.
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
