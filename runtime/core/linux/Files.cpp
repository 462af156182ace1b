#include "core/Hash.h"
#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <utility>

namespace gpuinstr::os {
namespace {

struct stat StandardError;

class Descriptor {
public:
  /// Only a recording's owner may write it, since that controls the process.
  Descriptor(const std::string &Path, int Flags, int Folder = AT_FDCWD)
      : Number(openat(Folder, Path.c_str(), Flags | O_CLOEXEC | O_NOFOLLOW,
                      0644)) {}
  ~Descriptor() {
    if (Number >= 0)
      close(Number);
  }
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;
  int number() const { return Number; }

private:
  Uncancellable Guard;
  int Number;
};

/// A write of ours must not send the program a signal: for a reader that has
/// gone, for the limit on a file's size, or from a terminal's background.
class WriteSignalsHeld {
public:
  WriteSignalsHeld() {
    sigset_t Held;
    sigemptyset(&Held);
    for (const int Signal : {SIGPIPE, SIGXFSZ, SIGTTOU})
      sigaddset(&Held, Signal);
    pthread_sigmask(SIG_BLOCK, &Held, &Before);
    sigemptyset(&Programs);
    if (sigismember(&Before, SIGPIPE) || sigismember(&Before, SIGXFSZ))
      sigpending(&Programs);
  }
  ~WriteSignalsHeld() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }
  WriteSignalsHeld(const WriteSignalsHeld &) = delete;
  WriteSignalsHeld &operator=(const WriteSignalsHeld &) = delete;

  /// Takes away the signal that came with Error, and returns that.
  int absorb(int Error) const {
    const int Signal = Error == EPIPE ? SIGPIPE : Error == EFBIG ? SIGXFSZ : 0;
    if (Signal && !sigismember(&Programs, Signal)) {
      const timespec NoWait{};
      sigset_t Ours;
      sigemptyset(&Ours);
      sigaddset(&Ours, Signal);
      sigtimedwait(&Ours, nullptr, &NoWait);
    }
    return Error;
  }

private:
  Uncancellable Guard;
  sigset_t Before;
  /// Those that were pending already.
  sigset_t Programs;
};

int writeAt(int File, uint64_t Offset, std::string_view Bytes) {
  while (!Bytes.empty()) {
    const ssize_t Done =
        pwrite(File, Bytes.data(), Bytes.size(), static_cast<off_t>(Offset));
    if (Done == 0 || (Done < 0 && errno != EINTR))
      return Done ? errno : ENOSPC;
    Offset += std::max<ssize_t>(Done, 0);
    Bytes.remove_prefix(std::max<ssize_t>(Done, 0));
  }
  return 0;
}

/// A write makes its pages in large pieces, at under half the cost of faults.
int writeZeros(int File, uint64_t Begin, uint64_t End) {
  static std::array<char, 256 << 10> Zeros;
  int Error = 0;
  for (; !Error && Begin < End; Begin += Zeros.size())
    Error = writeAt(File, Begin,
                    {Zeros.data(), std::min(End - Begin, Zeros.size())});
  return Error;
}

int reserve(int File, bool IsLocal, uint64_t Begin, uint64_t End) {
  const WriteSignalsHeld Signals;
  // On a local disk the write reserves the space, and more sandboxes allow it.
  int Error = IsLocal ? 0 : EINTR;
  while (Error == EINTR)
    Error = posix_fallocate(File, static_cast<off_t>(Begin),
                            static_cast<off_t>(End - Begin));
  return Signals.absorb(Error ? Error : writeZeros(File, Begin, End));
}

/// One that is not listed may be shared, and so is flushed.
bool isOnLocalDisk(int File) {
  // ext2 to ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs, ramfs and overlayfs.
  constexpr std::array<uint32_t, 9> Local = {
      0xef53,     0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010,
      0xca451a4e, 0x01021994, 0x858458f6, 0x794c7630};
  struct statfs System{};
  return fstatfs(File, &System) == 0 &&
         std::count(Local.begin(), Local.end(),
                    static_cast<uint32_t>(System.f_type));
}

/// A copy under a high number, so that the program's own get their usual ones.
/// Below 0 if none is free.
int copyOutOfTheWay(int File) {
  constexpr rlim_t Highest = 1024;
  constexpr rlim_t Margin = 8;
  rlimit Limit{Highest, Highest};
  getrlimit(RLIMIT_NOFILE, &Limit);
  const rlim_t Top = std::clamp(Limit.rlim_cur, 2 * Margin, Highest);
  return fcntl(File, F_DUPFD_CLOEXEC, Top - Margin);
}

bool isOpenAs(const FileHandle &File, int Number, struct stat &Status) {
  return fstat(Number, &Status) == 0 && Status.st_dev == File.Device &&
         Status.st_ino == File.Inode;
}

/// A descriptor of the file: the kept one, or a new one if that is gone.
class Reached {
public:
  explicit Reached(FileHandle &File) : Number(File.Kept) {
    if (Number >= 0 && isOpenAs(File, Number, Status))
      return;
    File.Kept = -1;
    if (!mayOpenFiles()) {
      Error = EPERM;
      return;
    }
    Number = Again.emplace(File.Path, O_RDWR).number();
    if (Number < 0)
      Error = errno;
    else if (!isOpenAs(File, Number, Status))
      Error = ESTALE;
    else
      File.Kept = copyOutOfTheWay(Number);
  }

