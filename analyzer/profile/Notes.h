#ifndef GPUINSTR_ANALYZER_PROFILE_NOTES_H
#define GPUINSTR_ANALYZER_PROFILE_NOTES_H

#include "llvm/ADT/STLExtras.h"

#include <string>
#include <vector>

namespace gpuinstr {

/// Messages that tell the user what is missing and why. Duplicates are dropped.
class NoteList {
public:
  void add(const std::string &Text) {
    constexpr size_t MostNotes = 4096;
    if (Sentences.size() <= MostNotes && !llvm::is_contained(Sentences, Text))
      Sentences.push_back(
          Sentences.size() < MostNotes ? Text : "further notes are left out");
  }

  const std::vector<std::string> &all() const { return Sentences; }

private:
  std::vector<std::string> Sentences;
};

} // namespace gpuinstr

#endif
