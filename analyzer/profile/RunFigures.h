// The figures of the whole run, of a process and of a device, each defined
// once.
#ifndef GPUINSTR_ANALYZER_PROFILE_RUNFIGURES_H
#define GPUINSTR_ANALYZER_PROFILE_RUNFIGURES_H

#include "profile/Figures.h"
#include "profile/Profile.h"

namespace gpuinstr {

template <typename... Sources> struct FigureOf {
  llvm::StringLiteral Name;
  Unit In;
  const char *Meaning;
  FigureValue (*ValueOf)(const Sources &...);
};

llvm::ArrayRef<FigureOf<Profile>> runFigures();
llvm::ArrayRef<FigureOf<Process>> processFigures();
llvm::ArrayRef<FigureOf<Device, Profile>> deviceFigures();

} // namespace gpuinstr

#endif