  int Number;
  int Error = 0;
  struct stat Status{};

private:
  Uncancellable Guard;
  std::optional<Descriptor> Again;
};

GPUINSTR_SLOW_PATH bool pageIsReadable(uintptr_t Page) {
  // MADV_POPULATE_READ, which Linux before 5.14 refuses. There, all that can be
  // told is whether the page is mapped.
  constexpr int PopulateRead = 22;
  const auto Advise = [](uintptr_t Address, int Advice) {
    return madvise(reinterpret_cast<void *>(Address & -pageSize()), 1, Advice)
               ? errno
               : 0;
  };
  if (Advise(Page, PopulateRead) == 0)
    return true;
  return Advise(stackPointer(), PopulateRead) != 0 &&
         Advise(Page, MADV_WILLNEED) != ENOMEM;
}

/// Whether a link's owner is this user, the system, or its folder's owner.
bool isTrusted(uid_t Owner, int Folder) {
  struct stat Status{};
  return Owner == 0 || Owner == geteuid() ||
         (fstat(Folder, &Status) == 0 && Owner == Status.st_uid);
}

std::string startOf(const std::string &Path) {
  if (!mayOpenFiles())
    return "";
  const Descriptor File(Path, O_RDONLY);
  std::array<char, PATH_MAX> Text{};
  return read(File.number(), Text.data(), Text.size() - 1) > 0 ? Text.data()
                                                               : "";
}

} // namespace

std::string absolutePath(const std::string &Path) {
  if (Path.rfind('/', 0) == 0)
    return Path;
  std::vector<char> Folder(PATH_MAX);
  if (!getcwd(Folder.data(), Folder.size()))
    return Path;
  const std::string Base = Folder.data();
  return Base + (Base == "/" ? "" : "/") + Path;
}

void rememberStandardError() { fstat(STDERR_FILENO, &StandardError); }

void makeRoomForDescriptor() {
  const Descriptor Any("/", O_PATH);
  if (const int Copy = copyOutOfTheWay(Any.number()); Copy >= 0)
    close(Copy);
}

void writeError(std::string_view Text) {
  constexpr int LongestWaitMs = 100;
  struct stat Now{};
  if (fstat(STDERR_FILENO, &Now) != 0 || Now.st_dev != StandardError.st_dev ||
      Now.st_ino != StandardError.st_ino)
    return;
  const WriteSignalsHeld Signals;
  // A pipe that is full may have a reader that waits for the program to end.
  pollfd Stream{STDERR_FILENO, POLLOUT, 0};
  if (!S_ISREG(Now.st_mode) && poll(&Stream, 1, LongestWaitMs) == 0)
    return;
  if (write(STDERR_FILENO, Text.data(), Text.size()) < 0)
    Signals.absorb(errno);
}

