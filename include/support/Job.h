// A process's place in a parallel job, as its launcher's variables tell it. The
// ranks agree on a folder this way, before MPI starts and without a word
// between them.
#ifndef GPUINSTR_SUPPORT_JOB_H
#define GPUINSTR_SUPPORT_JOB_H

#include "support/ProcessStatus.h"
#include "support/RunFolder.h"

#include <array>
#include <ctime>
#include <optional>
#include <sys/stat.h>

namespace gpuinstr {

struct JobPlace {
  uint32_t Rank = 0;
  /// 0 if the launcher does not say.
  uint32_t Size = 0;
  /// Tells the job from others. A hash, since launchers' keys may be secrets.
  uint64_t Key = 0;

  std::string name() const {
    std::string Text = "job-";
    for (uint64_t Rest = Key; Text.size() < 16; Rest >>= 4)
      Text += "0123456789abcdef"[Rest & 15];
    return Text;
  }
};

inline std::string rankFileStem(int64_t Rank) {
  return "rank-" + std::to_string(Rank);
}

namespace job {

struct Launcher {
  const char *Rank;
  const char *Size;
  /// The same in every rank. The first must be set.
  std::array<const char *, 2> Keys;
};

/// Stands for the address at which Hydra's mpiexec listens, which it puts in no
/// variable.
constexpr const char *HydraAddress = "--control-port";

// An mpirun inside a scheduler's job leaves the scheduler's variables set, and
// wrong, so the schedulers come last.
// clang-format off
constexpr Launcher Launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", {"I_MPI_HYDRA_UUID"}},
    {"PMI_RANK", "PMI_SIZE", {HydraAddress, "SLURM_JOB_ID"}},
    {"PMI_ID", "PMI_SIZE", {HydraAddress, "SLURM_JOB_ID"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID", "SLURM_JOB_ID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"PALS_RANKID", "PMI_SIZE", {"PALS_APID"}},
    {"ALPS_APP_PE", "PMI_SIZE", {"ALPS_APP_ID"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_STEP_ID", "SLURM_JOB_ID"}},
    {"PMIX_RANK", "PMI_SIZE", {"PMIX_NAMESPACE"}}};
// clang-format on

inline std::string_view textOf(const char *Variable) {
  const char *Text = Variable ? std::getenv(Variable) : nullptr;
  return Text ? Text : "";
}

inline std::optional<uint32_t> numberOf(const char *Variable) {
  const std::string Text(textOf(Variable));
  if (Text.empty() || Text.size() > 9 ||
      Text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  return std::strtoul(Text.c_str(), nullptr, 10);
}

constexpr unsigned MostAncestors = 16;

/// From the command of the proxy, which is among the process's ancestors.
inline std::string hydraAddress() {
  const std::string Option = std::string(1, '\0') + HydraAddress + '\0';
  uint64_t Pid = getppid();
  for (unsigned Step = 0; Step < MostAncestors && Pid > 1; ++Step) {
    const std::string Command = processFile(std::to_string(Pid), "cmdline");
    if (const size_t At = Command.find(Option); At != std::string::npos)
      return Command.c_str() + At + Option.size();
    Pid = processStatus(std::to_string(Pid)).ParentPid;
  }
  return "";
}

/// Whether that process was started with our rank in our job, as a launcher's
/// own processes are not.
inline bool sharesPlace(const std::string &Pid, const Launcher &Kind) {
  const std::string Environment = '\0' + processFile(Pid, "environ");
  const auto Shares = [&](const char *Variable) {
    const std::string Entry = '\0' + std::string(Variable) + "=" +
                              std::string(textOf(Variable)) + '\0';
    return Environment.find(Entry) != std::string::npos;
  };
  return Shares(Kind.Rank) && Shares(Kind.Keys[0]);
}

/// Whether a shell has an argument that is no option.
inline bool runsScript(const std::string &Pid) {
  const std::string Command = processFile(Pid, "cmdline");
  for (size_t At = 0; At + 1 < Command.size(); ++At)
    if (!Command[At] && Command[At + 1] != '-')
      return true;
  return false;
}

/// Whether this is one of the commands typed into the shell of `srun --pty`,
/// which is rank 0 and gives each command a process group. The variable alone
/// does not tell: a job that is started from that shell inherits it.
inline bool isCommandOfTerminalShell(const Launcher &Kind, uint32_t Rank) {
  if (Rank != 0 || textOf("SLURM_PTY_PORT").empty())
    return false;
  std::string Pid = "self";
  for (unsigned Step = 0; Step < MostAncestors; ++Step) {
    const ProcessStatus Own = processStatus(Pid);
    const std::string Parent = std::to_string(Own.ParentPid);
    if (!sharesPlace(Parent, Kind))
      return false;
    // timeout makes a group for itself, in a rank's script too.
    if (processStatus(Parent).Group != Own.Group &&
        processFile(Parent, "comm").find("sh\n") != std::string::npos &&
        (processFile(Pid, "comm") != "timeout\n" || !runsScript(Parent)))
      return true;
    Pid = Parent;
  }
  return false;
}

/// Slurm numbers the steps of a batch script, of salloc's shell and of a login
/// from the top of the range. Each has one process.
inline bool isSlurmShellStep(const Launcher &Kind) {
  return std::string_view(Kind.Keys[0]) == "SLURM_STEP_ID" &&
         !numberOf(Kind.Keys[0]);
}

/// True if the file was last written over 2 s before this process group
/// started. Earlier programs of the same script give false.
inline bool predatesLaunch(const std::string &Path) {
  constexpr int64_t MarginSeconds = 2;
  struct stat File{};
  timespec SinceBoot{};
  if (stat(Path.c_str(), &File) != 0 ||
      clock_gettime(CLOCK_BOOTTIME, &SinceBoot) != 0)
    return false;
  // Launchers give each rank a process group.
  const uint64_t Ticks = processStatus(std::to_string(getpgrp())).StartMark;
  const int64_t Age = Ticks ? SinceBoot.tv_sec - static_cast<int64_t>(Ticks) /
                                                     sysconf(_SC_CLK_TCK)
                            : 0;
  return File.st_mtime < std::time(nullptr) - Age - MarginSeconds;
}

} // namespace job

/// Empty outside a job of several ranks.
inline std::optional<JobPlace> findJobPlace() {
  for (const job::Launcher &Next : job::Launchers) {
    const std::optional<uint32_t> Rank = job::numberOf(Next.Rank);
    if (!Rank)
      continue;
    const std::string First = Next.Keys[0] == job::HydraAddress
                                  ? job::hydraAddress()
                                  : std::string(job::textOf(Next.Keys[0]));
    if (First.empty())
      continue;
    JobPlace Place{*Rank, job::numberOf(Next.Size).value_or(0), 0};
    // In a shell, one program after another is run.
    if (Place.Size == 1 || job::isSlurmShellStep(Next) ||
        job::isCommandOfTerminalShell(Next, *Rank))
      return std::nullopt;
    // FNV-1a.
    Place.Key = 0xcbf29ce484222325;
    for (const char C : First + " " + std::to_string(Place.Size) + " " +
                            std::string(job::textOf(Next.Keys[1])))
      Place.Key = (Place.Key ^ static_cast<uint8_t>(C)) * 0x100000001b3;
    Place.Key ^= Place.Key >> 32;
    return Place;
  }
  return std::nullopt;
}

/// Within is empty for the working folder. A key can come again, as a port can,
/// and then every rank finds an old file of its own and goes on to the next
/// name.
inline std::string defaultJobFolder(const std::string &Within,
                                    const JobPlace &Place) {
  const std::string Stem = (Within.empty() ? "" : Within + "/") +
                           std::string(format::DefaultRunsFolder) + "/" +
                           Place.name();
  const std::string Own =
      "/" + rankFileStem(Place.Rank) + std::string(format::FileExtension);
  std::string Folder = Stem;
  for (unsigned Number = 2; job::predatesLaunch(Folder + Own); ++Number)
    Folder = Stem + "-" + std::to_string(Number);
  return Folder;
}

} // namespace gpuinstr

#endif
