#include "opencl/twins/Build.h"

#include "contract/OpenCLPeaks.h"
#include "opencl/twins/Helpers.h"

namespace gpuinstr::opencl {
namespace {

constexpr const char *Rewriter = "gpuinstr-rewrite";
constexpr const char *NoRewriter =
    "gpuinstr-rewrite gave no answer; it must be of the runtime's release, and "
    "be installed with it or on PATH";

Owned<cl_program> programOf(const BuildTarget &For, const std::string &Source) {
  const char *Text = Source.c_str();
  return Owned<cl_program>(
      For.Api.CreateProgramWithSource(For.Context, 1, &Text, nullptr, nullptr));
}

std::optional<std::string> answerOf(const BuildTarget &For,
                                    const Compilation &Question) {
  // NVIDIA's compiler calls rand.
  const os::KeptRandomNumbers Kept;
  constexpr unsigned LongestMs = 20'000;
  const Library &Api = For.Api;
  const Owned<cl_program> Program = programOf(For, Question.Source);
  if (!Program || Api.BuildProgram(Program.get(), 1, &For.Device,
                                   Question.Options.c_str(), nullptr, nullptr))
    return std::nullopt;
  const Owned<cl_kernel> Kernel(
      Api.CreateKernel(Program.get(), QuestionKernel, nullptr));
  const Owned<cl_command_queue> Queue(
      Api.CreateCommandQueue(For.Context, For.Device, 0, nullptr));
  const Owned<cl_mem> Buffer(
      Api.CreateBuffer(For.Context, 0, AnswerBytes, nullptr, nullptr));
  cl_mem Argument = Buffer.get();
  const size_t One = 1;
  cl_event Ran = nullptr;
  if (!Kernel || !Queue || !Buffer ||
      Api.SetKernelArg(Kernel.get(), 0, sizeof(cl_mem),
                       static_cast<void *>(&Argument)) ||
      Api.EnqueueNDRangeKernel(Queue.get(), Kernel.get(), 1, nullptr, &One,
                               &One, 0, nullptr, &Ran))
    return std::nullopt;
  const Owned<cl_event> Event(Ran);
  std::string Text(AnswerBytes, '\0');
  if (Api.Flush(Queue.get()) || pollFor(Api, Ran, LongestMs) != CL_COMPLETE ||
      Api.EnqueueReadBuffer(Queue.get(), Argument, CL_TRUE, 0, Text.size(),
                            Text.data(), 0, nullptr, nullptr))
    return std::nullopt;
  const size_t End = Text.find('\0');
  return End && End != std::string::npos ? std::optional(Text.substr(0, End))
                                         : std::nullopt;
}

std::string failureOf(const BuildTarget &For, cl_program Program,
                      cl_int Status) {
  constexpr size_t LongestLine = 160;
  TextBuffer Buffer;
  const std::string_view Log = queryText(
      [&](cl_program Own, auto... Rest) {
        return Own ? For.Api.GetProgramBuildInfo(Own, For.Device, Rest...)
                   : CL_INVALID_PROGRAM;
      },
      Program, CL_PROGRAM_BUILD_LOG, Buffer);
  const std::string_view Error =
      Log.substr(std::min(Log.find("error"), Log.size()));
  return "the device's compiler refused its twin (" +
         (Error.empty() ? "status " + std::to_string(Status)
                        : std::string(Error.substr(
                              0, std::min(Error.find('\n'), LongestLine)))) +
         ")";
}

uint64_t hashOf(const Recipe &From) {
  uint64_t Hash = 0;
  for (const std::string &Unit : From.Units)
    Hash = hashBytes(Unit.data(), Unit.size(), Hash);
  return Hash;
}

} // namespace

Recipe expandSource(const BuildTarget &For, Compilation Given,
                    std::vector<SourceFile> Headers) {
  TextBuffer Buffer;
  ExpandRequest Request{std::move(Given),
                        std::move(Headers),
                        identityOf(For.Device, For.Api.GetDeviceInfo),
                        std::string(queryText(For.Api.GetDeviceInfo, For.Device,
                                              CL_DEVICE_EXTENSIONS, Buffer)),
                        {}};
  while (auto Reply = ask<ExpandReply>({Rewriter, ExpandOption}, Request)) {
    if (Reply->Question.Source.empty())
      return {Reply->Refusal, {std::move(Reply->Unit)}, os::absolutePath(".")};
    const std::optional<std::string> Text = answerOf(For, Reply->Question);
    if (!Text)
      return {"the device did not run the kernel that tells of its macros"};
    Request.Answers.push_back({std::move(Reply->Question), *Text});
  }
  return {NoRewriter};
}

Build::Build(Recipe From) : From(std::move(From)), Hash(hashOf(this->From)) {}

std::shared_ptr<const TwinProgram> Build::twins(const BuildTarget &For) {
  const std::lock_guard Guard(Lock);
  if (!Made)
    Made = std::make_shared<const TwinProgram>(make(For));
  return Made;
}

TwinProgram Build::make(const BuildTarget &For) {
  if (!From.Refusal.empty())
    return {From.Refusal};
  TwinProgram Twins =
      ask<TwinProgram>({Rewriter, TwinOption},
                       TwinRequest{From.Units,
                                   currentRun().Options.MetricsAllBlocks,
                                   !For.isGpu()})
          .value_or(TwinProgram{NoRewriter});
  if (!Twins.Refusal.empty())
    return Twins;
  const os::KeptRandomNumbers Kept;
  std::vector<Owned<cl_program>> Parts;
  std::vector<cl_program> Handles;
  for (const Compilation &Unit : std::exchange(Twins.Units, {})) {
    cl_program Next = Parts.emplace_back(programOf(For, Unit.Source)).get();
    Handles.push_back(Next);
    const char *Options = Unit.Options.c_str();
    if (const cl_int Status =
            !Next ? CL_OUT_OF_HOST_MEMORY
            : From.LinkOptions
                ? For.Api.CompileProgram(Next, 1, &For.Device, Options, 0,
                                         nullptr, nullptr, nullptr, nullptr)
                : For.Api.BuildProgram(Next, 1, &For.Device, Options, nullptr,
                                       nullptr))
      return {failureOf(For, Next, Status)};
  }
  cl_int Status = CL_SUCCESS;
  if (From.LinkOptions)
    Program.reset(For.Api.LinkProgram(
        For.Context, 1, &For.Device, From.LinkOptions->c_str(), Handles.size(),
        Handles.data(), nullptr, nullptr, &Status));
  else
    Program = std::move(Parts.at(0));
  return Status ? TwinProgram{failureOf(For, Program.get(), Status)} : Twins;
}

} // namespace gpuinstr::opencl