std::string describeError(int Error) {
  std::array<char, 128> Buffer{};
  return strerror_r(Error, Buffer.data(), Buffer.size());
}

Folder::~Folder() {
  const Uncancellable Guard;
  if (Number >= 0)
    close(Number);
}

int Folder::enter(const std::string &Name, bool FollowsOwnLinks) {
  struct stat Status{};
  if (fstatat(Number, Name.c_str(), &Status, AT_SYMLINK_NOFOLLOW) != 0 &&
      mkdirat(Number, Name.c_str(), 0777) != 0 && errno != EEXIST)
    return errno;
  const bool IsLink = S_ISLNK(Status.st_mode);
  if (IsLink && !(FollowsOwnLinks && isTrusted(Status.st_uid, Number)))
    return ELOOP;
  const int Inner =
      openat(Number, Name.c_str(),
             O_PATH | O_DIRECTORY | O_CLOEXEC | (IsLink ? 0 : O_NOFOLLOW));
  if (Inner < 0)
    return errno;
  close(std::exchange(Number, Inner));
  return 0;
}

int Folder::make(const std::string &Absolute, std::string_view Guarded) {
  const Uncancellable Guard;
  Path = Absolute;
  Number = open(Path[0] == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
  int Error = Number < 0 ? errno : 0;
  bool FollowsOwnLinks = true;
  for (size_t Begin = 0, End = 0; !Error && Begin < Path.size();
       Begin = End + 1) {
    End = std::min(Path.find('/', Begin), Path.size());
    const std::string Name = Path.substr(Begin, End - Begin);
    FollowsOwnLinks &= Name != Guarded;
    Error = Name.empty() ? 0 : enter(Name, FollowsOwnLinks);
  }
  return Error;
}

int Folder::createFile(const std::string &Name, std::string_view Start,
                       FileHandle &File) const {
  // Whoever makes the draft has the name, so it can be tested and then taken.
  const std::string Draft = "." + Name + ".new";
  struct stat Status{};
  const Descriptor New(Draft, O_RDWR | O_CREAT | O_EXCL, Number);
  if (New.number() < 0)
    return errno;
  const WriteSignalsHeld Signals;
  int Error = Signals.absorb(writeAt(New.number(), 0, Start));
  if (!Error &&
      fstatat(Number, Name.c_str(), &Status, AT_SYMLINK_NOFOLLOW) == 0)
    Error = EEXIST;
  if (!Error && (fstat(New.number(), &Status) != 0 ||
                 renameat(Number, Draft.c_str(), Number, Name.c_str()) != 0))
    Error = errno;
  if (Error)
    unlinkat(Number, Draft.c_str(), 0);
  else
    File = {Path + "/" + Name, Status.st_dev, Status.st_ino,
            copyOutOfTheWay(New.number()), isOnLocalDisk(New.number())};
  return Error;
}

int mapNewRange(FileHandle &File, uint64_t Offset, size_t Size,
                void *&Mapping) {
  const Reached Open(File);
  if (Open.Error)
    return Open.Error;
  const uint64_t Begin = std::max<uint64_t>(Offset, Open.Status.st_size);
  if (Begin < Offset + Size)
    if (const int Error =
            reserve(Open.Number, File.IsLocal, Begin, Offset + Size))
      return Error;
  Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED, Open.Number,
                 static_cast<off_t>(Offset));
  return Mapping == MAP_FAILED ? errno : 0;
}

int flushForOtherHosts(FileHandle &File) {
  // In a sandbox it is left to the closing of the descriptor, as the process
  // ends.
  if (File.IsLocal || !mayOpenFiles())
    return 0;
  const Reached Open(File);
  if (Open.Error)
    return Open.Error;
  return fdatasync(Open.Number) == 0 || errno == EINVAL ? 0 : errno;
}

void prepareForWriting(void *Mapping, size_t Size) {
  // MADV_POPULATE_WRITE, which Linux before 5.14 refuses.
  constexpr int PopulateWrite = 23;
  madvise(Mapping, Size, PopulateWrite);
}

