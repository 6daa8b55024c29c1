//===- OpTable.h - The ONNX ops that can be read --------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H
#define NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H

#include "Broadcasting.h"
#include "Node.h"

#include <variant>

namespace mlir::ng::onnx_import {

struct OpEntry {
  StringLiteral name;
  /// Builds a node's outputs. It may leave out trailing ones, which the model then must not use.
  std::variant<Value (*)(OpEmitter &, Node &), Values (*)(OpEmitter &, Node &)> convert;
};

// The table has one part for each family of ops, at the end of the family's file.
ArrayRef<OpEntry> getControlFlowOps();
ArrayRef<OpEntry> getElementwiseOps();
ArrayRef<OpEntry> getIndexingOps();
ArrayRef<OpEntry> getNormalizationOps();
ArrayRef<OpEntry> getProductOps();
ArrayRef<OpEntry> getRecurrentOps();
ArrayRef<OpEntry> getReductionOps();
ArrayRef<OpEntry> getResizeOps();
ArrayRef<OpEntry> getSelectionOps();
ArrayRef<OpEntry> getShapeOps();
ArrayRef<OpEntry> getSourceOps();
ArrayRef<OpEntry> getWindowOps();

/// The entry for an op of the standard domain, or null.
const OpEntry *lookUpOp(StringRef name);

// What several families share.

/// Converts `f16` and `bf16` to `f32`, for a formula that must round only once.
Value widen(OpEmitter &b, Value tensor);
/// The mean over the ascending `axes`, which are removed.
Value mean(OpEmitter &b, Value tensor, ArrayRef<int64_t> axes);

enum class Repeat { WholeAxes, EachElement };
/// Repeats a tensor as often along each axis as `counts` says.
Value repeat(OpEmitter &b, Value tensor, ArrayRef<AffineExpr> counts, Repeat what);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H
