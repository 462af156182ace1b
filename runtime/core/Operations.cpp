#include "core/Operations.h"

#include "contract/ApiMeanings.h"
#include "contract/SiteText.h"

namespace gpuinstr {
namespace {

/// Adds what only this call can tell to what the table says of all its kind.
Meaning meaningOf(const Call &Open, const char *Site) {
  const gpuinstr_probe &Probe = *Open.Probe;
  Meaning Means = meaningAt(Site);
  Means.Family = Probe.backend == GPUINSTR_BACKEND_CUDA ? ApiFamily::Cuda
                 : Probe.backend == GPUINSTR_BACKEND_OPENCL
                     ? ApiFamily::OpenCL
                     : ApiFamily::Annotation;
  if (Open.Between.FromDevice)
    Means.Direction = GPUINSTR_DIRECTION_PTOP;
  else if (Probe.direction != GPUINSTR_DIRECTION_INFERRED)
    Means.Direction = static_cast<uint8_t>(Probe.direction);
  Means.set(Trait::MayBlock, false);
  if (Probe.flags & GPUINSTR_BLOCKS)
    Means.set(Trait::Blocks);
  // The runtime's own stand-in probes have no size.
  if (Probe.size && Probe.size <= offsetof(gpuinstr_probe, wait_list))
    Means.set(Trait::WaitsAreUnknown);
  return Means;
}

} // namespace

Meaning meaningAt(const char *Site) {
  Meaning Found;
  site::forEachField(site::text(Site),
                     [&](site::Tag Tag, std::string_view Value) {
                       if (Tag == site::Tag::Api)
                         Found = meaningOfApi(Value);
                     });
  return Found;
}

format::OperationRecord operationOf(const Call &Open, const char *Site,
                                    bool IsLight) {
  const gpuinstr_probe &Probe = *Open.Probe;
  format::OperationRecord Operation{};
  Operation.Name = Open.Name;
  Operation.Stream = Open.streamId();
  Operation.Range = Open.Range;
  Operation.Device = Open.Device ? Open.Device->Id : 0;
  Operation.Between = Open.Between;
  Operation.Likeness = Open.Likeness;
  Operation.CallKind = static_cast<uint16_t>(Probe.kind);
  Operation.Means = meaningOf(Open, Site);
  if (Open.hasOwnWork())
    Operation.Flags |= format::ExpectsWork;
  if (Probe.flags & GPUINSTR_HAS_BYTES)
    Operation.Flags |= format::KnowsBytes;
  if (!Open.Name &&
      (Probe.kind == GPUINSTR_KIND_KERNEL || Probe.kind == GPUINSTR_KIND_COPY))
    Operation.Flags |= format::NamedByWork;
  if (IsLight &&
      (returnsAtOnce(Probe) || (Probe.flags & GPUINSTR_LAUNCHES_GRAPH)))
    Operation.Flags |= format::SamplesHostTime;
  if (Open.IsByName)
    Operation.Flags |= format::Unsampled;
  return Operation;
}

} // namespace gpuinstr