void releasePages(void *Mapping, size_t Size) {
  madvise(Mapping, Size, MADV_DONTNEED);
}

void *mapZeros(size_t Size) {
  void *Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return Mapping == MAP_FAILED ? nullptr : Mapping;
}

void unmap(void *Mapping, size_t Size) { munmap(Mapping, Size); }

void removeFile(FileHandle &File) {
  const Uncancellable Guard;
  unlink(File.Path.c_str());
  if (File.Kept >= 0)
    close(std::exchange(File.Kept, -1));
}

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

bool isReadable(const void *Address) {
  constexpr uintptr_t SmallestPage = 4096;
  constexpr uintptr_t LowestMapped = 32768;
  static std::array<std::atomic<uintptr_t>, 4096> Readable;
  const uintptr_t Page = reinterpret_cast<uintptr_t>(Address) & -SmallestPage;
  std::atomic<uintptr_t> &Known = Readable[slotOf<12>(Page)];
  if (Page < LowestMapped)
    return false;
  if (Known.load(std::memory_order_relaxed) == Page)
    return true;
  if (!pageIsReadable(Page))
    return false;
  Known.store(Page, std::memory_order_relaxed);
  return true;
}

FileVersion fileVersion(const std::string &Path) {
  struct stat Status{};
  if (stat(Path.c_str(), &Status) != 0)
    return {};
  return {static_cast<uint64_t>(Status.st_size),
          Status.st_mtim.tv_sec * 1'000'000'000ULL + Status.st_mtim.tv_nsec};
}

std::vector<std::string> firstLinesIn(const std::string &Folder,
                                      std::string_view Ending) {
  const Uncancellable Guard;
  std::vector<std::string> Lines;
  DIR *Listing = mayOpenFiles() ? opendir(Folder.c_str()) : nullptr;
  if (!Listing)
    return Lines;
  while (const dirent *Next = readdir(Listing))
    if (const std::string_view Name = Next->d_name;
        Name.size() > Ending.size() &&
        Name.substr(Name.size() - Ending.size()) == Ending) {
      const std::string Text = startOf(Folder + "/" + Next->d_name);
      Lines.push_back(Text.substr(0, Text.find('\n')));
    }
  closedir(Listing);
  return Lines;
}

bool ticksAreSteady() {
  static const bool AreSteady =
      ticks() && startOf("/sys/devices/system/clocksource/clocksource0/"
                         "current_clocksource") == "tsc\n";
  return AreSteady;
}

uint64_t linkBytesPerSecond(unsigned Domain, unsigned Bus, unsigned Device) {
  std::array<char, 64> Folder{};
  std::snprintf(Folder.data(), Folder.size(),
                "/sys/bus/pci/devices/%04x:%02x:%02x.0/", Domain, Bus, Device);
  const auto Number = [&](const char *File) {
    return std::strtoull(startOf(Folder.data() + std::string(File)).c_str(),
                         nullptr, 10);
  };
  // The current speed falls while the device is idle.
  uint64_t GigaTransfers = Number("max_link_speed");
  if (const uint64_t OfPort = Number("../max_link_speed"))
    GigaTransfers = std::min(GigaTransfers, OfPort);
  // Before PCIe 3 the rates were 2.5 and 5, and a byte took ten bits.
  const uint64_t PerLane = GigaTransfers == 2   ? 250'000'000
                           : GigaTransfers == 5 ? 500'000'000
                                                : GigaTransfers * 123'076'923;
  const uint64_t Lanes = Number("current_link_width");
  return Lanes <= 32 ? PerLane * Lanes : 0;
}

std::string executablePath() {
  // Kept, since a program may leave the root that has /proc.
  static const std::string *const Known = [] {
    std::vector<char> Path(PATH_MAX);
    return new std::string(
        readlink("/proc/self/exe", Path.data(), Path.size() - 1) < 0
            ? program_invocation_name
            : Path.data());
  }();
  return *Known;
}

} // namespace gpuinstr::os
