// Reads parts of a file. Not mapped: another process may cut it short.
#ifndef GPUINSTR_ANALYZER_MODEL_INPUTFILE_H
#define GPUINSTR_ANALYZER_MODEL_INPUTFILE_H

#include "llvm/ADT/StringRef.h"

#include <cstring>
#include <fstream>
#include <optional>

namespace gpuinstr {

class InputFile {
public:
  explicit InputFile(const std::string &Path) {
    Stream.rdbuf()->pubsetbuf(nullptr, 0);
    Stream.open(Path, std::ios::binary);
  }

  bool isOpen() const { return Stream.is_open(); }

  /// Shorter where the file ends. Valid until the next read.
  llvm::StringRef read(uint64_t Offset, size_t Size) {
    Buffer.resize(Size);
    Stream.clear();
    Stream.seekg(static_cast<std::streamoff>(Offset));
    Stream.read(Buffer.data(), static_cast<std::streamsize>(Size));
    return {Buffer.data(), static_cast<size_t>(Stream.gcount())};
  }

private:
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
