// Preloaded, this sends SIGTERM to a process that is about to start a child.
#include <signal.h>
#include <spawn.h>

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *Actions) {
  *Actions = (posix_spawn_file_actions_t){0};
  return raise(SIGTERM);
}
