// Asks MPI for the neighbors in a communicator's topology.
#ifndef GPUINSTR_RUNTIME_MESSAGES_NEIGHBORS_H
#define GPUINSTR_RUNTIME_MESSAGES_NEIGHBORS_H

#include <cstdint>
#include <optional>
#include <vector>

namespace gpuinstr::messages {

/// The ranks that a neighborhood collective receives from, in the order of its
/// buffer. A rank is negative past the edge of a grid. There is no answer if
/// MPI is linked statically, since the runtime cannot find its functions.
std::optional<std::vector<int>> sourceNeighbors(uint64_t Communicator);

} // namespace gpuinstr::messages

#endif
