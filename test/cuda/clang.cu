// Clang as the CUDA compiler keeps real <<<>>>, and compiles device code apart.
// REQUIRES: clang, cuda12, no-driver
// RUN: %enter && ROOT=$(echo %cuda12/targets/*) && export PATH=%cuda12/bin:$PATH
// RUN: FLAGS="--cuda-path=$ROOT --cuda-gpu-arch=sm_80 -Wno-unknown-cuda-version -O2"
// RUN: clang++ $FLAGS -c %s -o plain.o && gpuinstr-cc --strict clang++ $FLAGS -c %s
// RUN: for o in plain clang; do objcopy -O binary --only-section=.nv_fatbin $o.o $o.fatbin; done
// RUN: test -s plain.fatbin && cmp plain.fatbin clang.fatbin && nm clang.o | grep gpuinstr_launch_open
// RUN: gpuinstr-cc --strict clang++ $FLAGS -x cuda %s -L$ROOT/lib -lcudart_static -ldl -lrt -pthread
// RUN: ./a.out && %rows calls failed | FileCheck %s

template <typename Value> __global__ void generic(Value /*Unused*/) {}

template <typename Value> void launch(Value Argument) {
  // CHECK: clang.cu:[[@LINE+1]] kernel <<<>>> null calls=2 failed=2
  generic<<<1, 1>>>(Argument);
}

int main() {
  int *Data = nullptr;
  // CHECK-NEXT: clang.cu:[[@LINE+1]] alloc cudaMalloc calls=1 failed=1
  cudaMalloc(&Data, 4);
  launch(1);
  launch(Data);
  // CHECK-NEXT: clang.cu:[[@LINE+1]] kernel <<<>>> null calls=1 failed=1
  generic<char><<<1, 1>>>('a');
}
