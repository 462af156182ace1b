#include "driver/DeviceTools.h"
#include "driver/Driver.h"
#include "driver/StandInLinker.h"

using namespace gpuinstr;

constexpr llvm::StringLiteral Usage =
    R"(Compile and link as COMPILER would, with probes on the GPU calls.

Usage: gpuinstr-cc [OPTIONS] COMPILER ARGUMENTS...

COMPILER is nvcc, gcc, g++, clang, clang++ or a script around one, perhaps after
ccache or sccache.

Options:
  --strict          fail where a GPU call cannot be probed, or the toolkit no
                    longer has the architecture asked for
  --kernel-probes   give each CUDA kernel a twin that counts what its lines do,
                    for 'gpuinstr run --metrics' without hardware counters
  --static-runtime  link the runtime into the program
  --select FILE     record only what FILE selects, in TAU's format
  --version         print the version
  --help            print this

Examples:
  gpuinstr-cc nvcc a.cu && ./a.out && gpuinstr report
  make CC='gpuinstr-cc gcc' NVCC='gpuinstr-cc nvcc'
)";

int main(int Count, char **Values) {
  const Command Arguments(Values + 1, Values + Count);
  for (const auto StandIn : {actAsLinker, actAsDeviceTool})
    if (const std::optional<Outcome> Result = StandIn(Values[0], Arguments))
      exitLike(*Result);
  exitLike(runTool(Arguments, Task::Build, Usage));
}
