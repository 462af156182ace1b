#include "cli/Commands.h"
#include "cli/PeakKernels.h"
#include "contract/Wire.h"
#include "output/Text.h"
#include "output/text/CounterText.h"
#include "output/text/Table.h"
#include "support/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <sys/file.h>

namespace gpuinstr {
namespace {

std::string identityOf(OptionalLibrary &Loader, const OpenCLDevice &Device) {
  return opencl::identityOf(Device.Handle,
                            reinterpret_cast<decltype(&clGetDeviceInfo)>(
                                Loader.find("clGetDeviceInfo")));
}

/// The file that remembers one model of device. It is locked while this lives,
/// because ranks that measured side by side would each get a share.
class PeaksFile {
public:
  explicit PeaksFile(const std::string &Identity) {
    const std::string Folder = installation::cacheFolder();
    if (Folder.empty() || llvm::sys::fs::create_directories(Folder))
      return;
    Path =
        Folder + "/peaks-" + llvm::utohexstr(llvm::xxh3_64bits(Identity), true);
    Lock = open((Path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    flock(Lock, LOCK_EX);
  }
  ~PeaksFile() { close(Lock); }
  PeaksFile(const PeaksFile &) = delete;
  PeaksFile &operator=(const PeaksFile &) = delete;

  std::optional<opencl::Peaks> read() const {
    const auto File = llvm::MemoryBuffer::getFile(Path);
    return File ? wire::decode<opencl::Peaks>((*File)->getBuffer())
                : std::nullopt;
  }
  llvm::Error write(opencl::Peaks Rates) const {
    return llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
      Out << wire::encode(Rates);
      return llvm::Error::success();
    });
  }

private:
  std::string Path;
  int Lock = -1;
};

int answerRuntime() {
  // The user's program is waiting.
  constexpr unsigned LongestSeconds = 60;
  alarm(LongestSeconds);
  const auto Input = llvm::MemoryBuffer::getSTDIN();
  const auto Identity =
      wire::decode<std::string>(Input ? (*Input)->getBuffer() : "");
  if (!Identity)
    return fail("this is no request of gpuinstr's runtime");
  const PeaksFile Kept(*Identity);
  std::optional<opencl::Peaks> Rates = Kept.read();
  if (!Rates) {
    OptionalLibrary Loader(OpenCLLoader);
    for (const OpenCLDevice &Device : listOpenCLDevices(Loader))
      if (!Rates && identityOf(Loader, Device) == *Identity)
        Rates = measurePeaks(Loader, Device.Handle);
    if (Rates && Rates->MemoryBytesPerSecond)
      llvm::consumeError(Kept.write(*Rates));
  }
  llvm::outs() << wire::encode(Rates.value_or(opencl::Peaks{}));
  return 0;
}

} // namespace

int peaksCommand(bool IsForRuntime) {
  if (IsForRuntime)
    return answerRuntime();
  OptionalLibrary Loader(OpenCLLoader);
  std::vector<TableRow> Rows = {{{"memory", "single", "double"}, "", "device"}};
  int Status = 0;
  for (const OpenCLDevice &Device : listOpenCLDevices(Loader)) {
    const PeaksFile Kept(identityOf(Loader, Device));
    const opencl::Peaks Rates = measurePeaks(Loader, Device.Handle);
    const auto Text = [](uint64_t Rate, const char *Unit) {
      return Rate ? counterText(static_cast<double>(Rate), Unit) : NoValue;
    };
    Rows.push_back({{Text(Rates.MemoryBytesPerSecond, "byte/second"),
                     Text(Rates.SingleFlopsPerSecond, "flop/second"),
                     Text(Rates.DoubleFlopsPerSecond, "flop/second")},
                    "",
                    printable(Device.Name)});
    if (!Rates.MemoryBytesPerSecond)
      Status = fail("the kernels that measure it do not run on " + Device.Name);
    else if (llvm::Error Problem = Kept.write(Rates))
      Status = fail("cannot keep the rates in the cache folder: " +
                    llvm::toString(std::move(Problem)));
  }
  if (Rows.size() == 1)
    return fail("there is no OpenCL device; 'gpuinstr doctor' says why");
  printTable(llvm::outs(), Rows);
  return Status;
}

} // namespace gpuinstr
