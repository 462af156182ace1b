#include "opencl/Library.h"

#include <memory>

namespace gpuinstr::opencl {

namespace {

/// Null unless the module has every function.
std::unique_ptr<Library> bindTo(const os::ModuleTables &Module) {
  const auto Bind = [&](const char *Name, auto &Function) {
    Function = reinterpret_cast<std::decay_t<decltype(Function)>>(
        Module.definition(Name));
    return Function != nullptr;
  };
  Library Api;
#define GPUINSTR_BIND(Name)                                                    \
  if (!Bind("cl" #Name, Api.Name))                                             \
    return nullptr;
  GPUINSTR_OPENCL_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
#define GPUINSTR_BIND(Name) Api.CanRunTwins &= Bind("cl" #Name, Api.Name);
  GPUINSTR_OPENCL_TWIN_FUNCTIONS(GPUINSTR_BIND)
#undef GPUINSTR_BIND
  Bind("clGetKernelSubGroupInfo", Api.GetKernelSubGroupInfo);
  Bind("clCreateCommandQueueWithProperties", Api.CreateQueue);
  Bind("clSetEventCallback", Api.SetEventCallback);
  Bind("clGetMemObjectInfo", Api.GetMemObjectInfo);
  Api.Path = Module.path();
  Api.Name = Module.name();
  return std::make_unique<Library>(std::move(Api));
}

std::unique_ptr<Library> findLibrary() {
  std::unique_ptr<Library> Loader;
  std::unique_ptr<Library> Other;
  bool ProgramNeedsIt = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    if (!Loader && Module.name().rfind("libOpenCL", 0) == 0)
      Loader = bindTo(Module);
    // A driver that is linked directly loads parts of itself. A mock does not.
    else if (!Other && Module.mustImport("dlopen"))
      Other = bindTo(Module);
  });
  std::unique_ptr<Library> Found = std::move(Loader ? Loader : Other);
  if (!Found || Found->Path.empty())
    return Found;
  os::forEachModule([&](const os::ModuleTables &Module) {
    ProgramNeedsIt |= Module.path().empty() && Module.needs(Found->Name);
  });
  // Otherwise it could be unloaded while we hold its events.
  if (!ProgramNeedsIt)
    os::findLoadedLibrary(Found->Path);
  return Found;
}

} // namespace

bool Library::exports(const void *Function, std::string_view AsName) const {
  bool Found = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    Found |= Module.path() == Path && Module.definition(AsName) == Function;
  });
  return Found;
}

const Library *Library::load() {
  // No lock is held across the loader, which may be running a constructor that
  // has hit a probe on another thread.
  std::unique_ptr<Library> Api = findLibrary();
  if (const Library *None = nullptr;
      Api && Loaded.compare_exchange_strong(None, Api.get()))
    return Api.release();
  return Loaded;
}

} // namespace gpuinstr::opencl
