//===- OpTable.h - The ONNX ops that can be read --------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H
#define NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H

#include "Formulas.h"
#include "Node.h"

#include <variant>

namespace mlir::ng::onnx_import {

struct OpEntry {
  StringLiteral name;
  /// Builds a node's outputs. It may leave out trailing ones, which the model then must not use.
  std::variant<Value (*)(OpEmitter &, Node &), Values (*)(OpEmitter &, Node &)> convert;
};

// The table has one part for each family of ops, at the end of the family's file.
ArrayRef<OpEntry> getActivationOps();
ArrayRef<OpEntry> getControlFlowOps();
ArrayRef<OpEntry> getDefinedOps();
ArrayRef<OpEntry> getElementwiseOps();
ArrayRef<OpEntry> getFusedOps();
ArrayRef<OpEntry> getFusedAttentionOps();
ArrayRef<OpEntry> getIndexingOps();
ArrayRef<OpEntry> getNormalizationOps();
ArrayRef<OpEntry> getPadOps();
ArrayRef<OpEntry> getPatchOps();
ArrayRef<OpEntry> getProductOps();
ArrayRef<OpEntry> getQuantizationOps();
ArrayRef<OpEntry> getRandomOps();
ArrayRef<OpEntry> getRecurrentOps();
ArrayRef<OpEntry> getReductionOps();
ArrayRef<OpEntry> getResizeOps();
ArrayRef<OpEntry> getSamplingOps();
ArrayRef<OpEntry> getScatterOps();
ArrayRef<OpEntry> getSelectionOps();
ArrayRef<OpEntry> getSequenceOps();
ArrayRef<OpEntry> getShapeOps();
ArrayRef<OpEntry> getSignalOps();
ArrayRef<OpEntry> getSourceOps();
ArrayRef<OpEntry> getWindowOps();

/// The entry for an op, or null. Outside the standard domain, a name starts with its domain.
const OpEntry *lookUpOp(StringRef name);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_OPTABLE_H
