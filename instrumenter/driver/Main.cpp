#include "driver/Driver.h"

using namespace gpuinstr;

constexpr llvm::StringLiteral Usage =
    R"(Compile and link as COMPILER would, with probes on the GPU calls.

Usage: gpuinstr-cc [OPTIONS] COMPILER ARGUMENTS...

COMPILER is nvcc, gcc, g++, clang, clang++ or an MPI wrapper, perhaps after ccache.

Options:
  --strict          fail where a GPU call cannot be probed, or the toolkit no
                    longer has the architecture asked for
  --static-runtime  link the runtime into the program
  --select FILE     record only what FILE selects, in TAU's format
  --version         print the version
  --help            print this

Examples:
  gpuinstr-cc nvcc a.cu && ./a.out && gpuinstr report
  make CC='gpuinstr-cc gcc' NVCC='gpuinstr-cc nvcc'
)";

int main(int Count, char **Values) {
  exitLike(runTool({Values + 1, Values + Count}, Task::Build, Usage));
}
