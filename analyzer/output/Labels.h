// Short words for places, streams, devices and errors.
#ifndef GPUINSTR_ANALYZER_OUTPUT_LABELS_H
#define GPUINSTR_ANALYZER_OUTPUT_LABELS_H

#include "profile/CallTree.h"

namespace gpuinstr {

class Labels {
public:
  explicit Labels(const Profile &Run);

  /// file:line, with only as many folders as tell the run's files apart.
  std::string place(const Location &Where) const;
  std::string place(const Subject &Of) const;
  std::string stream(const Stream *Which) const;
  std::string device(const Device *Which, bool WithHost = true) const;
  /// "CUDA 1", with its host if there are several.
  std::string deviceNumber(const Device &Which, bool WithHost = true) const;
  /// A caller's function, or what an operation is.
  std::string node(const CallTree::Node &Next) const;
  static std::string what(const Subject &Of);
  /// The host's side of it: a function, with a kernel's name; a range's name.
  static std::string call(const Subject &Of);
  /// "a.out 4711", with the rank and host where they tell processes apart.
  std::string process(const Process &Which) const;

private:
  const Profile &Run;
  const bool IsOneHost;
  std::map<std::string, std::string> ShortPaths;
};

/// "error 100 (no CUDA device)"; the meaning only for the common ones.
std::string errorText(int64_t Status);
/// MPI's and NCCL's numbers mean other things.
std::string errorText(const Subject &Of, int64_t Status);

} // namespace gpuinstr

#endif
