// Which kernels counters are collected from.
#ifndef GPUINSTR_RUNTIME_COUNTING_KERNELCHOICE_H
#define GPUINSTR_RUNTIME_COUNTING_KERNELCHOICE_H

#include <string>
#include <vector>

namespace gpuinstr {

/// Demangles a kernel's name.
std::string readableName(const char *Kernel);

class KernelChoice {
public:
  /// List has parts of kernels' names, and file:line; empty chooses all.
  explicit KernelChoice(std::string_view List);

  /// Kernel is mangled, and Site is the text of the launch's site.
  bool includes(const char *Kernel, std::string_view Site) const;

private:
  std::vector<std::string> Entries;
};

} // namespace gpuinstr

#endif
