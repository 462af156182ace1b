#include "opencl/Cache.h"

#include "support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace gpuinstr::opencl {
namespace {

std::string cacheFolder() {
  const std::string Own = installation::cacheFolder();
  return Own.empty() ? "" : Own + "/opencl-twins";
}

// LLVM prunes only the files whose names start like this.
std::string cachePathOf(llvm::StringRef Key) {
  llvm::sys::fs::file_status Rewriter;
  std::ignore = llvm::sys::fs::status(installation::rewriter(), Rewriter);
  llvm::BLAKE3 Hash;
  Hash.update(GPUINSTR_VERSION " " + std::to_string(llvm::sys::toTimeT(
                                         Rewriter.getLastModificationTime())));
  Hash.update(Key);
  return cacheFolder() + "/llvmcache-" + llvm::toHex(Hash.final(), true);
}

} // namespace

std::optional<std::string> findCached(llvm::StringRef Key) {
  if (cacheFolder().empty())
    return std::nullopt;
  const auto File = llvm::MemoryBuffer::getFile(cachePathOf(Key));
  return File ? std::optional((*File)->getBuffer().str()) : std::nullopt;
}

void storeInCache(llvm::StringRef Key, llvm::StringRef Value) {
  if (cacheFolder().empty() || llvm::sys::fs::create_directories(cacheFolder()))
    return;
  llvm::consumeError(
      llvm::writeToOutput(cachePathOf(Key), [&](llvm::raw_ostream &Out) {
        Out << Value;
        return llvm::Error::success();
      }));
  llvm::CachePruningPolicy Limits;
  Limits.MaxSizeBytes = uint64_t{256} << 20;
  llvm::pruneCache(cacheFolder(), Limits);
}

} // namespace gpuinstr::opencl
