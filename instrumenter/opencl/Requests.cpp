#include "opencl/Requests.h"

#include "opencl/Cache.h"
#include "opencl/Expand.h"
#include "opencl/Twins.h"

#include "llvm/Support/MemoryBuffer.h"

#include <unistd.h>

namespace gpuinstr::opencl {
namespace {

std::optional<std::string> replyWithTwins(llvm::StringRef Bytes) {
  if (std::optional<std::string> Known = findCached(Bytes);
      Known && wire::decode<TwinProgram>(*Known))
    return Known;
  const auto Request = wire::decode<TwinRequest>(Bytes);
  if (!Request)
    return std::nullopt;
  std::vector<Unit> Units;
  for (const std::string &Encoded : Request->Units) {
    std::optional<Unit> Next = wire::decode<Unit>(Encoded);
    if (!Next)
      return std::nullopt;
    Units.push_back(std::move(*Next));
  }
  std::string Reply = wire::encode(writeTwins(Units, *Request));
  storeInCache(Bytes, Reply);
  return Reply;
}

} // namespace

llvm::Error answerRequest(llvm::StringRef Option) {
  // The user's program is waiting.
  constexpr unsigned LongestSeconds = 120;
  alarm(LongestSeconds);
  const auto Input = llvm::MemoryBuffer::getSTDIN();
  const llvm::StringRef Bytes = Input ? (*Input)->getBuffer() : "";
  std::optional<std::string> Reply;
  if (Option == TwinOption)
    Reply = replyWithTwins(Bytes);
  else if (const auto Request = wire::decode<ExpandRequest>(Bytes))
    Reply = wire::encode(expand(*Request));
  if (!Reply)
    return llvm::createStringError("this is no request of gpuinstr's runtime");
  llvm::outs() << *Reply;
  return llvm::Error::success();
}

llvm::Error showTwins(const std::string &Path, const std::string &Options) {
  const auto Input = llvm::MemoryBuffer::getFile(Path);
  if (!Input)
    return llvm::createFileError(Path, Input.getError());
  llvm::Expected<Unit> Code =
      expandWithoutDevice({(*Input)->getBuffer().str(), Options});
  if (!Code)
    return llvm::createFileError(Path, Code.takeError());
  const TwinProgram Made = writeTwins({*Code}, {});
  if (!Made.Refusal.empty())
    return llvm::createFileError(Path, llvm::createStringError(Made.Refusal));
  llvm::outs() << Made.Units.front().Source;
  for (const KernelTwin &Kernel : Made.Kernels)
    if (!Kernel.Refusal.empty())
      llvm::outs() << "// " << Kernel.Name << " has no twin: " << Kernel.Refusal
                   << '\n';
  return llvm::Error::success();
}

} // namespace gpuinstr::opencl
