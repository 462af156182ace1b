// Which call added the graph node behind an activity record.
#ifndef GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHNODES_H
#define GPUINSTR_RUNTIME_CUDA_CUPTI_GRAPHNODES_H

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace gpuinstr::cuda {

class GraphNodes {
public:
  /// Stands for the operation of a node whose site --select leaves out.
  static constexpr uint32_t Excluded = UINT32_MAX;

  struct Origin {
    uint32_t Operation;
    /// Of its kernel, or its copy's direction.
    uint32_t Name;
  };
  /// A node that was copied into the graph with this id.
  struct Copy {
    uint32_t Graph;
    Origin From;
  };

  void add(uint64_t Node, Origin From);
  /// Returns the original's origin.
  Origin clone(uint64_t Original, uint64_t Node);
  /// Kept a while longer, for records that CUPTI still holds.
  void retire(uint64_t Node);

  /// Instantiating moves the nodes of nested graphs, such as a conditional's
  /// body, into the outermost under new ids, and tells nobody. Only the name is
  /// left to know them by. Where that is not enough, their work goes to the
  /// instantiating call.
  void instantiated(const std::vector<Copy> &Copies, uint32_t Instantiation);

  /// These two give 0 for a node that we did not see being made.
  uint32_t operationOf(uint64_t Node);
  uint32_t operationOfNested(uint32_t Graph, uint32_t Name);

private:
  struct NestedNodes {
    uint32_t Instantiation;
    std::map<uint32_t, uint32_t> OperationsByName;
  };

  std::mutex Lock;
  std::unordered_map<uint64_t, Origin> Origins;
  std::deque<uint64_t> Retired;
  std::map<uint32_t, NestedNodes> NestedByGraph;
};

} // namespace gpuinstr::cuda

#endif
