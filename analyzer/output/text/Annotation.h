// A source file with its figures in the margin.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_ANNOTATION_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_ANNOTATION_H

#include "profile/Sources.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// With tabs opened, and without a byte-order mark or carriage returns.
std::vector<std::string> printableLines(llvm::StringRef Text);

class Annotations {
public:
  struct Line {
    Totals Own;
    /// Of the work that this line's callees issued.
    Count CalleesNs;
    std::vector<std::string> DeviceFigures;
    /// Sentences that go under the line.
    std::vector<std::string> Remarks;
  };

  explicit Annotations(const Profile &Run);

  /// Those that have figures, by Location::Source; most GPU time first.
  std::vector<std::string> files() const;
  /// As the compiler was given it.
  const std::string &spellingOf(const std::string &Source) const {
    return Files.at(Source).Spelling;
  }

  const std::map<unsigned, Line> &linesIn(const std::string &Source) const {
    return Files.at(Source).Lines;
  }
  /// The margin's columns, and one line's figures in them.
  static std::vector<std::string> titles();
  static std::vector<std::string> figuresOf(const Line &At);

  /// Context is how many lines to show around those with figures; empty for
  /// all.
  void print(const std::string &Source, const SourceText &Content,
             std::optional<unsigned> Context, llvm::raw_ostream &Out) const;

private:
  struct File {
    std::string Spelling;
    std::map<unsigned, Line> Lines;
    uint64_t DeviceNs = 0;
  };

  Line &lineAt(const Location &Place);
  void addCallers(const Row &Next);
  void addKernel(const Row &Kernel);
  void addDeviceLines(const std::vector<Row> &Kernels);

  std::map<std::string, File> Files;
};

} // namespace gpuinstr

#endif
