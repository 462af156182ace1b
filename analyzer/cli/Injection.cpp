#include "cli/Injection.h"

#include "contract/Injection.h"
#include "support/Installation.h"
#include "support/Subprocess.h"

#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Program.h"

#include <sys/stat.h>

namespace gpuinstr {
namespace {

std::string fileOf(const std::string &Program) {
  const auto Found = llvm::sys::findProgramByName(Program);
  return Found ? *Found : Program;
}

bool changesUser(const std::string &Program) {
  struct stat Status{};
  return stat(fileOf(Program).c_str(), &Status) == 0 &&
         (((Status.st_mode & S_ISUID) && Status.st_uid != getuid()) ||
          ((Status.st_mode & S_ISGID) && Status.st_gid != getgid()));
}

struct Linkage {
  bool IsStatic = false;
  bool ImportsOpenCL = false;
  bool HasKokkos = false;
};

Linkage linkageOf(const std::string &Program) {
  const auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(fileOf(Program)));
  const auto *Elf =
      File ? llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(File->getBinary())
           : nullptr;
  const auto Segments =
      Elf ? llvm::expectedToOptional(Elf->getELFFile().program_headers())
          : std::nullopt;
  if (!Segments)
    return {};
  return {llvm::none_of(*Segments,
                        [](const auto &Segment) {
                          return Segment.p_type == llvm::ELF::PT_INTERP;
                        }),
          llvm::any_of(Elf->getDynamicSymbolIterators(),
                       [](const auto &Symbol) {
                         return llvm::expectedToOptional(Symbol.getName())
                             .value_or("")
                             .starts_with("clEnqueue");
                       }),
          Elf->getData().contains(injection::Kokkos) ||
              Elf->getData().contains("libkokkoscore")};
}

} // namespace

void requestInjection(const std::string &Program) {
  if (changesUser(Program))
    return;
  for (const char *Variable : {injection::Cuda, injection::Nvtx})
    if (!injection::otherTool(Variable))
      setVariable(Variable, installation::sharedRuntime());
  // A script might go on to set the older variable, and Kokkos would then
  // abort.
  if (!injection::otherTool(injection::Kokkos) &&
      !std::getenv(injection::OlderKokkos) && linkageOf(Program).HasKokkos)
    setVariable(injection::Kokkos, installation::sharedRuntime());
  const std::string Shim =
      installation::runtimeFolder() + std::string(injection::OpenCLLibrary);
  for (const char *Variable : injection::OpenCLLists)
    setVariable(Variable, injection::listWith(Variable, Shim));
}

std::string whyNothingWasRecorded(const std::string &Program) {
  if (changesUser(Program))
    return Program + " is setuid or setgid, so no tool may be loaded into it";
  const Linkage Linked = linkageOf(Program);
  if (Linked.IsStatic)
    return Program + " is linked statically, so gpuinstr cannot be loaded into "
                     "it; build it with gpuinstr-cc";
  std::string Text =
      Program +
      " made no GPU call, or changed the variables that load gpuinstr";
  if (const char *Tool = injection::otherTool(injection::Cuda))
    Text +=
        ", or its CUDA calls went to another tool (" + std::string(Tool) + ")";
  if (Linked.ImportsOpenCL)
    Text += ", or its OpenCL loader cannot be hooked (ocl-icd before 2.3, or a "
            "driver that is linked directly); in that case build it with "
            "gpuinstr-cc";
  return Text;
}

} // namespace gpuinstr
