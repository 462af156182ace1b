#include "driver/AddedFlags.h"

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

Command sharedRuntimeFlags(const char *Need) {
  return forLinker({"--push-state", "-Bdynamic", Need,
                    installation::sharedRuntime(), "--pop-state", "-rpath",
                    installation::runtimeFolder()});
}

} // namespace

Command compileFlags(const HostCommand &Host, const Compiler &Real) {
  if (!Host.has(Role::Source) && !Host.has(Role::Header))
    return {};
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
