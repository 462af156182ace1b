#include "opencl/BuildOptions.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace gpuinstr::opencl {

BuildOptions::BuildOptions(llvm::StringRef Text) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    llvm::StringRef Word = Words[Index];
    const auto TakesValue = [&](llvm::StringRef Option) {
      if (!Word.consume_front(Option))
        return false;
      if (Word.empty() && Index + 1 < Words.size())
        Word = Words[++Index];
      return true;
    };
    if (TakesValue("-D")) {
      const auto [Name, Value] = Word.split('=');
      Directives +=
          ("#define " + Name + " " + (Word.contains('=') ? Value : "1") + "\n")
              .str();
    } else if (TakesValue("-U")) {
      Directives += ("#undef " + Word + "\n").str();
    } else if (TakesValue("-include")) {
      Directives += ("#include \"" + Word + "\"\n").str();
    } else if (TakesValue("-I")) {
      IncludeFolders.push_back(Word.str());
    } else if (Word != "-Werror" && Word != "-w") {
      IsCxx |= Word.ends_with_insensitive("clc++") ||
               Word.starts_with_insensitive("-cl-std=clc++");
      HasSingleConstants |= Word == "-cl-single-precision-constant";
      Rest += (" " + Word).str();
    }
  }
}

} // namespace gpuinstr::opencl
