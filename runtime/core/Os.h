// The runtime's calls to the operating system, but for those with which Job.h
// finds a launcher. A port to another system implements these two headers.
#ifndef GPUINSTR_RUNTIME_CORE_OS_H
#define GPUINSTR_RUNTIME_CORE_OS_H

#include "core/HotPath.h"
#include "core/LambdaRef.h"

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
std::string threadName();
/// Whether the program is setuid or the like, so that its environment is
/// another user's.
bool hasRaisedPrivileges();
/// Differs among live threads, and takes no call to find; 0 where it would.
inline uintptr_t threadMark() {
  uintptr_t Mark = 0;
#ifdef __x86_64__
  __asm__ volatile("mov %%fs:0, %0" : "=r"(Mark));
#endif
  return Mark;
}
/// Call on the main thread, to spare the function below the opening of a file.
void watchMainThread();
/// False on the main thread, and once that has ended.
bool mainThreadRunsElsewhere();
uint64_t randomWord();
std::string hostName();
std::string executablePath();
std::string absolutePath(const std::string &Path);

/// Once, when the runtime is loaded.
void rememberSandbox(bool TrustsLaterFilters);
/// False once the program has put this thread under a filter of system calls:
/// only trying would tell whether an open is allowed, and it could be fatal.
bool mayOpenFiles();

const char *const *environment();
/// Safe while other threads read the environment, which setenv is not.
void exportVariable(std::string_view Name, std::string_view Value);

/// Notes which file standard error is, so that writeError never writes into
/// one that the program has since opened under the same number.
void rememberStandardError();
void writeError(std::string_view Text);
std::string describeError(int Error);

/// A program may lose the right to open the path, or close descriptors that it
/// does not know. So both are kept, and either is checked before it is used.
struct FileHandle {
  std::string Path;
  uint64_t Device = 0;
  uint64_t Inode = 0;
  int Kept = -1;
  /// Whether only this host has the file system.
  bool IsLocal = false;
};

/// Grows the table of descriptors ahead of need. Once a process has threads,
/// that takes over 10 ms.
void makeRoomForDescriptor();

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
int mapNewRange(FileHandle &File, uint64_t Offset, size_t Size, void *&Mapping);
/// Lets other hosts see what was written through mappings. On a local file
/// system it does nothing.
int flushForOtherHosts(FileHandle &File);
/// Takes the page faults of a mapping all at once, which is quicker.
void prepareForWriting(void *Mapping, size_t Size);
/// Lets go of the pages of a file's mapping. The file keeps their contents.
void releasePages(void *Mapping, size_t Size);
/// Zeros, which take no memory until they are written. Null on failure.
void *mapZeros(size_t Size);
void unmap(void *Mapping, size_t Size);
void removeFile(FileHandle &File);
size_t pageSize();
/// Whether that byte can be read. A page that could is not asked about again.
bool isReadable(const void *Address);
/// The most that a PCI device's link carries in one direction; 0 if unknown.
uint64_t linkBytesPerSecond(unsigned Domain, unsigned Bus, unsigned Device);

struct AddressRange {
  uintptr_t Begin = 0;
  uintptr_t End = 0;

  bool holds(uintptr_t Address) const { return Address - Begin < End - Begin; }
};

/// Once, when the runtime is loaded.
void rememberMainThread();
/// False if another thread loaded the runtime.
bool knowsMainThread();
/// While files may be opened, and before threadStack.
void rememberMainStack();
AddressRange threadStack();
inline uintptr_t stackPointer() {
  uintptr_t Pointer = 0;
#if defined(__x86_64__)
  __asm__ volatile("mov %%rsp, %0" : "=r"(Pointer));
#elif defined(__aarch64__)
  __asm__ volatile("mov %0, sp" : "=r"(Pointer));
#else
  Pointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
#endif
  return Pointer;
}
/// On a large stack of the runtime's own, unless none can be had.
void runOnSpareStack(LambdaRef<> Body);
/// Goes back from a spare stack, if need be. Body must need little room.
void runOnProgramStack(LambdaRef<> Body);
/// Asks the kernel whether the word at Address can be read. Keeps errno.
bool isReadable(uintptr_t Address);
/// Copies memory that another thread may unmap at any time. False if it is not
/// there, or if the system forbids such a copy.
bool copyIfMapped(void *To, uintptr_t From, size_t Size);
/// Where a frame would be, had the thread not changed to a spare stack.
GPUINSTR_SIDE_PATH uintptr_t placeOnProgramStack(uintptr_t Address);
/// False for an address that is not mapped, or is a static variable's.
bool mayBeOnHeap(uintptr_t Address);

/// What a function with a frame pointer stores at that pointer.
struct FrameRecord {
  const FrameRecord *Caller;
  uintptr_t ReturnAddress;
};

/// Follows unwind tables, for stacks without frame pointers. Innermost first.
size_t unwindStack(uintptr_t *Addresses, size_t Capacity);

