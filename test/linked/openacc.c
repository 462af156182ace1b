// OpenACC's constructs are counted at their directives, here on the host.
// RUN: %enter && %cc -O2 -fopenacc -foffload=disable %s && ./a.out
// RUN: %rows calls | FileCheck %s

enum { Count = 1 << 20 };
static float Values[Count];

static void scale(float Factor) {
  // CHECK: openacc.c:[[@LINE+1]] other acc compute calls=3
#pragma acc parallel loop present(Values)
  for (int I = 0; I < Count; ++I)
    Values[I] = Values[I] * Factor + 1;
}

static void inRegion(void) {
  // CHECK: openacc.c:[[@LINE+2]] other acc enter data calls=1
  // CHECK: openacc.c:[[@LINE+1]] other acc exit data calls=1
#pragma acc data present(Values)
  {
    scale(2);
    scale(2);
  }
}

int main(void) {
  // CHECK: openacc.c:[[@LINE+1]] other acc enter data calls=1
#pragma acc enter data copyin(Values)
  inRegion();
  scale(2);
  // CHECK: openacc.c:[[@LINE+1]] other acc update calls=1
#pragma acc update self(Values[0 : 16])
  // CHECK: openacc.c:[[@LINE+1]] other acc exit data calls=1
#pragma acc exit data copyout(Values)
  return Values[7] != 7;
}
