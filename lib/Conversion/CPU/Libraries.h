//===- Libraries.h - The libraries that CPU models call -------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_LIBRARIES_H
#define NGDIALECT_LIB_CONVERSION_CPU_LIBRARIES_H

#include "ngdialect/Transforms/Fusion.h"

namespace mlir::ng {

/// Matrix products and convolutions; lib/Runtime/OneDNN/Description.h has the format.
const KernelLibrary &getOneDnnLibrary();

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_CPU_LIBRARIES_H
