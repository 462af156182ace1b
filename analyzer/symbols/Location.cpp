#include "symbols/Location.h"

#include "llvm/ADT/STLExtras.h"

namespace gpuinstr {

std::vector<const Location *> Origin::callers() const {
  std::vector<const Location *> Nearest;
  Nearest.reserve(Depth);
  for (const Location *Caller :
       llvm::reverse(llvm::ArrayRef(Path.Frames).take_front(Depth)))
    if (Where.IsUsers ? Caller->IsUsers
                      : !Caller->Function.empty() && !Caller->IsFrameworks &&
                            Caller->Function != "_start" &&
                            Caller->Module.rfind("libc.so", 0) != 0)
      Nearest.push_back(Caller);
  return Nearest;
}

} // namespace gpuinstr
