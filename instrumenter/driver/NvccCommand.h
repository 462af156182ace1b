// An nvcc command, with the variables and option files that add to it. It is
// read only for the host compiler, the architectures and the phase.
#ifndef GPUINSTR_INSTRUMENTER_DRIVER_NVCCCOMMAND_H
#define GPUINSTR_INSTRUMENTER_DRIVER_NVCCCOMMAND_H

#include "driver/Scratch.h"
#include "support/Subprocess.h"

#include <deque>

namespace gpuinstr {

enum class NvccRole : uint8_t {
  Other,
  HostCompiler,
  Architecture,
  Code,
  GenerateCode,
  OptionsFile,
  MakesNoHostCode,
  /// Names a result, or asks for one: left out when nothing is to be built.
  Product,
  /// -dc and -dw, which also say how to compile.
  DeviceCompile,
};

class NvccCommand {
  struct WordList;

public:
  struct Option {
    NvccRole Is;
    std::string Value;
    /// Its words, for setValue and remove.
    WordList *List;
    size_t First;
    size_t Count;
  };

  /// Prepended and Appended are NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
  NvccCommand(const Command &Arguments, llvm::StringRef Prepended,
              llvm::StringRef Appended);
  NvccCommand(const NvccCommand &) = delete;
  NvccCommand &operator=(const NvccCommand &) = delete;

  /// In the order that nvcc reads them.
  std::vector<Option> options(NvccRole Wanted) const;
  /// Value needs no quoting.
  static void setValue(const Option &Changed, const std::string &Value);
  static void remove(const Option &Unwanted);

  struct Edited {
    Command Arguments;
    std::string Prepended;
    std::string Appended;
  };
  /// Option files that have changed are written anew, in Files.
  llvm::Expected<Edited> write(Scratch &Files);

private:
  struct Word {
    std::string Text;
    /// As it was written, quotes included.
    std::string Spelling;
    bool Removed = false;
  };
  struct WordList {
    std::vector<Word> Words;
    bool Changed = false;
    /// Of an option file.
    std::string Path;
  };
  struct FileOption {
    Option Naming;
    std::vector<WordList *> Files;
  };

  WordList &addList(llvm::StringRef Text);
  void read(WordList &List, unsigned Depth);
  static std::string textOf(const WordList &List);

  std::deque<WordList> Lists;
  std::vector<Option> Options;
  /// Those inside a file come before the one that names it.
  std::vector<FileOption> FileOptions;
};

} // namespace gpuinstr

#endif
