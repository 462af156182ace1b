// Short labels for source locations, streams, devices and errors.
#ifndef GPUINSTR_ANALYZER_OUTPUT_LABELS_H
#define GPUINSTR_ANALYZER_OUTPUT_LABELS_H

#include "output/KernelTitles.h"
#include "profile/CallTree.h"
#include "profile/Callers.h"
#include "profile/FunctionTree.h"

namespace gpuinstr {

class Labels {
public:
  explicit Labels(const Profile &Part);

  /// Returns "file:line", with only as many folders as are needed to tell the
  /// run's files apart.
  std::string place(const Location &Where) const;
  std::string place(const Subject &Of) const;
  std::string stream(const Stream *Which) const;
  std::string device(const Device *Which, bool WithHost = true) const;
  /// Returns a label such as "CUDA 1", preceded by the host's name if the run
  /// has several hosts.
  std::string deviceNumber(const Device &Which, bool WithHost = true) const;
  /// Labels a node of the call tree: a caller by its function, and an operation
  /// as what() does.
  std::string node(const CallTree::Node &TreeNode) const;
  std::string node(const FunctionTree::Node &TreeNode) const;
  /// Returns text such as "from main", or "3 more callers".
  static std::string caller(const CallerShare &Share);
  /// Returns text such as "12 kernels of cublasLtMatmul".
  static std::string gathered(const RankedLine &Line);
  /// Returns text such as " via launch.h:7" for a row that is shown at its sole
  /// caller, and otherwise "".
  std::string detour(const RankedLine &Line) const;
  /// Names a Location::InFunction.
  static std::string function(const Location &Scope);
  /// Returns a path with only as many folders as place() gives it.
  std::string file(const Location &Where) const;
  /// Names an operation for other programs, with a kernel's full name.
  static std::string what(const Subject &Of);
  /// Names an operation for a reader. The result is printable.
  std::string title(const Subject &Of) const;
  /// The title in at most Width bytes. Different kernels still differ.
  std::string title(const Subject &Of, size_t Width) const;
  /// The set that a kernel's title belongs to; null for any other subject.
  const NameSet *titlesLike(const Subject &Of) const;
  /// "stream", or "queue" if the run has used only OpenCL.
  const char *streamWord() const { return IsOpenCL ? "queue" : "stream"; }
  bool isOpenCL() const { return IsOpenCL; }
  /// Labels the host side of an operation: the API function, "launch" and the
  /// kernel's name, or the range's name.
  static std::string call(const Subject &Of);
  /// Returns a label such as "a.out 4711", with the rank if there is one, and
  /// the host if the run has several.
  std::string process(const Process &Which) const;

private:
  const Profile &Run;
  const bool IsOneHost;
  const bool IsOpenCL;
  const KernelTitles Kernels;
  std::map<std::string, std::string> ShortPaths;
};

/// Returns text such as "error 100 (cudaErrorNoDevice)", for a status that the
/// function Api returned.
std::string errorText(int64_t Status, llvm::StringRef Api = "");

} // namespace gpuinstr

#endif
