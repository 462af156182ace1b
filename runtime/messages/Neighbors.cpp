#include "messages/Neighbors.h"

#include "messages/MpiFunction.h"

#include <algorithm>

namespace gpuinstr::messages {
namespace {

struct TopologyQueries {
  MpiFunction OwnRank{"PMPI_Comm_rank"};
  MpiFunction Kind{"PMPI_Topo_test"};
  MpiFunction Dimensions{"PMPI_Cartdim_get"};
  MpiFunction Shift{"PMPI_Cart_shift"};
  MpiFunction GraphCount{"PMPI_Graph_neighbors_count"};
  MpiFunction GraphList{"PMPI_Graph_neighbors"};
  MpiFunction DistributedCounts{"PMPI_Dist_graph_neighbors_count"};
  MpiFunction DistributedLists{"PMPI_Dist_graph_neighbors"};
  /// The value of MPI_CART, which Open MPI and MPICH swap with MPI_GRAPH.
  int GridKind = os::firstDefinition("ompi_mpi_comm_world") ? 1 : 2;

  bool areAllThere() const {
    return OwnRank && Kind && Dimensions && Shift && GraphCount && GraphList &&
           DistributedCounts && DistributedLists;
  }

  std::vector<int> inGrid(uint64_t In) const {
    int Count = 0;
    Dimensions.call(In, &Count);
    std::vector<int> Ranks;
    for (int Axis = 0; Axis < Count; ++Axis) {
      int Below = -1;
      int Above = -1;
      Shift.call(In, Axis, 1, &Below, &Above);
      Ranks.insert(Ranks.end(), {Below, Above});
    }
    return Ranks;
  }

  std::vector<int> inGraph(uint64_t In) const {
    int Rank = 0;
    int Count = 0;
    OwnRank.call(In, &Rank);
    GraphCount.call(In, Rank, &Count);
    std::vector<int> Ranks(Count);
    if (Count)
      GraphList.call(In, Rank, Count, Ranks.data());
    return Ranks;
  }

  std::vector<int> inDistributedGraph(uint64_t In) const {
    int Sources = 0;
    int Targets = 0;
    int IsWeighted = 0;
    DistributedCounts.call(In, &Sources, &Targets, &IsWeighted);
    std::vector<int> Ranks(Sources);
    // MPI refuses a null pointer even for an empty list.
    std::vector<int> Unused(std::max(Sources, Targets) + 1);
    if (Sources)
      DistributedLists.call(In, Sources, Ranks.data(), Unused.data(), Targets,
                            Unused.data(), Unused.data());
    return Ranks;
  }
};

} // namespace

std::optional<std::vector<int>> sourceNeighbors(uint64_t Communicator) {
  constexpr int DistributedGraphKind = 3;
  static const TopologyQueries Ask;
  if (!Ask.areAllThere())
    return std::nullopt;
  int Kind = 0;
  Ask.Kind.call(Communicator, &Kind);
  if (Kind <= 0)
    return std::vector<int>();
  return Kind == Ask.GridKind           ? Ask.inGrid(Communicator)
         : Kind == DistributedGraphKind ? Ask.inDistributedGraph(Communicator)
                                        : Ask.inGraph(Communicator);
}

} // namespace gpuinstr::messages
