//===- Broadcasting.cpp - NumPy's broadcasting, made explicit -------------===//

#include "Broadcasting.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Whether `size` may be 1 in a run where `target` is not.
static bool canStretch(OpEmitter &b, AffineExpr size, AffineExpr target) {
  return b.isChosen(size) && (getStaticSize(target) || b.isChosen(target));
}

/// Requires `size` to broadcast to `target`, at run time if need be.
static void requireBroadcast(OpEmitter &b, AffineExpr size, AffineExpr target) {
  if (size == target || size == 1)
    return;
  if (canStretch(b, size, target))
    target = target + (1 - target) * b.isEqual(size, b.getSize(1));
  b.checkEqual(size, target, "cannot broadcast size {} to size {}");
}

static AffineExpr broadcastSizes(OpEmitter &b, AffineExpr x, AffineExpr y) {
  if (x == 1 || y == 1)
    return x == 1 ? y : x;
  if (b.isChosen(x) && b.isChosen(y))
    return b.broadcastChosen(x, y);
  // The simpler size lets later sizes be proven equal.
  auto getSimplicity = [&](AffineExpr size) {
    return getStaticSize(size) ? 2 : int(b.isChosen(size));
  };
  return getSimplicity(y) > getSimplicity(x) ? y : x;
}

SymbolicShape onnx_import::broadcastShapes(OpEmitter &b, ArrayRef<AffineExpr> lhs,
                                           ArrayRef<AffineExpr> rhs) {
  if (lhs.size() < rhs.size())
    std::swap(lhs, rhs);
  SymbolicShape shape(lhs);
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(rhs))) {
    AffineExpr target = broadcastSizes(b, size, other);
    requireBroadcast(b, size, target);
    requireBroadcast(b, other, target);
    size = target;
  }
  return shape;
}

/// Gives `axis` the size `target`, which requireBroadcast has allowed.
static Value resizeAxis(OpEmitter &b, Value tensor, int64_t axis, AffineExpr target) {
  AffineExpr size = b.getShape(tensor)[axis];
  if (size == target || !canStretch(b, size, target))
    return b.sliceAlong(tensor, axis, b.getSize(0), target);
  // A gather clamps its indices, so this repeats a single element, and copies any other size.
  return b.make<GatherOp>(tensor, b.iota(target, 0, b.getBuilder().getI64Type()), axis);
}

Value onnx_import::broadcastTo(OpEmitter &b, Value tensor, ArrayRef<AffineExpr> shape) {
  SymbolicShape original = b.getShape(tensor), keptSizes;
  if (original == shape)
    return tensor;
  int64_t newAxisCount = shape.size() - original.size();
  require(newAxisCount >= 0, "cannot broadcast rank {0} to rank {1}", original.size(),
          shape.size());
  SmallVector<int64_t> keptAxes;
  for (const auto &[axis, size, target] :
       llvm::enumerate(original, shape.drop_front(newAxisCount))) {
    if (size == 1)
      continue;
    requireBroadcast(b, size, target);
    tensor = resizeAxis(b, tensor, axis, target);
    keptAxes.push_back(newAxisCount + axis);
    keptSizes.push_back(target);
  }
  MLIRContext *context = b.getContext();
  if (getElementCount(keptSizes, context) == getElementCount(shape, context))
    return b.reshape(tensor, shape);
  return b.spread(b.reshape(tensor, keptSizes), shape, keptAxes);
}

SmallVector<Value> onnx_import::broadcastTogether(OpEmitter &b, ArrayRef<Value> tensors) {
  SymbolicShape shape;
  for (Value tensor : tensors)
    shape = broadcastShapes(b, shape, b.getShape(tensor));
  return llvm::map_to_vector(tensors, [&](Value tensor) { return broadcastTo(b, tensor, shape); });
}
