// The user's functions as a tree, with the cost of each and of all that it
// calls. The frames of a library or framework are folded into the one that was
// called.
#ifndef GPUINSTR_ANALYZER_PROFILE_FUNCTIONTREE_H
#define GPUINSTR_ANALYZER_PROFILE_FUNCTIONTREE_H

#include "profile/Profile.h"

namespace gpuinstr {

enum class TreeOrder : uint8_t {
  /// From the outermost function to the operations.
  TopDown,
  /// From each kernel or other operation to its callers.
  BottomUp
};

struct FunctionTree {
  struct Node {
    uint32_t Parent;
    uint32_t Depth;
    /// A Location::InFunction. It is null for the root and for an operation.
    const Location *Function;
    /// Set for an operation.
    const Subject *Of;
    /// The line at which the outer of this node and its parent calls the inner.
    /// It is null for the root and its children.
    const Location *At;
    Cost Inclusive = {};
  };

  /// The root is first. Each node is followed by its subtrees, most time first.
  std::vector<Node> Nodes;
  /// For each of the profile's rows, its last node. Ranges have the root.
  std::vector<uint32_t> Leaves;
};

FunctionTree buildTree(const Profile &Run, TreeOrder Order);

} // namespace gpuinstr

#endif
