// Paths are whole where return addresses are signed, with either key. A
// signature depends on the stack pointer, and must not tell paths apart.
// RUN: %enter && ln -s /usr/include/CL CL
// RUN: %cross_gcc -I. -shared -fPIC %inputs/fake_opencl.c -o libOpenCL.so.1
// RUN: for protection in standard pac-ret+leaf+b-key; do \
// RUN:   for level in -O0 -O2; do rm -rf gpuinstr.out && \
// RUN:     gpuinstr-cc --strict %cross_gcc -I. $level \
// RUN:       -mbranch-protection=$protection %s %t/libOpenCL.so.1 && \
// RUN:     %qemu -cpu max ./a.out | grep -x signed && \
// RUN:     %rows calls -- --by path | FileCheck %s || exit 1; done; done
//
// On a processor that cannot sign, as in the older Jetsons, nothing changes.
// RUN: rm -rf gpuinstr.out && %qemu -cpu cortex-a57 ./a.out | grep -x plain
// RUN: %rows calls -- --by path | FileCheck %s
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>

static uintptr_t SavedAddresses;

__attribute__((noinline)) static void inner(void) {
  SavedAddresses |= ((const uintptr_t *)__builtin_frame_address(0))[1];
  clFlush(NULL);
}

__attribute__((noinline)) static void outer(int Padding) {
  volatile char Room[Padding];
  Room[0] = 0;
  inner();
}

int main(void) {
  for (int I = 1; I <= 50; ++I)
    // CHECK: clFlush calls=50
    // CHECK-SAME: path=signed_addresses.c:[[@LINE+2]]>
    // CHECK-SAME: signed_addresses.c:30>signed_addresses.c:24{{$}}
    outer(16 * I);
  puts(SavedAddresses >> 48 ? "signed" : "plain");
  return 0;
}
