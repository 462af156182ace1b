// Declares CUPTI's parameter structs in a form that every release from 12.6 on
// accepts, whichever headers gpuinstr is built with.
#ifndef GPUINSTR_SUPPORT_CUPTIPARAMETERS_H
#define GPUINSTR_SUPPORT_CUPTIPARAMETERS_H

#include <array>
#include <cstddef>
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

/// Declares a parameter block.
#define GPUINSTR_PARAMETERS(Type, Name)                                        \
  ::gpuinstr::PaddedParameters<Type> Name{};                                   \
  Name.structSize = ::gpuinstr::ParameterSize<Type>::Value

namespace gpuinstr {

/// Adds padding after a parameter struct. CUPTI 13.2 and later write to their
/// new fields even when structSize says that the struct ends before them.
template <typename Block> struct PaddedParameters : Block {
  std::array<char, 256> ForNewerFields;
};

/// The structSize to pass for each struct. CUPTI rejects a size from a newer
/// release than its own, so these are the sizes in 12.6.
template <typename Block> struct ParameterSize;

#define GPUINSTR_ENDS_WITH(Block, Field)                                       \
  template <> struct ParameterSize<Block> {                                    \
    static constexpr size_t Value =                                            \
        offsetof(Block, Field) + sizeof(decltype(Block::Field));               \
  };
// NOLINTBEGIN(bugprone-sizeof-expression): some fields are pointers
GPUINSTR_ENDS_WITH(CUpti_Device_GetChipName_Params, pChipName)
GPUINSTR_ENDS_WITH(CUpti_Profiler_GetCounterAvailability_Params,
                   pCounterAvailabilityImage)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_Deinitialize_Params, pHostObject)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                   pMetricValues)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetConfigImageSize_Params,
                   configImageSize)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetMetricProperties_Params, metricType)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Host_Initialize_Params, pHostObject)
GPUINSTR_ENDS_WITH(CUpti_Profiler_Initialize_Params, pPriv)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                   pCounterData)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_GetCounterDataSize_Params,
                   counterDataSize)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_PopRange_Params, pRangeProfilerObject)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_PushRange_Params, pRangeName)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject)
GPUINSTR_ENDS_WITH(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsDisable_Params, numOfDroppedRecords)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsEnable_Params, enableLazyPatching)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsFlushData_Params, numOfInstances)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsGetDataProperties_Params, numOfInstances)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsSetConfig_Params, deviceIndex)
GPUINSTR_ENDS_WITH(CUpti_SassMetricsUnsetConfig_Params, deviceIndex)
GPUINSTR_ENDS_WITH(CUpti_SassMetrics_GetProperties_Params, metric)
GPUINSTR_ENDS_WITH(CUpti_GetCubinCrcParams, cubinCrc)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingConfigurationInfoParams,
                   pPCSamplingConfigurationInfo)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingDisableParams, ctx)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingEnableParams, ctx)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingGetDataParams, pcSamplingData)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingGetNumStallReasonsParams, numStallReasons)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingGetStallReasonsParams, stallReasons)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingStartParams, ctx)
GPUINSTR_ENDS_WITH(CUpti_PCSamplingStopParams, ctx)
// NOLINTEND(bugprone-sizeof-expression)
#undef GPUINSTR_ENDS_WITH

} // namespace gpuinstr

#endif
