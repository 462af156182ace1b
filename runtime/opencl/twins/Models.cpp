#include "opencl/twins/Models.h"

namespace gpuinstr::opencl {
namespace {

constexpr cl_uint Nvidia = 0x10de;
constexpr cl_uint Amd = 0x1002;
/// CL_DEVICE_LOCAL_MEM_BANKS_AMD, which older headers lack.
constexpr cl_device_info BanksOfAmd = 0x4048;

struct Finding {
  uint32_t Value;
  const char *Basis;

  std::string text(const std::string &What) const {
    return std::to_string(Value) + What + " (" + Basis + ")";
  }
};
constexpr const char *Told = "as the driver says";
constexpr const char *Documented = "as NVIDIA documents";
constexpr const char *Assumed = "assumed";

template <typename Value>
Value deviceFact(const BuildTarget &For, cl_device_info Name) {
  return query<Value>(For.Api.GetDeviceInfo, For.Device, Name).value_or(0);
}

// A CPU's sub-groups say nothing of which work-items share an instruction.
Finding subGroupOf(const BuildTarget &For, cl_kernel Kernel,
                   size_t GroupItems) {
  if (For.isGpu() && For.Api.GetKernelSubGroupInfo &&
      deviceFact<cl_uint>(For, CL_DEVICE_MAX_NUM_SUB_GROUPS))
    if (const size_t Size =
            query<size_t>(For.Api.GetKernelSubGroupInfo, Kernel, For.Device,
                          CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                          sizeof GroupItems, &GroupItems)
                .value_or(0);
        Size && Size < GroupItems)
      return {static_cast<uint32_t>(Size), Told};
  return {std::max<uint32_t>(
              query<size_t>(For.Api.GetKernelWorkGroupInfo, Kernel, For.Device,
                            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
                  .value_or(1),
              1),
          "the multiple that the driver prefers"};
}

Finding sectorOf(const BuildTarget &For, cl_uint Vendor) {
  const auto Line =
      deviceFact<cl_uint>(For, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);
  return Vendor == Nvidia ? Finding{32, Documented}
         : Line           ? Finding{Line, "the device's cache line"}
                          : Finding{64, Assumed};
}

Finding banksOf(const BuildTarget &For, cl_uint Vendor) {
  if (!For.isGpu() || deviceFact<cl_device_local_mem_type>(
                          For, CL_DEVICE_LOCAL_MEM_TYPE) != CL_LOCAL)
    return {0, ""};
  const cl_uint Banks =
      Vendor == Amd ? deviceFact<cl_uint>(For, BanksOfAmd) : 0;
  return Banks ? Finding{Banks, Told}
               : Finding{32, Vendor == Nvidia ? Documented : Assumed};
}

} // namespace

DeviceModel modelOf(const BuildTarget &For, cl_kernel Kernel,
                    uint64_t GroupItems, Catalog &Names) {
  constexpr const char *Given = "given";
  const std::optional<DeviceModel> &Chosen = currentRun().Options.MetricsModel;
  const cl_uint Vendor =
      For.isGpu() ? deviceFact<cl_uint>(For, CL_DEVICE_VENDOR_ID) : 0;
  const Finding Size = Chosen ? Finding{Chosen->SubGroupSize, Given}
                              : subGroupOf(For, Kernel, GroupItems);
  const Finding Sector =
      Chosen ? Finding{Chosen->SectorBytes, Given} : sectorOf(For, Vendor);
  const Finding Banks =
      Chosen ? Finding{Chosen->Banks, Given} : banksOf(For, Vendor);
  TextBuffer Buffer;
  Names.note("on the " +
             std::string(queryText(For.Api.GetDeviceInfo, For.Device,
                                   CL_DEVICE_NAME, Buffer)) +
             ", probes take a sub-group to have " + Size.text(" work-items") +
             ", a sector of global memory " + Sector.text(" bytes") +
             ", and local memory " +
             (Banks.Value ? Banks.text(" banks of 4 bytes") : "no banks"));
  return {Size.Value, Sector.Value, Banks.Value};
}

} // namespace gpuinstr::opencl
