// Turns a recording's return addresses into source lines. The results are saved
// beside the recordings, so that the run stays readable after a rebuild or on
// another machine.
#ifndef GPUINSTR_ANALYZER_SYMBOLS_SYMBOLS_H
#define GPUINSTR_ANALYZER_SYMBOLS_SYMBOLS_H

#include "recording/Recording.h"

#include "llvm/Support/JSON.h"

#include <memory>
#include <set>

namespace llvm::symbolize {
class LLVMSymbolizer;
} // namespace llvm::symbolize

namespace gpuinstr {

/// One frame of a call path. An empty string, or line 0, means unknown.
struct Frame {
  /// The source file's path. It is absolute if the compiler's working folder is
  /// known.
  std::string Source;
  unsigned Line = 0;
  std::string Function;
  /// The file name of the program or library.
  std::string Module;
  /// The compiler has split the function in two, and this is the later part.
  /// Its caller is then the first part, and not a line of the source.
  bool IsSplitOff = false;
};

class Symbols {
public:
  /// Merged holds the frames that came in merged files. RunFolder may be empty.
  Symbols(const std::string &RunFolder, const std::vector<Stored> &Merged);
  ~Symbols();
  Symbols(const Symbols &) = delete;
  Symbols &operator=(const Symbols &) = delete;

  /// The frames at one return address, inlined ones included, innermost first.
  std::vector<Frame> resolve(const Recording &Source,
                             record::ReturnAddress Return);

  /// Returns the module's site::SourcesSection, in hex.
  const std::string &sourceTable(const Recording &Source,
                                 const record::Module &Module);

  /// Modules that were needed, but have changed or gone since the run.
  const std::set<std::string> &changedModules() const { return Changed; }

  /// Resolves all the addresses and source tables of one recording, and adds
  /// them to Into in the format of frames.json.
  void addAllOf(const Recording &Source, llvm::json::Object &Into);

  /// Writes frames.json into the run's folder. Does nothing if the folder
  /// cannot be written.
  void save() const;

private:
  void load(const Stored &Saved);
  bool isUnchanged(const Recording &Source, const record::Module &Module,
                   const std::string &Identity);

  std::string CachePath;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> Symbolizer;
  /// The resolved frames, keyed by the module's identity and the address.
  std::map<std::string, std::vector<Frame>> Known;
  std::map<std::string, std::string> SourceTables;
  bool HasNew = false;
  std::map<std::string, bool> Checked;
  std::set<std::string> Changed;
};

/// Joins Directory and File, and removes "." and "..". The result is absolute
/// if either argument is.
std::string normalizedPath(llvm::StringRef Directory, llvm::StringRef File);

} // namespace gpuinstr

#endif
