// Finds a process's rank and job from the environment variables that the job's
// launcher sets. This lets the ranks agree on an output folder before MPI
// starts, without communicating.
#ifndef GPUINSTR_SUPPORT_JOB_H
#define GPUINSTR_SUPPORT_JOB_H

#include "support/ProcessStatus.h"
#include "support/RunFolder.h"

#include <array>
#include <ctime>
#include <optional>
#include <sys/stat.h>

namespace gpuinstr {

struct RankInJob {
  uint32_t Rank = 0;
  /// The number of ranks, or 0 if the launcher does not give it.
  uint32_t Size = 0;
  /// Identifies the job. It is a hash, because a launcher's job keys may be
  /// secrets.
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
  /// Variables that identify the job, and have the same value in every rank.
  /// The launcher is recognised only if the first is set.
  std::array<const char *, 2> Keys;
};

/// A placeholder in Keys for the address at which Hydra's mpiexec listens.
/// Hydra passes that address in this command-line option, and in no variable.
constexpr const char *HydraAddress = "--control-port";

// Under an mpirun inside a scheduler's job, the scheduler's variables are still
// set but give the wrong rank. The schedulers therefore come last.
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

/// Reads mpiexec's address from the command line of Hydra's proxy, which is an
/// ancestor of this process.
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

/// Whether process Pid was started with the same rank and job as this process.
/// That is false for the launcher's own processes.
inline bool sharesPlace(const std::string &Pid, const Launcher &Kind) {
  const std::string Environment = '\0' + processFile(Pid, "environ");
  const auto Shares = [&](const char *Variable) {
    const std::string Entry = '\0' + std::string(Variable) + "=" +
                              std::string(textOf(Variable)) + '\0';
    return Environment.find(Entry) != std::string::npos;
  };
  return Shares(Kind.Rank) && Shares(Kind.Keys[0]);
}

/// Whether the shell with this pid runs a script, judged by its having an
/// argument that is not an option.
inline bool runsScript(const std::string &Pid) {
  const std::string Command = processFile(Pid, "cmdline");
  for (size_t At = 0; At + 1 < Command.size(); ++At)
    if (!Command[At] && Command[At + 1] != '-')
      return true;
  return false;
}

/// Whether this process is a command typed into the interactive shell of `srun
/// --pty`. That shell is rank 0, and gives each command its own process group.
/// SLURM_PTY_PORT alone proves nothing, because a real job that is started from
/// the shell inherits it.
inline bool isCommandOfTerminalShell(const Launcher &Kind, uint32_t Rank) {
  if (Rank != 0 || textOf("SLURM_PTY_PORT").empty())
    return false;
  std::string Pid = "self";
  for (unsigned Step = 0; Step < MostAncestors; ++Step) {
    const ProcessStatus Own = processStatus(Pid);
    const std::string Parent = std::to_string(Own.ParentPid);
    if (!sharesPlace(Parent, Kind))
      return false;
    // timeout(1) makes its own process group even inside a rank's script, so
    // there a new group is no sign of an interactive shell.
    if (processStatus(Parent).Group != Own.Group &&
        processFile(Parent, "comm").find("sh\n") != std::string::npos &&
        (processFile(Pid, "comm") != "timeout\n" || !runsScript(Parent)))
      return true;
    Pid = Parent;
  }
  return false;
}

/// Whether this Slurm step is a batch script, salloc's shell or a login, each
/// of which is a single process. Slurm gives these steps ids near 2^32, which
/// numberOf rejects as too long.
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
  // Launchers give each rank its own process group, so the group's start is the
  // rank's start.
  const uint64_t Ticks = processStatus(std::to_string(getpgrp())).StartMark;
  const int64_t Age = Ticks ? SinceBoot.tv_sec - static_cast<int64_t>(Ticks) /
                                                     sysconf(_SC_CLK_TCK)
                            : 0;
  return File.st_mtime < std::time(nullptr) - Age - MarginSeconds;
}

} // namespace job

/// Returns nothing unless this process belongs to a job of several ranks.
inline std::optional<RankInJob> findRankInJob() {
  for (const job::Launcher &Launcher : job::Launchers) {
    const std::optional<uint32_t> Rank = job::numberOf(Launcher.Rank);
    if (!Rank)
      continue;
    const std::string First = Launcher.Keys[0] == job::HydraAddress
                                  ? job::hydraAddress()
                                  : std::string(job::textOf(Launcher.Keys[0]));
    if (First.empty())
      continue;
    RankInJob Place{*Rank, job::numberOf(Launcher.Size).value_or(0), 0};
    // A single rank is no parallel job. Neither is a shell, whose programs run
    // one after another and should each get their own folder.
    if (Place.Size == 1 || job::isSlurmShellStep(Launcher) ||
        job::isCommandOfTerminalShell(Launcher, *Rank))
      return std::nullopt;
    // The key is an FNV-1a hash.
    Place.Key = 0xcbf29ce484222325;
    for (const char C : First + " " + std::to_string(Place.Size) + " " +
                            std::string(job::textOf(Launcher.Keys[1])))
      Place.Key = (Place.Key ^ static_cast<uint8_t>(C)) * 0x100000001b3;
    Place.Key ^= Place.Key >> 32;
    return Place;
  }
  return std::nullopt;
}

/// Returns the job's output folder under Within, or under the working folder if
/// Within is empty. A later job can have the same key, for example when a port
/// is reused. Each rank then finds its own old file in the folder, so all the
/// ranks move on to the same numbered name.
inline std::string defaultJobFolder(const std::string &Within,
                                    const RankInJob &Place) {
  const std::string Stem = (Within.empty() ? "" : Within + "/") +
                           std::string(format::DefaultRunsFolder) + "/" +
                           Place.name();
  const std::string RankFile =
      "/" + rankFileStem(Place.Rank) + std::string(format::FileExtension);
  std::string Folder = Stem;
  for (unsigned Number = 2; job::predatesLaunch(Folder + RankFile); ++Number)
    Folder = Stem + "-" + std::to_string(Number);
  return Folder;
}

} // namespace gpuinstr

#endif
