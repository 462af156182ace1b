#include "driver/Target.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

namespace gpuinstr {

std::string foreignProcessor(const Compiler &Real, const HostCommand &Host) {
  const llvm::Triple Own(llvm::sys::getProcessTriple());
  // Cross compilers are named as aarch64-linux-gnu-gcc is, or linked to by
  // `cc`.
  llvm::SmallString<256> File;
  std::ignore = llvm::sys::fs::real_path(
      findProgram(Real.Path).value_or(Real.Path), File);
  llvm::Triple Target = Own;
  Command Names = {llvm::sys::path::filename(File).str(),
                   llvm::sys::path::filename(Real.Path).str()};
  llvm::append_range(Names, Host.valuesOf(Role::Target));
  for (const std::string &Name : Names)
    if (const llvm::Triple Named(Name);
        Named.getArch() != llvm::Triple::UnknownArch)
      Target = Named;
  if (Host.hasOption("-m32"))
    Target = Target.get32BitArchVariant();
  return Target.getArch() == Own.getArch()
             ? ""
             : llvm::Triple::getArchTypeName(Target.getArch()).str();
}

} // namespace gpuinstr
