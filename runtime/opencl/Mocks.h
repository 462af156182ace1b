// Tests put functions of their own in OpenCL's place, with handles that point
// to nothing. Those calls are counted, and otherwise left alone.
#ifndef GPUINSTR_RUNTIME_OPENCL_MOCKS_H
#define GPUINSTR_RUNTIME_OPENCL_MOCKS_H

#include "core/Process.h"
#include "opencl/Library.h"

#include <map>
#include <set>

namespace gpuinstr::opencl {

/// What cl_khr_icd 2.0 puts first, in a table that may hold nothing else.
constexpr uintptr_t NewerTableTag = 0x4f50454e434c3331;

/// Whether a handle starts with a table of functions, as every driver's does.
/// This guards the library where no symbol gives a mock away.
inline bool isDriversHandle(const void *Handle) {
  const auto WordAt = [](const void *Words, size_t Index) -> const void * {
    const uintptr_t At =
        reinterpret_cast<uintptr_t>(Words) + Index * sizeof Words;
    const auto *Word = reinterpret_cast<const void *const *>(At);
    return At % sizeof Words == 0 && os::isReadable(Word) ? *Word : nullptr;
  };
  constexpr size_t GetDeviceInfoIndex = 3;
  static std::atomic<const void *> FirstTable{nullptr};
  const void *Table = WordAt(Handle, 0);
  const void *Known = FirstTable.load(std::memory_order_relaxed);
  if (!Table || Table == Known)
    return Table != nullptr;
  if (!os::isReadable(WordAt(Table, GetDeviceInfoIndex)) &&
      reinterpret_cast<uintptr_t>(WordAt(Table, 0)) != NewerTableTag)
    return false;
  if (!Known)
    FirstTable.store(Table, std::memory_order_relaxed);
  return true;
}

class Mocks {
public:
  explicit Mocks(Catalog &Names) : Names(Names) {}

  /// The library that the calls at a site go to. Null, after a note in the
  /// report, if they go elsewhere.
  const Library *libraryOf(const char *Site, ThreadLog &Thread);
  /// Whether the clGetEventProfilingInfo or clGetCommandQueueInfo that the
  /// program has called is a mock.
  bool replaceQuery(const Library &Api, bool IsOfEvent, void (*Called)());
  /// isDriversHandle, with a note in the report if it is neither that nor null.
  bool isReal(const void *Handle) {
    if (isDriversHandle(Handle))
      return true;
    if (Handle && !SaidDummy.load(std::memory_order_relaxed))
      noteDummy();
    return false;
  }

private:
  GPUINSTR_SLOW_PATH bool reachesLibrary(const char *Site);
  /// For the calls of the module that holds Site.
  bool isReplaced(const Library &Api, const void *Site,
                  const std::string &Function);
  /// By name or through --wrap, exported or not.
  bool isDefinedIn(const std::string &Path, const std::string &Function);
  GPUINSTR_SLOW_PATH void noteDummy();

  Catalog &Names;
  std::atomic<bool> SaidDummy{false};
  std::mutex Lock;
  std::map<std::string, std::set<std::string>> DefinedByPath;
};

} // namespace gpuinstr::opencl

#endif
