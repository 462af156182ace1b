#include "driver/AddedFlags.h"

#include "gpuinstr/Installation.h"

namespace gpuinstr {
namespace {

/// Not -Wl, which would split a path at its commas.
Command forLinker(std::initializer_list<std::string> Words) {
  Command Flags;
  for (const std::string &Word : Words)
    Flags.insert(Flags.end(), {"-Xlinker", Word});
  return Flags;
}

} // namespace

Command compileFlags(const HostCommand &Host) {
  if (!Host.has(Role::Source) && !Host.has(Role::Header))
    return {};
  Command Flags = {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"};
  if (!Host.hasLineTables())
    Flags.emplace_back("-g1");
  return Flags;
}

Command linkFlags(const HostCommand &Host, const Options &Chosen) {
  if (!Host.links() || Host.has(Role::LinksNoRuntime))
    return {};
  if (Chosen.StaticRuntime || Host.has(Role::LinksStatically)) {
    // Exported, so that all of a process's modules use the first copy.
    Command Flags = forLinker({installation::staticRuntime(), "-lpthread",
                               "-ldl", "--export-dynamic-symbol=gpuinstr_*"});
    if (Host.has(Role::LinksLibrary))
      Flags.emplace_back("-Wl,-z,nodelete");
    return Flags;
  }
  // Even with no probe the runtime sees the work of libraries. But what is
  // linked without the C library may not be a program for this system at all.
  return forLinker(
      {"--push-state", "-Bdynamic",
       Host.has(Role::LinksNoLibc) ? "--as-needed" : "--no-as-needed",
       installation::sharedRuntime(), "--pop-state", "-rpath",
       installation::runtimeFolder()});
}

} // namespace gpuinstr
