//===- FloatsAsBits.h - Floats that a target cannot hold ------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_FLOATSASBITS_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_FLOATSASBITS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::ng {

/// Replaces `type` all through `root` by the integer of its width. Ops may only move such values.
void replaceFloatsWithBits(Operation *root, FloatType type);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_FLOATSASBITS_H
