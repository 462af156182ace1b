// Reads any bytes as a selection, and matches sites against it.
#include "driver/Selection.h"

using namespace gpuinstr;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  const llvm::StringRef Text(reinterpret_cast<const char *>(Bytes), Size);
  const Selection Read = Selection::parse(Text, "select");
  const std::vector<std::string> Parameters = {"(int *)", "(void) const"};
  Read.excludes({"src/a.cu", "space::run<int>", "void", Parameters, false});
  Read.excludes({Text.take_back(20), Text.take_back(9), "", Parameters, true});
  return 0;
}
