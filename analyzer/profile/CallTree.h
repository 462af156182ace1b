// Rows arranged by call path: each caller's line, and at the end the operation.
#ifndef GPUINSTR_ANALYZER_PROFILE_CALLTREE_H
#define GPUINSTR_ANALYZER_PROFILE_CALLTREE_H

#include "profile/Profile.h"

namespace gpuinstr {

class CallTree {
public:
  struct Node {
    size_t Parent;
    /// The function that made the call has no line here: its operations do.
    Location At;
    /// The rows of an operation; none for a caller.
    std::vector<const Row *> Rows;
  };

  void add(const Row &Next);
  /// The root is first, and a parent is before its children.
  const std::vector<Node> &nodes() const { return Nodes; }
  /// Of each node with all below it.
  std::vector<double>
  inclusive(llvm::function_ref<double(const Row &)> Figure) const;

private:
  size_t child(size_t Parent, const Location &At, unsigned Line,
               const Subject *Of);

  std::vector<Node> Nodes = {{0, {}, {}}};
  std::map<std::tuple<size_t, unsigned, std::vector<llvm::StringRef>>, size_t>
      Children;
};

/// Of the rows that have device time.
CallTree deviceTimeTree(const Profile &Run);
inline double deviceNsOf(const Row &Next) {
  return static_cast<double>(Next.Sum.DeviceNs.value_or(0));
}

} // namespace gpuinstr

#endif
