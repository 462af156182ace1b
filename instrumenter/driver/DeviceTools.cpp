#include "driver/DeviceTools.h"

#include "driver/Messages.h"
#include "driver/Options.h"
#include "driver/TwinAssembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace gpuinstr {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

class StandIn {
public:
  explicit StandIn(std::string Folder) : Folder(std::move(Folder)) {}

  Outcome asPtxas(Command Arguments);
  Outcome asFatbinary(Command Arguments);

private:
  Outcome assemble(const Command &Ptxas, const std::string &Input,
                   const std::string &Output, const Redirects &Streams);
  bool warn(const std::string &Message) const;
  std::string sharedFile(StringRef Key) const {
    return Folder + "/" + llvm::utohexstr(llvm::xxh3_64bits(Key));
  }

  const std::string Folder;
  const bool Strict = Options::fromEnvironment().Strict;
  Scratch Files;
};

/// Says it once, however many architectures there are. False if the build must
/// stop.
bool StandIn::warn(const std::string &Message) const {
  if (!fs::create_directory(sharedFile(Message), false))
    Shortfall{"", Message}.print(Strict);
  return !Strict;
}

std::string refusalText(const std::string &Reason,
                        const std::vector<std::string> &Kernels) {
  constexpr size_t LongestName = 120;
  return "kernel " + llvm::demangle(Kernels.front()).substr(0, LongestName) +
         (Kernels.size() > 1
              ? ", like " + std::to_string(Kernels.size() - 1) + " more,"
              : "") +
         " gets no probes: " + Reason;
}

// The user's own assembly comes first, and alone gives the messages and the
// status. The PTX that goes with the result is left for fatbinary.
Outcome StandIn::assemble(const Command &Ptxas, const std::string &Input,
                          const std::string &Output, const Redirects &Streams) {
  const std::string Source = readFile(Input);
  llvm::Expected<ptx::Module> Code = ptx::Module::read(Source);
  const std::string Problem = Code ? "" : llvm::toString(Code.takeError());
  const bool HasScratch = !llvm::errorToBool(Files.create());
  const bool DropsLines =
      Code && HasScratch && !variable(device_tools::OwnLinesVariable).empty();
  Assembly Made{DropsLines ? Code->withoutLineTables(Source) : Source, ""};
  std::string Plain = Files.path(llvm::sys::path::filename(Input));
  if (!DropsLines || llvm::errorToBool(replaceFile(Plain, Made.Ptx)))
    Plain = Input;
  Command Words = Ptxas;
  Words.insert(Words.end(), {Plain, "-o", Output});
  if (const Outcome Result = runAndWait(Words, Streams); !Result.succeeded())
    return Result;
  if (!Code || !HasScratch)
    return {!warn("a file's kernels get no probes: " +
                  (Code ? "there is no room for temporary files" : Problem))};
  Made.Cubin = readFile(Output);
  if (llvm::any_of(Code->Functions,
                   [](const ptx::Function &Own) { return Own.IsKernel; }))
    Made = assembleWithTwins(*Code, std::move(Made), Ptxas, Files);
  bool GoesOn = true;
  for (const auto &[Reason, Kernels] : Made.Refused)
    GoesOn &= warn(refusalText(Reason, Kernels));
  // Several of us may assemble one file at the same time.
  if (auto Written = Files.write("result.ptx", Made.Ptx);
      !llvm::errorToBool(Written.takeError()))
    std::ignore = fs::rename(*Written, sharedFile(Input));
  if (llvm::Error Failure = replaceFile(Output, Made.Cubin))
    return fail(llvm::toString(std::move(Failure)));
  return {!GoesOn};
}

Outcome StandIn::asPtxas(Command Arguments) {
  Arguments.insert(Arguments.begin(), "ptxas");
  // nvcc ends the command with the input, -o and the output.
  const size_t Count = Arguments.size();
  if (Count < 4 || Arguments[Count - 2] != "-o")
    return runAndWait(Arguments);
  return assemble({Arguments.begin(), Arguments.end() - 3},
                  Arguments[Count - 3], Arguments.back(), {});
}

// The driver compiles embedded PTX on a GPU for which there is no machine code.
// It gets only twins that ptxas has accepted.
Outcome StandIn::asFatbinary(Command Arguments) {
  const auto Has = [&](const char *Start) {
    return llvm::any_of(
        Arguments, [&](StringRef Word) { return Word.starts_with(Start); });
  };
  if (Has("--image3=kind=nvvm") &&
      !warn("kernels that are linked with -dlto get no probes"))
    return {1};
  const bool IsRelocatable = Has("--device-c");
  for (std::string &Word : Arguments) {
    StringRef Image = Word;
    if (!Image.consume_front("--image3=kind=ptx,sm="))
      continue;
    const auto [Architecture, File] = Image.split(",file=");
    const std::string Twinned = sharedFile(File);
    Command Ptxas = {"ptxas", "-arch=sm_" + Architecture.str()};
    if (IsRelocatable)
      Ptxas.emplace_back("--compile-only");
    if (!fs::exists(Twinned) &&
        !assemble(Ptxas, File.str(), Twinned + ".cubin",
                  {"", NullDevice, NullDevice})
             .succeeded() &&
        !warn("some kernels that are embedded as PTX get no probes"))
      return {1};
    if (fs::exists(Twinned))
      Word.replace(Word.size() - File.size(), File.size(), Twinned);
  }
  Arguments.insert(Arguments.begin(), "fatbinary");
  return runAndWait(Arguments);
}

} // namespace

std::optional<Outcome> actAsDeviceTool(StringRef Name,
                                       const Command &Arguments) {
  const std::string Folder = variable(device_tools::FolderVariable);
  Name = llvm::sys::path::filename(Name);
  if (Folder.empty() || !llvm::is_contained(device_tools::Names, Name))
    return std::nullopt;
  passOnStopSignals();
  std::ignore = fs::create_directory(Folder + "/" + device_tools::Witness);
  const std::string Search = variable("PATH");
  llvm::SmallVector<StringRef> Folders;
  StringRef(Search).split(Folders, ':');
  llvm::erase(Folders, Folder);
  setVariable("PATH", llvm::join(Folders, ":"));
  StandIn Tool(Folder);
  return Name == "ptxas" ? Tool.asPtxas(Arguments)
                         : Tool.asFatbinary(Arguments);
}

} // namespace gpuinstr
