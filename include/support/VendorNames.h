// Recognises OpenCL's headers by file name. The folder is not enough, because
// projects also keep their own headers in a folder named CL.
#ifndef GPUINSTR_SUPPORT_VENDORNAMES_H
#define GPUINSTR_SUPPORT_VENDORNAMES_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace gpuinstr {

/// Whether Name is the file name of one of OpenCL's own C headers.
inline bool isKhronosHeader(llvm::StringRef Name) {
  return llvm::is_contained({"cl.h", "cl_egl.h", "cl_ext.h", "cl_ext_intel.h",
                             "cl_function_types.h", "cl_gl.h", "cl_gl_ext.h",
                             "cl_half.h", "cl_icd.h", "cl_layer.h",
                             "cl_platform.h", "cl_va_api_media_sharing_intel.h",
                             "cl_version.h", "opencl.h"},
                            Name);
}

} // namespace gpuinstr

#endif
