//===- BindInputs.h - Turns inputs into constants -------------------------===//

#ifndef NGDIALECT_TRANSFORMS_BINDINPUTS_H
#define NGDIALECT_TRANSFORMS_BINDINPUTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ng {

struct BoundInput {
  /// An input's name, or its position as `0` or `arr_0`.
  StringRef name;
  ElementsAttr value;
};

/// Replaces inputs of the entry function by constants, whose shapes also fix the dynamic sizes of
/// the same name. The other inputs keep their names. Reports errors as diagnostics.
LogicalResult bindInputs(ModuleOp module, ArrayRef<BoundInput> inputs);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_BINDINPUTS_H
