// Reads any lines as the wrapper's, a host compiler's and nvcc's arguments, as
// an option file that they may name, and as the GPUINSTR_ variables.
#include "driver/Options.h"
#include "contract/Settings.h"
#include "driver/Architectures.h"
#include "driver/HostCommand.h"

#include "llvm/ADT/StringExtras.h"

#include <fstream>

using namespace gpuinstr;

namespace {

void readAsHost(const Command &Words) {
  const HostCommand Host(Words, Words.size() % 2);
  // Every word belongs to exactly one argument, but for a "--", which is
  // dropped.
  Command Again;
  for (const Argument &Next : Host.arguments())
    llvm::append_range(Again, Next.Words);
  if (Again != Words && !llvm::is_contained(Words, "--"))
    std::abort();
  std::ignore = std::tuple(Host.links(), Host.hasLineTables(), Host.outputs(),
                           Host.writesToStandardOutput(), Host.withOutput("o"),
                           Host.optionsForSource(true), Host.withSources({}));
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  std::string Text(Bytes, Bytes + Size);
  // The only file to be named is "f", in the working folder.
  std::replace(Text.begin(), Text.end(), '/', '_');
  std::replace(Text.begin(), Text.end(), '\0', ' ');
  std::ofstream("f") << Text;
  Command Words;
  for (const llvm::StringRef Line : llvm::split(Text, '\n'))
    Words.push_back(Line.str());

  Command Rest = Words;
  llvm::consumeError(Options().parse(Rest));
  readAsHost(Words);
  readAsHost(expandResponseFiles(Words));

  NvccCommand Nvcc(Words, Words.front(), Words.back());
  replaceDroppedArchitectures(Nvcc, 75);
  Scratch Files;
  llvm::consumeError(Nvcc.write(Files).takeError());

  std::vector<const char *> Environment(Words.size() + 1);
  llvm::transform(Words, Environment.begin(),
                  [](const std::string &Word) { return Word.c_str(); });
  readSettings(Environment.data());
  return 0;
}
