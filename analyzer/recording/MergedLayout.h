// The layout of a merged file; docs/recording-format.md specifies it.
#ifndef GPUINSTR_ANALYZER_RECORDING_MERGEDLAYOUT_H
#define GPUINSTR_ANALYZER_RECORDING_MERGEDLAYOUT_H

#include "contract/RecordingLayout.h"

namespace gpuinstr::merged {

constexpr uint32_t Version = 1;
constexpr std::array<char, 8> Magic = {'G', 'P', 'U', 'I', 'N', 'M', 'R', 'G'};

struct Header {
  std::array<char, 8> Magic;
  uint32_t Version;
  uint32_t Entries;
};

enum EntryKind : uint8_t { Recording = 1, Frames = 2 };

/// The header of one entry. The entry's name and then its contents follow.
struct Entry {
  uint32_t Kind;
  uint32_t NameSize;
  uint64_t Size;
};

} // namespace gpuinstr::merged

#endif
