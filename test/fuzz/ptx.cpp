// Reads any bytes as PTX, and writes twins for what it finds. The result must
// still hold the source, with the same line numbers.
#include "contract/Twins.h"
#include "twins/Twins.h"

using namespace gpuinstr;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  const llvm::StringRef Text(reinterpret_cast<const char *>(Bytes), Size);
  twins::Manifest::read(Text);
  llvm::Expected<ptx::Module> Code = ptx::Module::read(Text);
  if (!Code) {
    llvm::consumeError(Code.takeError());
    return 0;
  }
  const std::string Plain = Code->withoutLineTables(Text);
  const twins::Additions Added = twins::writeTwins(*Code, {});
  if (llvm::count(Plain, '\n') != llvm::count(Text, '\n') ||
      !llvm::StringRef(Added.joinedWith(*Code, Text))
           .contains(Text.substr(Code->FirstKernelOffset)))
    std::abort();
  return 0;
}