/// How to get from a function's frame to its caller's, at one return address.
struct FrameRule {
  enum Base : uint8_t {
    None,
    StackPointer,
    FramePointer,
    /// The function has aligned its stack. The caller's stack pointer is stored
    /// at Offset from the frame pointer, which points at the caller's.
    Realigned,
    /// The function has no caller, or no unwind table.
    Outermost,
    /// Only unwindStack can pass this frame.
    Complex
  };

  /// The caller's stack pointer is at this offset from the register From.
  Base From = None;
  int32_t Offset = 0;
  /// Where the caller's frame pointer is saved, from the caller's stack
  /// pointer. It is 0 if the register still holds it.
  int16_t SavedFramePointer = 0;

  explicit operator bool() const { return From != None; }
};
/// Reads the unwind tables. The answer is always Complex, except on x86-64.
FrameRule frameRuleAt(uintptr_t ReturnAddress);

/// Whether an exception is in flight in the program's own C++ library.
bool programIsUnwinding();

struct LoadedModule {
  std::string Path;
  std::string BuildId;
  uintptr_t LoadBias = 0;
  AddressRange Code;
  /// It is known to stay loaded until the process ends.
  bool IsPermanent = false;
};
/// How many modules have been unloaded so far.
uint64_t modulesUnloaded();
/// Changes whenever a module is loaded or unloaded.
uint64_t moduleGeneration();
std::vector<LoadedModule> loadedModules();

/// What the loader knows of a module's symbols.
class ModuleTables {
public:
  /// Empty for the program.
  virtual std::string_view path() const = 0;
  /// As those who need it call it.
  virtual std::string_view name() const = 0;
  virtual bool holds(const void *Address) const = 0;
  virtual bool needs(std::string_view Library) const = 0;
  /// Null unless it exports that name.
  virtual void *definition(std::string_view Name) const = 0;
  virtual bool imports(std::string_view Name) const = 0;
  /// Not weakly, as all probed code imports the loader's functions.
  virtual bool mustImport(std::string_view Name) const = 0;
  /// The words through which it calls the imported function of that name.
  virtual std::vector<void **> importSlots(std::string_view Name) const = 0;
  virtual AddressRange code() const = 0;
  /// The PROT_ bits of an address that it holds, once it is relocated.
  virtual int protectionOf(const void *Address) const = 0;

protected:
  ~ModuleTables() = default;
};
/// In the order of loading. Visit must not load or unload one.
void forEachModule(LambdaRef<const ModuleTables &> Visit);
/// The first loaded module's export of that name, or null. Unlike findSymbol,
/// it also looks in libraries that were loaded privately.
void *firstDefinition(std::string_view Name);
/// Stores a pointer in a table, even one that the loader has made read-only.
bool overwritePointer(void **Place, void *Value);

struct Redirection {
  const char *Function;
  void *To;
};
/// Sends a module's calls of imported functions elsewhere. It applies to each
/// loaded module whose name starts with NameStart. To find the real functions,
/// use firstDefinition.
void redirectImports(const std::vector<Redirection> &List,
                     std::string_view NameStart = {});
/// The names of all that a module's file defines, unless it is stripped.
void forEachFunctionIn(const std::string &Path,
                       LambdaRef<std::string_view> Visit);

/// While one lives, uses of the loader leave the program's dlerror as it was.
/// That takes glibc 2.34 or later.
class KeptLoaderError {
public:
  KeptLoaderError();
  ~KeptLoaderError();
  KeptLoaderError(const KeptLoaderError &) = delete;
  KeptLoaderError &operator=(const KeptLoaderError &) = delete;

private:
  void **Place;
  void *Programs;
};

/// While one lives, calls of rand leave the program's sequence as it was.
class KeptRandomNumbers {
public:
  KeptRandomNumbers();
  ~KeptRandomNumbers();
  KeptRandomNumbers(const KeptRandomNumbers &) = delete;
  KeptRandomNumbers &operator=(const KeptRandomNumbers &) = delete;
};

struct FileVersion {
  uint64_t Size = 0;
  uint64_t ModifiedNs = 0;
};
FileVersion fileVersion(const std::string &Path);
/// The first line of each file in the folder whose name has that ending.
std::vector<std::string> firstLinesIn(const std::string &Folder,
                                      std::string_view Ending);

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

/// Runs a program to its end, and returns what it printed if it succeeded. The
/// user's program gets no signal for it, and cannot wait for it by mistake.
/// Variables, as NAME=VALUE, override the environment's.
std::optional<std::string> outputOfHelper(std::vector<std::string> Words,
                                          std::vector<std::string> Variables,
                                          std::string_view Input);

void runInForkedChild(void (*Handler)());
void runAroundFork(void (*Before)(), void (*AfterInParent)());
/// Before every exit handler and static destructor, if the main thread exits.
/// Does nothing when called from another thread, or a second time.
void runWhenExitStarts(void (*Handler)(void *));
/// Before the exit handlers that are registered so far.
void runAtExit(void (*Handler)());
/// Calls Handler(Value) when this thread ends. One Handler serves all threads.
void runAtThreadExit(void (*Handler)(void *), void *Value);
/// The thread is detached, and takes none of the program's signals.
bool startBackgroundThread(void *(*Body)(void *), void *Argument);

} // namespace gpuinstr::os

#endif
