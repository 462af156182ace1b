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
#include <unistd.h>

namespace gpuinstr::os {
namespace {

struct stat StandardError;

class Descriptor {
public:
  Descriptor(const std::string &Path, int Flags)
      : Number(open(Path.c_str(), Flags | O_CLOEXEC | O_NOFOLLOW, 0666)) {}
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

int makeFolders(const std::string &Path) {
  for (size_t Slash = 0; Slash != std::string::npos;) {
    Slash = Path.find('/', Slash + 1);
    const std::string Folder = Path.substr(0, Slash);
    if (access(Folder.c_str(), F_OK) != 0 && mkdir(Folder.c_str(), 0777) != 0 &&
        errno != EEXIST)
      return errno;
  }
  return 0;
}

int createNewFile(const std::string &Path, FileHandle &File) {
  const Descriptor New(Path, O_RDWR | O_CREAT | O_EXCL);
  struct stat Status{};
  if (New.number() < 0 || fstat(New.number(), &Status) != 0)
    return errno;
  File = {Path, Status.st_dev, Status.st_ino};
  return 0;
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
  Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED,
                 Open.number(), Start);
  return Mapping == MAP_FAILED ? errno : 0;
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

std::string executablePath() {
  std::array<char, PATH_MAX> Path{};
  if (readlink("/proc/self/exe", Path.data(), Path.size() - 1) < 0)
    return program_invocation_name;
  return Path.data();
}

uint64_t processStartMark() {
  const Descriptor Stat("/proc/self/stat", O_RDONLY);
  std::array<char, 1024> Text{};
  if (Stat.number() < 0 ||
      read(Stat.number(), Text.data(), Text.size() - 1) < 0)
    return 0;
  // The start time is the twentieth field after the bracketed command name.
  const char *Field = std::strrchr(Text.data(), ')');
  for (int Skipped = 0; Field && Skipped < 20; ++Skipped)
    Field = std::strchr(Field + 1, ' ');
  return Field ? std::strtoull(Field, nullptr, 10) : 0;
}

} // namespace gpuinstr::os
