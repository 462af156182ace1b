// OpenCL gets its kernels as text, and does not know where that came from. This
// looks for each function of the text in the files near the program.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_KERNELSOURCES_H
#define GPUINSTR_ANALYZER_SYMBOLS_KERNELSOURCES_H

#include "symbols/BareText.h"
#include "symbols/Symbols.h"

#include <deque>

namespace gpuinstr {

class KernelSources {
public:
  /// Lists the program's own source files. It is called only if needed.
  using HostFiles = llvm::function_ref<std::vector<std::string>()>;

  /// The line's source must have a text. A function that is in no file gets a
  /// name of the form generated-HASH.cl.
  Frame place(const Recording &Source, const record::DeviceLine &Line,
              HostFiles ListHostFiles);
  /// By their names, the files that place has named and that hold nothing but
  /// what the recording has.
  std::map<std::string, std::string> takeTexts() { return std::move(Texts); }

private:
  struct File {
    std::string Path;
    std::string Text;
    BareText Bare;
  };
  struct Match {
    const File *In = nullptr;
    size_t Offset = 0;
  };
  struct Saved {
    explicit Saved(llvm::StringRef Text)
        : Bare(Text), Parts(Bare.functions()) {}

    BareText Bare;
    std::vector<llvm::StringRef> Parts;
    /// By the index of a part.
    std::map<size_t, Match> Matches;
  };

  void readFile(const std::string &Path);
  void readFolders(std::deque<std::pair<std::string, unsigned>> Ahead);
  Match find(llvm::StringRef Part, const Saved &Of) const;

  std::deque<File> Files;
  std::set<std::string> Visited;
  size_t Entries = 0;
  size_t Bytes = 0;
  std::set<const Recording *> Searched;
  std::map<llvm::StringRef, Saved> Known;
  std::map<std::string, std::string> Texts;
};

} // namespace gpuinstr

#endif
