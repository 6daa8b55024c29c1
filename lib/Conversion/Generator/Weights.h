//===- Weights.h - Weights that are known when compiling ------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_WEIGHTS_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_WEIGHTS_H

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng::gen {

/// Whether constant folding will know the weights.
inline bool isKnownWhenFolded(Value weights) {
  Operation *op = weights.getDefiningOp();
  return isa_and_present<ConstantOp>(op) ||
         (op && (isa<ConvertOp>(op) || op->hasTrait<Rearranges>()) && !isa<BroadcastOp>(op) &&
          isKnownWhenFolded(op->getOperand(0)));
}

/// Whether the `count` weights that are not padding are finite, and mostly not whole numbers. Those
/// that select or permute must stay exact, and their zeros must hide what they meet.
inline bool areOrdinary(ArrayRef<float> weights, int64_t count) {
  // From here on, every `f32` is a whole number.
  constexpr float kLarge = 0x1p23;
  int64_t fractionCount = 0, largeCount = 0;
  for (float weight : weights) {
    float size = std::abs(weight);
    fractionCount += size + kLarge - kLarge != size;
    largeCount += !(size < kLarge);
  }
  return largeCount == 0 && 2 * fractionCount > count;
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

} // namespace mlir::ng::gen

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_WEIGHTS_H
