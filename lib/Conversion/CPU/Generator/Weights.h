//===- Weights.h - Weights that are known when compiling ------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WEIGHTS_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WEIGHTS_H

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng::cpu {

/// Whether constant folding will know the weights.
inline bool isKnownWhenFolded(Value weights) {
  Operation *op = weights.getDefiningOp();
  return isa_and_present<ConstantOp>(op) ||
         (op && (isa<ConvertOp>(op) || op->hasTrait<Rearranges>()) && !isa<BroadcastOp>(op) &&
          isKnownWhenFolded(op->getOperand(0)));
}

/// An `f32` tensor that starts as zeros.
class NewWeights {
public:
  explicit NewWeights(ArrayRef<int64_t> shape)
      : shape(shape),
        blob(HeapAsmResourceBlob::allocate(computeProduct(shape) * sizeof(float), NG_ALIGNMENT)) {
    llvm::fill(blob.getMutableData(), 0);
  }

  float *data() { return reinterpret_cast<float *>(blob.getMutableData().data()); }
  /// Hands the data over to a constant.
  Value build(GraphBuilder &b) {
    return b.make<ConstantOp>(
        makeElements(RankedTensorType::get(shape, b.getF32Type()), std::move(blob)));
  }

private:
  SmallVector<int64_t> shape;
  AsmResourceBlob blob;
};

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WEIGHTS_H
