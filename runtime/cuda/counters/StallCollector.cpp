// Why warps wait at each instruction, from PC sampling.
#include "cuda/counters/Collector.h"

#include <array>
#include <map>

namespace gpuinstr::cuda {
namespace {

class StallCollector final : public Collector {
public:
  explicit StallCollector(const ProfilerApi &Api) : Api(Api) {}

  // Tracing cannot be switched on again while this is attached.
  bool excludesTracing() const override { return false; }

  CUptiResult attach(CUcontext Given) override {
    Context = Given;
    auto Enable = parameters<CUpti_PCSamplingEnableParams>();
    CUptiResult Result = Api.PCSamplingEnable(&Enable);
    IsEnabled = !Result;
    if (!Result)
      Result = learnReasons();
    return Result ? Result : configure();
  }

  void detach() override {
    auto Disable = parameters<CUpti_PCSamplingDisableParams>();
    if (IsEnabled)
      Api.PCSamplingDisable(&Disable);
    IsEnabled = false;
  }

  CUptiResult start(const metrics::Group *, PassState &) override {
    auto Start = parameters<CUpti_PCSamplingStartParams>();
    return Api.PCSamplingStart(&Start);
  }

  CUptiResult stop(PassState &, Readings &Into) override {
    auto Stop = parameters<CUpti_PCSamplingStopParams>();
    auto More = parameters<CUpti_PCSamplingGetDataParams>();
    More.pcSamplingData = &Data;
    // Stopping fills the buffer once.
    CUptiResult Result = Api.PCSamplingStop(&Stop);
    // The shortest kernels are mostly the profiler's own instructions.
    constexpr uint64_t FewSamples = 2000;
    const bool HasGaps = Data.hardwareBufferFull ||
                         Data.droppedSamples + Data.nonUsrKernelsTotalSamples >
                             Data.totalSamples / 2 + FewSamples;
    for (; !Result && Data.totalNumPcs; Result = Api.PCSamplingGetData(&More))
      read(Into);
    // A reason that is missing from this launch must still count in its mean.
    if (!Into.Instructions.empty())
      for (const auto &[Index, Name] : Reasons)
        Into.Instructions.push_back({0, "", 0, Name, 0});
    if (HasGaps || Result == CUPTI_ERROR_OUT_OF_MEMORY)
      Into.Loss = "most samples of some launches' stalls were lost: the kernel "
                  "ran for too long, or CUPTI could not place them";
    return Result == CUPTI_ERROR_OUT_OF_MEMORY ? CUPTI_SUCCESS : Result;
  }

private:
  template <typename Parameters>
  PaddedParameters<Parameters> parameters() const {
    PaddedParameters<Parameters> Result{};
    Result.size = ParameterSize<Parameters>::Value;
    Result.ctx = Context;
    return Result;
  }

  CUptiResult learnReasons() {
    size_t Count = 0;
    auto Ask = parameters<CUpti_PCSamplingGetNumStallReasonsParams>();
    Ask.numStallReasons = &Count;
    if (const CUptiResult Result = Api.PCSamplingGetNumStallReasons(&Ask))
      return Result;
    std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> Texts(Count);
    std::vector<char *> Places(Count);
    std::transform(Texts.begin(), Texts.end(), Places.begin(),
                   [](auto &Text) { return Text.data(); });
    Indices.resize(Count);
    auto Get = parameters<CUpti_PCSamplingGetStallReasonsParams>();
    Get.numStallReasons = Count;
    Get.stallReasonIndex = Indices.data();
    Get.stallReasons = Places.data();
    const CUptiResult Result = Api.PCSamplingGetStallReasons(&Get);
    for (size_t I = 0; I < Count; ++I) {
      const std::string_view Name = Places[I];
      const size_t At = Name.find(metrics::inside::StallPrefix);
      // Each reason comes again, for the cycles in which no warp issued.
      if (At != Name.npos && Name.find("_not_issued") == Name.npos)
        Reasons[Indices[I]] = Name.substr(At);
    }
    return Result;
  }

