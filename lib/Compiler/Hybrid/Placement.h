//===- Placement.h - What placing and partitioning agree on ---------------===//

#ifndef NGDIALECT_LIB_COMPILER_HYBRID_PLACEMENT_H
#define NGDIALECT_LIB_COMPILER_HYBRID_PLACEMENT_H

#include "ngdialect/Compiler/Backend.h"

namespace mlir::ng {

/// Whether `op` of the entry function runs in one stage. The others are cheap to repeat.
bool needsPlacement(Operation *op);

/// The one of `backends` that `--gpu-arch` and `--device` are about, or empty text.
StringRef findFirstWithDevice(ArrayRef<std::string> backends);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_HYBRID_PLACEMENT_H
