//===- GraphBuilder.h - Short ways to build ng graphs ---------------------===//

#ifndef NGDIALECT_DIALECT_GRAPHBUILDER_H
#define NGDIALECT_DIALECT_GRAPHBUILDER_H

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/IR/Builders.h"

namespace mlir::ng {

using Sizes = SmallVector<OpFoldResult>;

/// A builder for code that writes out graphs: decompositions, rewrites and importers. Its operands
/// are ranked and valid, except in `makeChecked`.
class GraphBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// Creates an op with one result, whose type is inferred.
  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return Op::create(*this, getLoc(), std::forward<Args>(args)...).getResult();
  }

  /// Creates an op from arguments that may be invalid, in which case it reports why and returns
  /// null. The arguments are those of the ODS builder that takes result types, without the types.
  template <typename Op, typename... Args>
  Op makeChecked(Args &&...args) {
    unsigned resultCount = Op::template hasTrait<OpTrait::OneResult>()           ? 1
                           : Op::template hasTrait<OpTrait::NResults<2>::Impl>() ? 2
                                                                                 : 3;
    SmallVector<Type> placeholders(resultCount, getNoneType());
    Op op = Op::create(*this, getLoc(), TypeRange(placeholders), std::forward<Args>(args)...);
    return succeeded(inferAndVerify(op)) ? op : nullptr;
  }

  Value add(Value lhs, Value rhs) { return make<AddOp>(lhs, rhs); }
  Value subtract(Value lhs, Value rhs) { return make<SubtractOp>(lhs, rhs); }
  Value multiply(Value lhs, Value rhs) { return make<MultiplyOp>(lhs, rhs); }
  Value divide(Value lhs, Value rhs) { return make<DivideOp>(lhs, rhs); }

  // These return their operand if there is nothing to do.
  Value convert(Value tensor, Type elementType);
  Value transpose(Value tensor, ArrayRef<int64_t> permutation);
  Value reshape(Value tensor, ArrayRef<OpFoldResult> shape);
  Value broadcast(Value tensor, ArrayRef<OpFoldResult> shape, ArrayRef<int64_t> newAxes);

  /// Broadcasts to the shape of `like`, of which `tensor` has the `keptAxes`.
  Value spread(Value tensor, Value like, ArrayRef<int64_t> keptAxes);
  /// Takes `size` elements from `offset` on along one axis, and the whole of the others.
  Value sliceAlong(Value tensor, int64_t axis, OpFoldResult offset, OpFoldResult size);

  Value scalar(Type elementType, double value);
  Value splat(ArrayRef<OpFoldResult> shape, Type elementType, double value);
  Value splatLike(Value like, double value);
  /// An index as a tensor of rank 0.
  Value scalarFromIndex(OpFoldResult index, Type elementType);

  OpFoldResult getSize(Value tensor, int64_t axis);
  Sizes getSizes(Value tensor);
  Sizes getSizes(ArrayRef<int64_t> constants);
  /// Evaluates `expression`, whose symbols stand for `symbols`.
  OpFoldResult computeSize(AffineExpr expression, ArrayRef<OpFoldResult> symbols);
  /// The product of `sizes`.
  OpFoldResult multiplySizes(ArrayRef<OpFoldResult> sizes);
  Value asValue(OpFoldResult index);

  /// Casts a tensor to a compatible type, if it does not have it yet.
  Value castTo(Value tensor, Type type);

private:
  /// Sets the result types of a new op, or reports an error and erases it.
  LogicalResult inferAndVerify(Operation *op);
};

inline RankedTensorType getTensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}
inline int64_t getRank(Value tensor) { return getTensorType(tensor).getRank(); }
inline Type getElementType(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getElementType();
}

/// The axes `[begin, end)`.
SmallVector<int64_t> getAxisRange(int64_t begin, int64_t end);
/// The axes of a tensor of `rank` that are not among `axes`.
SmallVector<int64_t> getOtherAxes(int64_t rank, ArrayRef<int64_t> axes);

/// Replaces a composite op, whose operands are ranked, by its expansion. One on `f16` or `bf16` is
/// expanded in `f32`. The expansion may hold composite ops again.
void decompose(RewriterBase &rewriter, DecomposableOpInterface op);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_GRAPHBUILDER_H
