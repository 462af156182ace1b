// A source file with its figures in the margin.
#ifndef GPUINSTR_ANALYZER_OUTPUT_TEXT_ANNOTATION_H
#define GPUINSTR_ANALYZER_OUTPUT_TEXT_ANNOTATION_H

#include "output/Labels.h"
#include "profile/Sources.h"

#include "llvm/Support/raw_ostream.h"

namespace gpuinstr {

/// Splits text into printable lines. Tabs are expanded, and a byte-order mark
/// and trailing whitespace are removed.
std::vector<std::string> printableLines(llvm::StringRef Text);

class Annotations {
public:
  struct Line {
    Totals Own;
    /// The device time of the work issued by the functions that this line
    /// calls.
    Count CalleesNs;
    bool CalleesAreEstimate = false;
    std::vector<std::string> DeviceFigures;
    /// Sentences that go under the line.
    std::vector<std::string> Remarks;
  };

  explicit Annotations(const Profile &Run);

  /// Returns the Location::Source of each file that has figures, most GPU time
  /// first.
  std::vector<std::string> files() const;
  /// Returns the file's path as it was passed to the compiler.
  const std::string &spellingOf(const std::string &Source) const {
    return Files.at(Source).Spelling;
  }

  const std::map<unsigned, Line> &linesIn(const std::string &Source) const {
    return Files.at(Source).Lines;
  }
  /// The margin's columns, and one line's figures in them.
  static std::vector<std::string> titles();
  static std::vector<std::string> figuresOf(const Line &At);

  /// Prints one annotated file. Context is the number of lines to show around
  /// each line that has figures; if it is empty, all lines are shown.
  void print(const std::string &Source, const SourceText &Content,
             std::optional<unsigned> Context, llvm::raw_ostream &Out) const;

private:
  struct File {
    std::string Spelling;
    std::map<unsigned, Line> Lines;
    uint64_t DeviceNs = 0;
  };

  Line &lineAt(const Location &Place);
  void addCallers(const Row &ReportRow);
  void addKernel(const Row &Kernel, const Labels &Words);
  void addDeviceLines(const std::vector<Row> &Kernels, const Labels &Words);

  std::map<std::string, File> Files;
  std::string Legend;
};

} // namespace gpuinstr

#endif
