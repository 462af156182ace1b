// What the probing of a program's functions has found, before the kernels' logs
// are laid out.
#ifndef GPUINSTR_INSTRUMENTER_OPENCL_OUTLINE_H
#define GPUINSTR_INSTRUMENTER_OPENCL_OUTLINE_H

#include "contract/OpenCLTwins.h"

#include <map>

namespace gpuinstr::opencl {

constexpr uint32_t NoScope = UINT32_MAX;

/// A function's body or a loop's, without the loops in it.
struct Scope {
  /// A loop or a call. Its slots come after the scope's own.
  struct Part {
    /// The macro gpuinstr_offset_N gives the first of them.
    uint32_t Number;
    /// For a call, NoScope until the function is found.
    uint32_t Inner;
    std::string Callee;
  };

  bool IsLoop = false;
  uint32_t OwnSlots = 0;
  std::vector<Part> Parts = {};
};

struct Function {
  std::string Name;
  /// The scope of its body. Those of its loops follow, up to EndScope.
  uint32_t FirstScope = 0;
  uint32_t EndScope = 0;
  bool IsKernel = false;
  uint32_t Parameters = 0;
  /// Why no kernel that uses it can have a twin; empty if one can.
  std::string Refusal = {};
  /// A kernel that has both may wait for another work-group.
  bool Polls = false;
  bool HasOpenLoop = false;
};

struct Outline {
  bool IsForCpu = false;
  TwinProgram Made;
  /// Indexed like those of Made.
  std::vector<Scope> Scopes;
  uint32_t PartCount = 0;
  /// By a key that is equal for all declarations of one function.
  std::map<std::string, Function> Functions;
  /// The names of the kernels that other functions call.
  std::vector<std::string> CalledKernels;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> PlaceIndices;
};

} // namespace gpuinstr::opencl

#endif
