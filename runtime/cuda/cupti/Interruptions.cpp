#include "cuda/cupti/Interruptions.h"

#include "core/Os.h"

#include <array>
#include <utility>

namespace gpuinstr::cuda {
namespace {

InterruptionHandlers Interrupted;
void (*RealExit)(int);

void exitAfterHandler(int Status) {
  Interrupted.BeforeQuickExit();
  RealExit(Status);
}

/// A client of CUPTI's tracing starts with one of these.
constexpr std::array ClientFunctions = {
    "cuptiSubscribe",
    "cuptiSubscribe_v2",
    "cuptiActivityRegisterCallbacks",
    "cuptiActivityRegisterTimestampCallback",
    "cuptiActivityEnable",
    "cuptiFinalize"};
/// None has more than four parameters, and each of those fits in a register.
using ClientFunction = int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
std::array<ClientFunction, ClientFunctions.size()> RealClientFunctions;

template <size_t Index>
int callAfterHandler(uintptr_t A, uintptr_t B, uintptr_t C, uintptr_t D) {
  Interrupted.BeforeOtherClient();
  return RealClientFunctions[Index](A, B, C, D);
}

template <size_t... Indices>
std::vector<os::Redirection> redirections(void *CuptiLibrary,
                                          std::index_sequence<Indices...>) {
  std::vector<os::Redirection> List;
  RealExit = reinterpret_cast<void (*)(int)>(os::firstDefinition("_exit"));
  if (RealExit)
    for (const char *Name : {"_exit", "_Exit"})
      List.push_back({Name, reinterpret_cast<void *>(&exitAfterHandler)});
  constexpr std::array Hooks = {&callAfterHandler<Indices>...};
  for (size_t I = 0; I < Hooks.size(); ++I)
    // A program that has another CUPTI loaded too must keep its calls to that.
    if (os::bindSymbol(CuptiLibrary, ClientFunctions[I],
                       RealClientFunctions[I]) &&
        os::firstDefinition(ClientFunctions[I]) ==
            reinterpret_cast<void *>(RealClientFunctions[I]))
      List.push_back({ClientFunctions[I], reinterpret_cast<void *>(Hooks[I])});
  return List;
}

} // namespace

void watchForInterruptions(InterruptionHandlers Given, void *CuptiLibrary) {
  static const std::vector<os::Redirection> *const List = [&] {
    Interrupted = Given;
    return new std::vector(redirections(
        CuptiLibrary, std::make_index_sequence<ClientFunctions.size()>()));
  }();
  static uint64_t Generation = 0;
  if (const uint64_t Now = os::moduleGeneration();
      std::exchange(Generation, Now) != Now)
    os::redirectImports(*List);
}

} // namespace gpuinstr::cuda
