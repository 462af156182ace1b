#include "driver/AddedFlags.h"

#include "driver/Scratch.h"
#include "gpuinstr/Installation.h"

#include "llvm/ADT/StringExtras.h"

namespace gpuinstr {
namespace {

/// Not -Wl, which would split a path at its commas.
Command forLinker(std::initializer_list<std::string> Words) {
  Command Flags;
  for (const std::string &Word : Words)
    Flags.insert(Flags.end(), {"-Xlinker", Word});
  return Flags;
}

/// The last of Wanted that the command hands the linker itself, or empty.
std::string lastLinkerOption(const HostCommand &Host,
                             std::initializer_list<llvm::StringRef> Wanted) {
  std::string Last;
  for (const std::string &List : Host.valuesOf(Role::LinkerOptions))
    for (const llvm::StringRef Option : llvm::split(List, ','))
      if (llvm::is_contained(Wanted, Option))
        Last = Option;
  return Last;
}

bool linksRuntime(const HostCommand &Host) {
  return Host.links() && !Host.has(Role::LinksNoRuntime) &&
         lastLinkerOption(Host, {"-r", "--relocatable"}).empty();
}

/// A -Bstatic that is never undone takes in the C library too.
bool linksStatically(const HostCommand &Host) {
  return Host.has(Role::LinksStatically) ||
         llvm::StringRef(
             lastLinkerOption(Host, {"-static", "--static", "-Bstatic",
                                     "-Bdynamic", "-dy", "--pop-state"}))
             .ends_with("static");
}

/// Optimisers merge two lines' calls of one function into one instruction,
/// which has one line or none.
Command keepCallsApart(const Compiler &Real) {
  if (Real.isClang())
    return {"-mllvm", "-enable-tail-merge=false",
            "-mllvm", "-simplifycfg-sink-common=false",
            "-mllvm", "-simplifycfg-hoist-common=false"};
  if (Real.isGcc())
    return {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"};
  return {};
}

/// mpif90 and Cray's ftn may stand for any compiler, so those are asked.
std::string identityOf(const Compiler &Real) {
  if (Real.isGcc())
    return "GNU Fortran";
  Scratch Files;
  if (llvm::errorToBool(Files.create()))
    return "";
  const std::string Answer = Files.path("version");
  runAndWait({Real.Path, "--version"}, {NullDevice, Answer, NullDevice});
  return readFile(Answer);
}

/// With no probes, its lines come from call paths alone.
Command fortranFlags(const HostCommand &Host, const Compiler &Real) {
  const std::string Identity = identityOf(Real);
  const auto Is = [&](const char *Name) {
    return llvm::StringRef(Identity).contains(Name);
  };
  // Its -g would turn optimisation off.
  if (Is("nvfortran") || Is("pgfortran"))
    return {"-gopt", "-Mframe"};
  Command Flags;
  if (Is("GNU Fortran"))
    Flags = {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
             "-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"};
  if (!Host.hasLineTables() && (Is("GNU Fortran") || Is("flang")))
    Flags.emplace_back("-g1");
  return Flags;
}

Command sharedRuntimeFlags(const char *Need) {
  return forLinker({"--push-state", "-Bdynamic", Need,
                    installation::sharedRuntime(), "--pop-state", "-rpath",
                    installation::runtimeFolder()});
}

} // namespace

Command compileFlags(const HostCommand &Host, const Compiler &Real) {
  if (!Host.has(Role::Source) && !Host.has(Role::Header))
    return Host.hasFortran() ? fortranFlags(Host, Real) : Command();
  Command Flags = {"-fno-omit-frame-pointer"};
  if (!Host.has(Role::KeepsTailCalls))
    Flags.emplace_back("-fno-optimize-sibling-calls");
  if (!Host.hasLineTables())
    Flags.emplace_back("-g1");
  if (llvm::none_of(Host.arguments(), [](const Argument &A) {
        return A.Kind == SourceKind::Cuda;
      })) {
    llvm::append_range(Flags, keepCallsApart(Real));
    return Flags;
  }
  // Clang would apply them to the device code too.
  Command ForHost;
  for (const std::string &Flag : Flags)
    ForHost.insert(ForHost.end(), {"-Xarch_host", Flag});
  return ForHost;
}

Command neededLinkFlags(const HostCommand &Host) {
  if (!linksRuntime(Host) || linksStatically(Host))
    return {};
  return sharedRuntimeFlags("--as-needed");
}

Command linkFlags(const HostCommand &Host, const Options &Chosen) {
  if (!linksRuntime(Host))
    return {};
  if (Chosen.StaticRuntime || linksStatically(Host)) {
    // Exported, so that all of a process's modules use the first copy.
    Command Flags = forLinker({installation::staticRuntime(), "-lpthread",
                               "-ldl", "--export-dynamic-symbol=gpuinstr_*"});
    if (Host.has(Role::LinksLibrary))
      Flags.emplace_back("-Wl,-z,nodelete");
    return Flags;
  }
  // Even with no probe the runtime sees the work of libraries. But what is
  // linked without the C library may not be a program for this system at all.
  return sharedRuntimeFlags(Host.has(Role::LinksNoLibc) ? "--as-needed"
                                                        : "--no-as-needed");
}

} // namespace gpuinstr
