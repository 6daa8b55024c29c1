//===- OpTable.cpp - The ONNX ops that can be read ------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

const OpEntry *onnx_import::lookUpOp(StringRef name) {
  static const llvm::StringMap<const OpEntry *> table = [] {
    llvm::StringMap<const OpEntry *> entries;
    for (ArrayRef<OpEntry> family :
         {getActivationOps(), getControlFlowOps(),    getDefinedOps(),   getElementwiseOps(),
          getFusedOps(),      getFusedAttentionOps(), getIndexingOps(),  getNormalizationOps(),
          getPadOps(),        getPatchOps(),          getProductOps(),   getQuantizationOps(),
          getRandomOps(),     getRecurrentOps(),      getReductionOps(), getResizeOps(),
          getSamplingOps(),   getScatterOps(),        getSelectionOps(), getSequenceOps(),
          getShapeOps(),      getSignalOps(),         getSourceOps(),    getWindowOps()})
      for (const OpEntry &entry : family)
        entries[entry.name] = &entry;
    return entries;
  }();
  return table.lookup(name);
}
