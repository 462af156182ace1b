#include "profile/Subject.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {

std::string Stream::name() const {
  static constexpr std::array<const char *, 4> Roles = {
      "", " (default)", " (thread's)", " and later"};
  return std::to_string(Id) + (GivenName.empty()
                                   ? Roles[static_cast<size_t>(Role)]
                                   : " (" + GivenName + ")");
}

std::string Subject::streamName() const {
  if (!OnStream)
    return "no stream";
  const bool IsQueue = OnDevice && OnDevice->Family == ApiFamily::OpenCL;
  return (IsQueue ? "queue " : "stream ") + OnStream->name();
}

std::string Range::path() const {
  std::vector<llvm::StringRef> Names;
  for (const Range *Level = this; Level; Level = Level->Parent)
    Names.emplace_back(Level->Name);
  return llvm::join(llvm::reverse(Names), "/");
}

llvm::StringRef kindName(unsigned Kind) {
  static constexpr std::array<llvm::StringLiteral, 13> Names = {
      "other",  "kernel", "copy",  "memset", "sync",  "alloc", "free",
      "stream", "event",  "graph", "build",  "range", "mpi"};
  return Names[Kind < Names.size() ? Kind : 0];
}

} // namespace gpuinstr
