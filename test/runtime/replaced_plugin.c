// A plug-in that is loaded where an unloaded one was gets call paths of its
// own.
// RUN: %enter
// RUN: for name in first other; do cp %s $name.c && %cc -DPLUGIN -shared -fPIC $name.c -o $name.so || exit 1; done
// RUN: %cc %s -lOpenCL -ldl && ./a.out ./first.so ./other.so ./other.so
// RUN: %rows calls -- --by path | grep clFinish | FileCheck %s
// CHECK-DAG: calls=1 path={{.*}}>first.c:
// CHECK-DAG: calls=2 path={{.*}}>other.c:
#include "opencl_setup.h"

#include <dlfcn.h>

typedef void Callback(void);

#ifdef PLUGIN
void callBack(Callback *Function) { Function(); }
#else
static void finish(void) { clFinish(NULL); }

int main(int Count, char **Plugins) {
  for (int I = 1; I < Count; ++I) {
    void *Plugin = dlopen(Plugins[I], RTLD_NOW);
    if (!Plugin)
      return 1;
    void (*CallBack)(Callback *) = NULL;
    *(void **)&CallBack = dlsym(Plugin, "callBack");
    CallBack(finish);
    dlclose(Plugin);
  }
}
#endif
