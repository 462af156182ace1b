#include "cuda/counters/CallEffects.h"

namespace gpuinstr::cuda {
namespace {

/// By name, so that those newer than our headers are recognised.
Effect effectOf(std::string_view Function) {
  constexpr std::pair<std::string_view, Effect> ByPrefix[] = {
      {"cuStreamBeginCapture", Effect::BeginsCapture},
      {"cuStreamBeginRecapture", Effect::BeginsCapture},
      {"cuStreamEndCapture", Effect::EndsCapture},
      {"cuCtxDestroy", Effect::MayEndContext},
      {"cuCtxDetach", Effect::MayEndContext},
      {"cuGreenCtxDestroy", Effect::MayEndContext},
      {"cuDevicePrimaryCtxRelease", Effect::MayEndContext},
      {"cuDevicePrimaryCtxReset", Effect::MayEndContext},
      {"cuGraphInstantiate", Effect::InstantiatesGraph},
      {"cuGraphDestroyNode", Effect::DestroysNode},
      {"cuGraphDestroy", Effect::DestroysGraph},
      {"cuGraphExecGet", Effect::None},
      {"cuGraphExec", Effect::ChangesGraph},
      {"cuGraphNodeSetEnabled", Effect::ChangesGraph}};
  for (const auto &[Prefix, Does] : ByPrefix)
    if (Function.substr(0, Prefix.size()) == Prefix)
      return Does;
  return Effect::None;
}

} // namespace

std::string_view loadedModule(CUpti_CallbackId Id,
                              const CUpti_ResourceData &Data) {
  if (Id != CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return {};
  const auto &Module =
      *static_cast<const CUpti_ModuleResourceData *>(Data.resourceDescriptor);
  return {Module.pCubin, Module.pCubin ? Module.cubinSize : 0};
}

void CallEffects::enable(const Cupti &Tracing,
                         CUpti_SubscriberHandle Subscriber) {
  for (CUpti_CallbackId Id = 1; Id < ById.size(); ++Id) {
    const char *Name = nullptr;
    if (!Tracing.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, Id, &Name) && Name)
      ById[Id] = effectOf(Name);
    if (ById[Id] != Effect::None)
      Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API, Id);
  }
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED})
    Tracing.EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
}

} // namespace gpuinstr::cuda
