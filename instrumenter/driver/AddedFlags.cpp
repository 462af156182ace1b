#include "driver/AddedFlags.h"

#include "driver/HostTools.h"
#include "support/Installation.h"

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

/// What the command hands the linker itself.
Command linkerOptions(const HostCommand &Host) {
  Command Options;
  for (const std::string &List : Host.valuesOf(Role::LinkerOptions))
    for (const llvm::StringRef Option : llvm::split(List, ','))
      Options.emplace_back(Option);
  return Options;
}

/// The last of those that is among Wanted, or empty.
std::string lastLinkerOption(const HostCommand &Host,
                             std::initializer_list<llvm::StringRef> Wanted) {
  std::string Last;
  for (const std::string &Option : linkerOptions(Host))
    if (llvm::is_contained(Wanted, Option))
      Last = Option;
  return Last;
}

/// Optimisers merge two lines' calls of one function into one instruction,
/// which has one line or none.
Command keepCallsApart(const HostCommand &Host, Family Kind) {
  if (Kind == Family::Gcc)
    return {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"};
  Command Flags;
  if (Kind == Family::Clang && !Host.lastValueAfter("-fembed-bitcode"))
    for (const std::string Option :
         {"-enable-tail-merge=false", "-simplifycfg-sink-common=false",
          "-simplifycfg-hoist-common=false"})
      // Only the newer, joined form can be given to the host's side alone.
      llvm::append_range(Flags, Host.hasCudaInput()
                                    ? Command{"-mllvm=" + Option}
                                    : Command{"-mllvm", Option});
  return Flags;
}

/// Clang would apply them to a CUDA source's device code too.
Command forHost(const HostCommand &Host, Family Kind, const Command &Flags) {
  if (Kind != Family::Clang || !Host.hasCudaInput())
    return Flags;
  Command ForHost;
  for (const std::string &Flag : Flags)
    ForHost.insert(ForHost.end(), {"-Xarch_host", Flag});
  return ForHost;
}

/// With no probes, its lines come from call paths alone.
Command otherFortranFlags(const HostCommand &Host, Family Kind) {
  // Its -g would turn optimisation off.
  if (Kind == Family::NvidiaFortran)
    return {"-gopt", "-Mframe"};
  return Kind == Family::Flang && !Host.hasLineTables() ? Command{"-g1"}
                                                        : Command();
}

bool namesRunPath(const HostCommand &Host) {
  return Host.hasOption("-rpath") ||
         llvm::any_of(linkerOptions(Host), [](llvm::StringRef Option) {
           const llvm::StringRef Name = Option.ltrim('-').split('=').first;
           return Option.starts_with("-R") || Name == "rpath";
         });
}

/// CMake ends the path with a colon. On installing it removes its own part, and
/// any folder after that would then follow an empty entry, which stands for the
/// working folder.
bool hasPaddedRunPath(const HostCommand &Host) {
  return llvm::any_of(linkerOptions(Host), [](llvm::StringRef Option) {
    return Option.ends_with(":");
  });
}

Command withSharedRuntime(Command Arguments, const HostCommand &Host,
                          const char *Need, const std::string &Processor) {
  Command Added =
      forLinker({"--push-state", "-Bdynamic", Need,
                 installation::sharedRuntime(Processor), "--pop-state"});
  // The linker reads this variable only if it is given no path.
  if (const std::string Given = variable("LD_RUN_PATH");
      !Given.empty() && !namesRunPath(Host))
    llvm::append_range(Added, forLinker({"-rpath", Given}));
  const Command Ours =
      forLinker({"-rpath", installation::runtimeFolder(Processor)});
  if (hasPaddedRunPath(Host))
    Arguments.insert(Arguments.begin(), Ours.begin(), Ours.end());
  else
    llvm::append_range(Added, Ours);
  return joined(std::move(Arguments), Added);
}

} // namespace

Command lineFlags(const HostCommand &Host, Family Kind) {
  Command Flags = keepCallsApart(Host, Kind);
  if (!Host.hasLineTables())
    Flags.emplace_back("-g1");
  // Clang's assembler warns of its own checksums in DWARF 5.
  if (!Host.hasLineTables() && Kind == Family::Clang &&
      Host.lastValueAfter("-save-temps"))
    Flags.insert(Flags.begin(), "-gdwarf-4");
  return forHost(Host, Kind, Flags);
}

Command wholeFrameFlags(const HostCommand &Host) {
  return Host.has(Role::ChoosesTailCalls)
             ? Command()
             : Command{"-fno-optimize-sibling-calls"};
}

Command compileFlags(const HostCommand &Host, Family Kind) {
  if (!Host.has(Role::Source) && !Host.has(Role::Header)) {
    if (!Host.hasFortran())
      return {};
    if (Kind != Family::Gcc)
      return otherFortranFlags(Host, Kind);
  }
  Command Frames = {"-fno-omit-frame-pointer"};
  // There would be no machine code in which to see that recursion needs them.
  if (!Host.optimisesAtLinkTime())
    llvm::append_range(Frames, wholeFrameFlags(Host));
  Command Flags = forHost(Host, Kind, Frames);
  llvm::append_range(Flags, lineFlags(Host, Kind));
  return Flags;
}

Command wrapperFlags(const HostCommand &Host) {
  Command Flags;
  for (const Argument &A : Host.arguments()) {
    const llvm::StringRef Name = A.Words.front();
    // Macros stay for the launchers that choose the compiler by them.
    if (A.Is == Role::Target ||
        llvm::any_of(
            std::array{"-B", "-D", "-mabi", "-mbranch-protection", "-mcmodel",
                       "-march", "-fcf-protection", "-ffixed-", "-specs",
                       "--specs", "--config", "--gcc-", "--sysroot",
                       "-cc=", "-cxx="},
            [&](const char *Start) { return Name.starts_with(Start); }))
      llvm::append_range(Flags, A.Words);
  }
  llvm::append_range(
      Flags,
      Command{"-O1", "-g0", "-fPIC", "-ffunction-sections", "-fno-lto",
              "-fno-stack-protector", "-fno-common", "-fno-omit-frame-pointer",
              "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables"});
  return Flags;
}

bool takesRuntime(const HostCommand &Host) {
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

Command withRuntime(const Command &Arguments, const HostCommand &Host,
                    bool IsStatic, const std::string &Processor) {
  // Even with no probe the runtime sees the work of libraries. But what is
  // linked without the C library may not be a program for this system at all.
  if (!IsStatic)
    return withSharedRuntime(Arguments, Host,
                             Host.has(Role::LinksNoLibc) ? "--as-needed"
                                                         : "--no-as-needed",
                             Processor);
  // Probes refer to it weakly, which takes nothing from an archive. It is
  // exported, so that all of a process's modules use the first copy.
  Command Flags =
      forLinker({"--undefined=gpuinstr_probe_begin",
                 installation::staticRuntime(Processor), "-lpthread", "-ldl",
                 "--export-dynamic-symbol=gpuinstr_*"});
  if (Host.has(Role::LinksLibrary))
    Flags.emplace_back("-Wl,-z,nodelete");
  return joined(Arguments, Flags);
}

Command withNeededRuntime(const Command &Arguments, const HostCommand &Host,
                          const std::string &Processor) {
  return takesRuntime(Host) && !linksStatically(Host) && Processor.empty()
             ? withSharedRuntime(Arguments, Host, "--as-needed", Processor)
             : Arguments;
}

} // namespace gpuinstr
