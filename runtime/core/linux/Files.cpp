#include "core/Os.h"
#include "core/linux/Uncancellable.h"

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>
#include <utility>

namespace gpuinstr::os {
namespace {

struct stat StandardError;

class Descriptor {
public:
  Descriptor(const std::string &Path, int Flags, int Folder = AT_FDCWD)
      : Number(openat(Folder, Path.c_str(), Flags | O_CLOEXEC | O_NOFOLLOW,
                      0666)) {}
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

/// Growing a file past the limit would send the program SIGXFSZ.
bool exceedsFileSizeLimit(uint64_t Size) {
  rlimit Limit{};
  return getrlimit(RLIMIT_FSIZE, &Limit) == 0 &&
         Limit.rlim_cur != RLIM_INFINITY && Size > Limit.rlim_cur;
}

/// Whether a link's owner is this user, the system, or its folder's owner.
bool isTrusted(uid_t Owner, int Folder) {
  struct stat Status{};
  return Owner == 0 || Owner == geteuid() ||
         (fstat(Folder, &Status) == 0 && Owner == Status.st_uid);
}

std::string startOf(const std::string &Path) {
  const Descriptor File(Path, O_RDONLY);
  std::array<char, 32> Text{};
  return read(File.number(), Text.data(), Text.size() - 1) > 0 ? Text.data()
                                                               : "";
}

} // namespace

std::string absolutePath(const std::string &Path) {
  std::array<char, PATH_MAX> Folder{};
  if (Path.rfind('/', 0) == 0 || !getcwd(Folder.data(), Folder.size()))
    return Path;
  const std::string Base = Folder.data();
  return Base + (Base == "/" ? "" : "/") + Path;
}

void rememberStandardError() { fstat(STDERR_FILENO, &StandardError); }

void writeError(std::string_view Text) {
  struct stat Now{};
  if (fstat(STDERR_FILENO, &Now) != 0 || Now.st_dev != StandardError.st_dev ||
      Now.st_ino != StandardError.st_ino ||
      (S_ISREG(Now.st_mode) && exceedsFileSizeLimit(Now.st_size + Text.size())))
    return;
  const Uncancellable Guard;
  // A reader that has gone away must not cost the program its exit status.
  sigset_t Pipe;
  sigset_t Before;
  sigemptyset(&Pipe);
  sigaddset(&Pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &Pipe, &Before);
  if (write(STDERR_FILENO, Text.data(), Text.size()) < 0 && errno == EPIPE) {
    const timespec NoWait{};
    sigtimedwait(&Pipe, nullptr, &NoWait);
  }
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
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
  if (exceedsFileSizeLimit(Start.size()))
    return EFBIG;
  // Whoever makes the draft has the name, so it can be tested and then taken.
  const std::string Draft = "." + Name + ".new";
  struct stat Status{};
  const Descriptor New(Draft, O_RDWR | O_CREAT | O_EXCL, Number);
  if (New.number() < 0)
    return errno;
  errno = ENOSPC;
  int Error = 0;
  if (write(New.number(), Start.data(), Start.size()) !=
      static_cast<ssize_t>(Start.size()))
    Error = errno;
  else if (fstatat(Number, Name.c_str(), &Status, AT_SYMLINK_NOFOLLOW) == 0)
    Error = EEXIST;
  if (!Error && (fstat(New.number(), &Status) != 0 ||
                 renameat(Number, Draft.c_str(), Number, Name.c_str()) != 0))
    Error = errno;
  if (Error)
    unlinkat(Number, Draft.c_str(), 0);
  File = {Path + "/" + Name, Status.st_dev, Status.st_ino};
  return Error;
}

int mapNewRange(const FileHandle &File, uint64_t Offset, size_t Size,
                void *&Mapping) {
  if (exceedsFileSizeLimit(Offset + Size))
    return EFBIG;
  const Descriptor Open(File.Path, O_RDWR);
  struct stat Status{};
  if (Open.number() < 0 || fstat(Open.number(), &Status) != 0)
    return errno;
  if (Status.st_dev != File.Device || Status.st_ino != File.Inode)
    return ESTALE;
  const auto Start = static_cast<off_t>(Offset);
  int Error = EINTR;
  while (Error == EINTR)
    Error = posix_fallocate(Open.number(), Start, static_cast<off_t>(Size));
  if (Error)
    return Error;
  // A write makes its pages in large pieces, at under half the cost of faults.
  static std::array<char, 256 << 10> Zeros;
  if (Size == Zeros.size())
    std::ignore = pwrite(Open.number(), Zeros.data(), Size, Start);
  Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED,
                 Open.number(), Start);
  return Mapping == MAP_FAILED ? errno : 0;
}

void prepareForWriting(void *Mapping, size_t Size) {
  // MADV_POPULATE_WRITE, which Linux before 5.14 refuses.
  constexpr int PopulateWrite = 23;
  madvise(Mapping, Size, PopulateWrite);
}

void *mapZeros(size_t Size) {
  void *Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return Mapping == MAP_FAILED ? nullptr : Mapping;
}

void unmap(void *Mapping, size_t Size) { munmap(Mapping, Size); }

void removeFile(const FileHandle &File) { unlink(File.Path.c_str()); }

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

FileVersion fileVersion(const std::string &Path) {
  struct stat Status{};
  if (stat(Path.c_str(), &Status) != 0)
    return {};
  return {static_cast<uint64_t>(Status.st_size),
          Status.st_mtim.tv_sec * 1'000'000'000ULL + Status.st_mtim.tv_nsec};
}

bool ticksAreSteady() {
  return ticks() && startOf("/sys/devices/system/clocksource/clocksource0/"
                            "current_clocksource") == "tsc\n";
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
  std::array<char, PATH_MAX> Path{};
  if (readlink("/proc/self/exe", Path.data(), Path.size() - 1) < 0)
    return program_invocation_name;
  return Path.data();
}

} // namespace gpuinstr::os
