//===- LibraryCalls.h - Fusions that a library has taken ------------------===//

#ifndef NGDIALECT_TRANSFORMS_LIBRARYCALLS_H
#define NGDIALECT_TRANSFORMS_LIBRARYCALLS_H

#include "ngdialect/Transforms/Fusion.h"

namespace mlir::ng {

/// What `fuseLibraryCalls` does, for one group that starts as `seed` and that the library can run.
void fuseLibraryCall(ArrayRef<Operation *> seed, const KernelLibrary &library);

/// Whether `op` is in a library's fusion. Passes leave those as they are.
inline bool isInLibraryCall(Operation *op) {
  auto fusion = dyn_cast_if_present<FusionOp>(op->getParentOp());
  return fusion && fusion.getLibrary();
}

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_LIBRARYCALLS_H
