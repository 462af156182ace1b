// Arranges rows in a tree by call path. Each caller's line is an inner node,
// and each operation is a leaf.
#ifndef GPUINSTR_ANALYZER_PROFILE_CALLTREE_H
#define GPUINSTR_ANALYZER_PROFILE_CALLTREE_H

#include "profile/Profile.h"

namespace gpuinstr {

class CallTree {
public:
  struct Node {
    size_t Parent;
    /// The line is 0 for the function that made the API calls, because each of
    /// its operations has its own line.
    Location At;
    /// The rows of an operation. This is empty for a caller's node.
    std::vector<const Row *> Rows;
  };

  void add(const Row &ReportRow);
  /// The root is first, and a parent is before its children.
  const std::vector<Node> &nodes() const { return Nodes; }
  /// Returns, for each node, the sum of Figure over the node and its
  /// descendants.
  std::vector<double>
  inclusive(llvm::function_ref<double(const Row &)> Figure) const;

private:
  size_t child(size_t Parent, const Location &At, unsigned Line,
               const Subject *Of);

  std::vector<Node> Nodes = {{0, {}, {}}};
  std::map<std::tuple<size_t, unsigned, std::vector<llvm::StringRef>>, size_t>
      Children;
};

/// Builds the tree of the rows that have device time.
CallTree deviceTimeTree(const Profile &Run);
inline double deviceNsOf(const Row &ReportRow) {
  return static_cast<double>(ReportRow.Sum.DeviceNs.value_or(0));
}

} // namespace gpuinstr

#endif
