// Short labels for source locations, streams, devices and errors.
#ifndef GPUINSTR_ANALYZER_OUTPUT_LABELS_H
#define GPUINSTR_ANALYZER_OUTPUT_LABELS_H

#include "profile/CallTree.h"

namespace gpuinstr {

class Labels {
public:
  explicit Labels(const Profile &Run);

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
  static std::string what(const Subject &Of);
  /// Labels the host side of an operation: the API function, "launch" and the
  /// kernel's name, or the range's name.
  static std::string call(const Subject &Of);
  /// Returns a label such as "a.out 4711", with the rank if there is one, and
  /// the host if the run has several.
  std::string process(const Process &Which) const;

private:
  const Profile &Run;
  const bool IsOneHost;
  std::map<std::string, std::string> ShortPaths;
};

/// Returns text such as "error 100 (no CUDA device)". Only common errors get a
/// description.
std::string errorText(int64_t Status);
/// As above, but gives no description for MPI and NCCL calls, whose error codes
/// differ from CUDA's and OpenCL's.
std::string errorText(const Subject &Of, int64_t Status);

} // namespace gpuinstr

#endif
