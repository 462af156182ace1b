// Every call that the runtime makes to the operating system. A port to another
// system implements this header and nothing else.
#ifndef GPUINSTR_RUNTIME_CORE_OS_H
#define GPUINSTR_RUNTIME_CORE_OS_H

#include "core/HotPath.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuinstr::os {

uint64_t monotonicNs();
uint64_t unixNs();
/// The processor's counter, and whether the monotonic clock is made from it.
inline uint64_t ticks() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}
bool ticksAreSteady();
void sleepMs(unsigned Milliseconds);

uint64_t processId();
uint64_t parentProcessId();
uint64_t processStartMark();
uint64_t threadId();
/// Differs among live threads, and takes no call to find; 0 where it would.
inline uintptr_t threadMark() {
  uintptr_t Mark = 0;
#ifdef __x86_64__
  __asm__ volatile("mov %%fs:0, %0" : "=r"(Mark));
#endif
  return Mark;
}
/// False on the main thread, and once that has ended.
bool mainThreadRunsElsewhere();
uint64_t randomWord();
std::string hostName();
std::string executablePath();
std::string absolutePath(const std::string &Path);

const char *const *environment();
/// Safe while other threads read the environment, which setenv is not.
void exportVariable(std::string_view Name, std::string_view Value);

/// Notes which file standard error is, so that writeError never writes into
/// one that the program has since opened under the same number.
void rememberStandardError();
void writeError(std::string_view Text);
std::string describeError(int Error);

/// No descriptor is kept: programs close descriptors that they do not know.
struct FileHandle {
  std::string Path;
  uint64_t Device = 0;
  uint64_t Inode = 0;
};

/// Held open, so that it cannot be swapped for a link once it is checked.
/// Here and below, an int is 0 or an error for describeError.
class Folder {
public:
  Folder() = default;
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder();

  /// Makes what is missing of an absolute path. Fails with ELOOP at another
  /// user's symbolic link, and at any link from the part named Guarded on.
  int make(const std::string &Absolute, std::string_view Guarded);
  /// The name appears with Start already in it. Fails with EEXIST rather than
  /// touch what is there, a link included.
  int createFile(const std::string &Name, std::string_view Start,
                 FileHandle &File) const;

private:
  int enter(const std::string &Name, bool FollowsOwnLinks);

  std::string Path;
  int Number = -1;
};

/// Reserves disk space first, so that a full disk cannot fault the mapping.
int mapNewRange(const FileHandle &File, uint64_t Offset, size_t Size,
                void *&Mapping);
/// Takes the page faults of a mapping all at once, which is quicker.
void prepareForWriting(void *Mapping, size_t Size);
/// Zeros, which take no memory until they are written. Null on failure.
void *mapZeros(size_t Size);
void unmap(void *Mapping, size_t Size);
void removeFile(const FileHandle &File);
size_t pageSize();
/// The most that a PCI device's link carries in one direction; 0 if unknown.
uint64_t linkBytesPerSecond(unsigned Domain, unsigned Bus, unsigned Device);

struct AddressRange {
  uintptr_t Begin = 0;
  uintptr_t End = 0;
};
AddressRange threadStack();
/// False for an address that is not mapped, or is a static variable's.
bool mayBeOnHeap(uintptr_t Address);

/// What a function with a frame pointer stores at that pointer.
struct FrameRecord {
  const FrameRecord *Caller;
  uintptr_t ReturnAddress;
};

/// Follows unwind tables, for stacks without frame pointers. Innermost first.
size_t unwindStack(uintptr_t *Addresses, size_t Capacity);

/// Whether an exception is in flight in the program's own C++ library.
bool programIsUnwinding();

struct LoadedModule {
  std::string Path;
  std::string BuildId;
  uintptr_t LoadBias = 0;
  AddressRange Code;
};
/// Changes whenever a module is loaded or unloaded.
uint64_t moduleGeneration();
std::vector<LoadedModule> loadedModules();

struct FileVersion {
  uint64_t Size = 0;
  uint64_t ModifiedNs = 0;
};
FileVersion fileVersion(const std::string &Path);

/// Never unloaded; null on failure.
void *openLibrary(const std::string &Name);
void *findLoadedLibrary(const std::string &Name);
/// With a null library, searches the whole process.
void *findSymbol(void *Library, const char *Name);
/// The shared library that holds this code; none if the program does.
std::optional<std::string> libraryHolding(const void *Code);
inline std::optional<std::string> ownLibraryPath() {
  return libraryHolding(reinterpret_cast<void *>(&libraryHolding));
}

template <typename Function>
bool bindSymbol(void *Library, const char *Name, Function *&Pointer) {
  Pointer = reinterpret_cast<Function *>(findSymbol(Library, Name));
  return Pointer != nullptr;
}

void runInForkedChild(void (*Handler)());
void runAroundFork(void (*Before)(), void (*AfterInParent)());
/// Before every exit handler and static destructor, if the main thread exits.
/// Does nothing when called from another thread.
void runWhenExitStarts(void (*Handler)(void *));
/// Before the exit handlers that are registered so far.
void runAtExit(void (*Handler)());
/// Calls Handler(Value) when this thread ends. One Handler serves all threads.
void runAtThreadExit(void (*Handler)(void *), void *Value);
/// The thread is detached, and takes none of the program's signals.
bool startBackgroundThread(void *(*Body)(void *), void *Argument);

} // namespace gpuinstr::os

#endif
