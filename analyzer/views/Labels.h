// Short words for places, streams, devices and errors.
#ifndef GPUINSTR_ANALYZER_VIEWS_LABELS_H
#define GPUINSTR_ANALYZER_VIEWS_LABELS_H

#include "model/Profile.h"

namespace gpuinstr {

class Labels {
public:
  explicit Labels(const Profile &Run);

  /// file:line, with only as many folders as tell the run's files apart.
  std::string place(const Location &Where) const;
  std::string place(const Subject &Of) const;
  std::string stream(const Stream *Which) const;
  std::string device(const Device *Which) const;
  static std::string what(const Subject &Of);

private:
  const Profile &Run;
  std::map<std::string, std::string> ShortPaths;
};

/// "error 100 (no CUDA device)"; the meaning only for the common ones.
std::string errorText(int64_t Status);

} // namespace gpuinstr

#endif