  CUptiResult configure() {
    constexpr size_t InstructionsAtOnce = 2048;
    constexpr uint32_t CyclesPerSampleLog2 = 9;
    Instructions.assign(InstructionsAtOnce, {});
    Counts.assign(InstructionsAtOnce * Indices.size(), {});
    for (size_t I = 0; I < InstructionsAtOnce; ++I) {
      Instructions[I].size = sizeof(CUpti_PCSamplingPCData);
      Instructions[I].stallReason = Counts.data() + I * Indices.size();
    }
    Data = {};
    Data.size = sizeof(CUpti_PCSamplingData);
    Data.collectNumPcs = InstructionsAtOnce;
    Data.pPcData = Instructions.data();

    std::vector<CUpti_PCSamplingConfigurationInfo> List;
#define GPUINSTR_ATTRIBUTE(Name)                                               \
  List                                                                         \
      .emplace_back(CUpti_PCSamplingConfigurationInfo{                         \
          CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##Name, {}, {}})           \
      .attributeData
    GPUINSTR_ATTRIBUTE(SAMPLING_PERIOD).samplingPeriodData = {
        CyclesPerSampleLog2};
    GPUINSTR_ATTRIBUTE(STALL_REASON).stallReasonData = {Indices.size(),
                                                        Indices.data()};
    GPUINSTR_ATTRIBUTE(HARDWARE_BUFFER_SIZE).hardwareBufferSizeData = {128
                                                                       << 20};
    GPUINSTR_ATTRIBUTE(ENABLE_START_STOP_CONTROL).enableStartStopControlData = {
        1};
    GPUINSTR_ATTRIBUTE(SAMPLING_DATA_BUFFER).samplingDataBufferData = {&Data};
    GPUINSTR_ATTRIBUTE(WORKER_THREAD_PERIODIC_SLEEP_SPAN)
        .workerThreadPeriodicSleepSpanData = {5};
#undef GPUINSTR_ATTRIBUTE
    auto Set = parameters<CUpti_PCSamplingConfigurationInfoParams>();
    Set.numAttributes = List.size();
    Set.pPCSamplingConfigurationInfo = List.data();
    return Api.PCSamplingSetConfigurationAttribute(&Set);
  }

  void read(Readings &Into) {
    for (size_t I = 0; I < std::min(Data.totalNumPcs, Instructions.size());
         ++I) {
      const CUpti_PCSamplingPCData &At = Instructions[I];
      const auto Add = [&](std::string_view Name, uint64_t Samples) {
        Into.Instructions.push_back({static_cast<uint32_t>(At.cubinCrc),
                                     At.functionName ? At.functionName : "",
                                     At.pcOffset, std::string(Name), Samples});
      };
      uint64_t All = 0;
      for (size_t J = 0; J < At.stallReasonCount; ++J) {
        const auto [Index, Samples] = At.stallReason[J];
        if (const auto Known = Reasons.find(Index); Known != Reasons.end()) {
          Add(Known->second, Samples);
          All += Samples;
        }
      }
      Add(metrics::inside::Samples, All);
    }
    Data.totalNumPcs = 0;
  }

  const ProfilerApi &Api;
  CUcontext Context = nullptr;
  bool IsEnabled = false;
  std::vector<uint32_t> Indices;
  std::map<uint32_t, std::string> Reasons;
  PaddedParameters<CUpti_PCSamplingData> Data{};
  std::vector<CUpti_PCSamplingPCData> Instructions;
  std::vector<CUpti_PCSamplingStallReason> Counts;
};

} // namespace

std::unique_ptr<Collector> makeStallCollector(const ProfilerApi &Api) {
  return std::make_unique<StallCollector>(Api);
}

} // namespace gpuinstr::cuda
