#include "driver/ClangCuda.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Object/ELF.h"

namespace gpuinstr {
namespace {

/// Empty for a unit without kernels. None when the object is of another form.
std::optional<std::string> deviceCodeIn(const std::string &Path) {
  const std::string Bytes = readFile(Path);
  if (!llvm::StringRef(Bytes).starts_with("\177ELF\2\1"))
    return std::nullopt;
  const auto Object =
      llvm::expectedToOptional(llvm::object::ELF64LEFile::create(Bytes));
  const auto Sections =
      Object ? llvm::expectedToOptional(Object->sections()) : std::nullopt;
  if (!Sections)
    return std::nullopt;
  for (const auto &Section : *Sections) {
    const auto Name = llvm::expectedToOptional(Object->getSectionName(Section));
    if (Name == "__nv_relfatbin" || Name == ".llvm.offloading")
      return std::nullopt;
    if (Name != ".nv_fatbin")
      continue;
    const auto Code =
        llvm::expectedToOptional(Object->getSectionContents(Section));
    return Code ? std::optional(std::string(Code->begin(), Code->end()))
                : std::nullopt;
  }
  return "";
}

} // namespace

QuietOutcome compileCudaHostSide(HostTools &Tools, const HostCommand &Host,
                                 const Argument &Source,
                                 const std::string &Rewritten,
                                 std::string PlainObject,
                                 const std::string &Output,
                                 const Command &Added) {
  if (PlainObject.empty()) {
    PlainObject = Rewritten + ".plain.o";
    Command Plain = Host.optionsForSource(false);
    llvm::append_range(Plain, Command{"-w", "-c", "-x", "cuda", Source.Value,
                                      "-o", PlainObject});
    if (QuietOutcome Result = Tools.runQuietly(Plain); !Result.succeeded())
      return Result;
  }
  const std::optional<std::string> DeviceCode = deviceCodeIn(PlainObject);
  if (!DeviceCode)
    return {{1},
            "error: Clang's -fgpu-rdc and -flto keep device code out of reach"};

  // As a source, since Clang forgets the device's built-ins for preprocessed
  // text.
  Command Words = Host.optionsForSource(true);
  llvm::append_range(Words, Added);
  if (!DeviceCode->empty()) {
    auto File = Tools.files().write("fatbin", *DeviceCode);
    if (!File)
      return {{1}, "error: " + llvm::toString(File.takeError())};
    llvm::append_range(Words, Command{"-Xclang", "-fcuda-include-gpubinary",
                                      "-Xclang", *File});
  }
  llvm::append_range(Words,
                     Command{"-w", "--cuda-host-only", "-nocudainc",
                             Host.has(Role::StopAtAssembly) ? "-S" : "-c", "-x",
                             "cuda", Rewritten, "-o", Output});
  return Tools.runQuietly(Words);
}

} // namespace gpuinstr
