#include "opencl/Mocks.h"

#include "contract/SiteText.h"

#include <algorithm>

namespace gpuinstr::opencl {
namespace {

/// The module that holds a site.
struct CallingModule {
  std::string Path;
  bool LinksLibrary = false;
  bool ImportsFunction = false;
  bool LooksUpFunctions = false;
};

/// A module ahead of the library that exports a function of the library's.
struct Rival {
  std::string Name;
  bool IsProgram;
  /// As a tracing layer does, to pass the call on.
  bool LooksUpFunctions;
};

bool isNeededBy(std::string_view Library, const std::string &CallersPath) {
  bool IsNeeded = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    IsNeeded |= (Module.path().empty() || Module.path() == CallersPath) &&
                Module.needs(Library);
  });
  return IsNeeded;
}

} // namespace

const Library *Mocks::libraryOf(const char *Site, ThreadLog &Thread) {
  enum Reach : uint8_t { ToLibrary = 1, Elsewhere };
  if (!Site)
    return Library::get();
  uint64_t Id = 0;
  std::memcpy(&Id, Site, sizeof Id);
  const uint8_t Found = Thread.siteFacts().get(
      sumHash(Id, reinterpret_cast<uintptr_t>(Site)),
      [&] { return reachesLibrary(Site) ? ToLibrary : Elsewhere; });
  return Found == ToLibrary ? Library::get() : nullptr;
}

bool Mocks::reachesLibrary(const char *Site) {
  const Library *Api = Library::get();
  if (!Api) {
    Names.note("OpenCL calls are counted but have no device times: the "
               "program's OpenCL is a mock, or is not a shared library");
    return false;
  }
  std::string Function;
  site::forEachField(site::text(Site), [&](site::Tag Key, auto Value) {
    if (Key == site::Tag::Api)
      Function = Value;
  });
  if (!isReplaced(*Api, Site, Function))
    return true;
  Names.note("the program has its own " + Function + ", so those calls are " +
             "counted but have no kernel name or device time");
  return false;
}

bool Mocks::replaceQuery(const Library &Api, bool IsOfEvent, void (*Called)()) {
  const auto *Address = reinterpret_cast<const void *>(Called);
  const auto *Librarys =
      IsOfEvent ? reinterpret_cast<const void *>(Api.GetEventProfilingInfo)
                : reinterpret_cast<const void *>(Api.GetCommandQueueInfo);
  // A program that is not position-independent has addresses of its own for the
  // library's functions, so another address does not settle it.
  return Address != Librarys && isReplaced(Api, Address,
                                           IsOfEvent ? "clGetEventProfilingInfo"
                                                     : "clGetCommandQueueInfo");
}

bool Mocks::isReplaced(const Library &Api, const void *Site,
                       const std::string &Function) {
  CallingModule Caller;
  std::vector<Rival> Rivals;
  bool IsLinked = false;
  bool IsPastLibrary = false;
  bool LibraryHasIt = false;
  os::forEachModule([&](const os::ModuleTables &Module) {
    const bool NeedsLibrary = Module.needs(Api.Name);
    IsLinked |= NeedsLibrary;
    if (Module.holds(Site))
      Caller = {std::string(Module.path()), NeedsLibrary,
                Module.imports(Function), Module.mustImport("dlsym")};
    if (Module.path() == Api.Path) {
      IsPastLibrary = true;
      LibraryHasIt = Module.definition(Function);
    } else if (!IsPastLibrary && Module.definition(Function)) {
      Rivals.push_back({std::string(Module.name()), Module.path().empty(),
                        Module.mustImport("dlsym")});
    }
  });
  // A program that opens the library itself defines functions to call it by.
  // The same goes for an extension, which the library does not export.
  if (!IsLinked || !LibraryHasIt)
    return false;
  if (!Caller.ImportsFunction && Caller.LinksLibrary &&
      !Caller.LooksUpFunctions)
    return true;
  const auto IsMock = [&](const Rival &Next) {
    return Next.IsProgram || !Next.LooksUpFunctions ||
           isNeededBy(Next.Name, Caller.Path);
  };
  return (Caller.ImportsFunction &&
          std::any_of(Rivals.begin(), Rivals.end(), IsMock)) ||
         ((Caller.ImportsFunction || Caller.LinksLibrary) &&
          isDefinedIn(Caller.Path, Function));
}

bool Mocks::isDefinedIn(const std::string &Path, const std::string &Function) {
  const std::lock_guard Guard(Lock);
  const auto Place = DefinedByPath.try_emplace(Path);
  std::set<std::string> &Defined = Place.first->second;
  if (Place.second)
    os::forEachFunctionIn(Path, [&](std::string_view Name) {
      constexpr std::string_view Wrapped = "__wrap_";
      if (Name.substr(0, Wrapped.size()) == Wrapped)
        Name.remove_prefix(Wrapped.size());
      if (Name.substr(0, 2) == "cl")
        Defined.emplace(Name);
    });
  return Defined.count(Function);
}

void Mocks::noteDummy() {
  SaidDummy = true;
  Names.note("some OpenCL handles are no driver's, as a mock's are not, so "
             "calls on them are counted but have no device time");
}

} // namespace gpuinstr::opencl
