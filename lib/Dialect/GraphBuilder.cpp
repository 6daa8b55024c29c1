//===- GraphBuilder.cpp - Short ways to build ng graphs -------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "ngdialect/Dialect/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::ng;

SmallVector<int64_t> ng::getAxisRange(int64_t begin, int64_t end) {
  return llvm::to_vector(llvm::seq(begin, end));
}

SmallVector<int64_t> ng::getOtherAxes(int64_t rank, ArrayRef<int64_t> axes) {
  return llvm::filter_to_vector(llvm::seq(rank),
                                [&](int64_t axis) { return !llvm::is_contained(axes, axis); });
}

/// Gives the results of `op` the types that its operands and attributes imply.
static LogicalResult inferResultTypes(Operation *op) {
  SmallVector<Type> types;
  if (failed(cast<InferTypeOpInterface>(op).inferReturnTypes(
          op->getContext(), op->getLoc(), op->getOperands(), op->getRawDictionaryAttrs(),
          op->getPropertiesStorage(), op->getRegions(), types)))
    return failure();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
    result.setType(type);
  return success();
}

LogicalResult GraphBuilder::inferAndVerify(Operation *op) {
  if (succeeded(inferResultTypes(op)) && succeeded(verify(op)))
    return success();
  op->erase();
  return failure();
}

Value GraphBuilder::convert(Value tensor, Type elementType) {
  return getElementType(tensor) == elementType ? tensor : make<ConvertOp>(tensor, elementType);
}

Value GraphBuilder::transpose(Value tensor, ArrayRef<int64_t> permutation) {
  return isIdentityPermutation(permutation) ? tensor : make<TransposeOp>(tensor, permutation);
}

Value GraphBuilder::reshape(Value tensor, ArrayRef<OpFoldResult> shape) {
  if (getConstantIntValues(shape) == SmallVector<int64_t>(getTensorType(tensor).getShape()))
    return tensor;
  return make<ReshapeOp>(tensor, shape);
}

Value GraphBuilder::broadcast(Value tensor, ArrayRef<OpFoldResult> shape,
                              ArrayRef<int64_t> newAxes) {
  return newAxes.empty() ? tensor : make<BroadcastOp>(tensor, shape, newAxes);
}

Value GraphBuilder::spread(Value tensor, Value like, ArrayRef<int64_t> keptAxes) {
  return broadcast(tensor, getSizes(like), getOtherAxes(getRank(like), keptAxes));
}

Value GraphBuilder::sliceAlong(Value tensor, int64_t axis, OpFoldResult offset, OpFoldResult size) {
  Sizes sizes = getSizes(tensor), offsets(sizes.size(), getIndexAttr(0));
  offsets[axis] = offset;
  sizes[axis] = size;
  return make<SliceOp>(tensor, offsets, sizes, SmallVector<int64_t>(sizes.size(), 1));
}

Value GraphBuilder::scalar(Type elementType, double value) {
  return make<ConstantOp>(makeSplat(RankedTensorType::get({}, elementType), value));
}

Value GraphBuilder::splat(ArrayRef<OpFoldResult> shape, Type elementType, double value) {
  if (std::optional<SmallVector<int64_t>> constants = getConstantIntValues(shape))
    return make<ConstantOp>(makeSplat(RankedTensorType::get(*constants, elementType), value));
  return broadcast(scalar(elementType, value), shape, getAxisRange(0, shape.size()));
}

Value GraphBuilder::splatLike(Value like, double value) {
  return splat(getSizes(like), getElementType(like), value);
}

Value GraphBuilder::scalarFromIndex(OpFoldResult index, Type elementType) {
  auto type = RankedTensorType::get({}, getI64Type());
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return convert(make<ConstantOp>(DenseElementsAttr::get(type, *constant)), elementType);
  Value integer = make<arith::IndexCastOp>(getI64Type(), cast<Value>(index));
  return convert(make<tensor::FromElementsOp>(type, integer), elementType);
}

OpFoldResult GraphBuilder::getSize(Value tensor, int64_t axis) {
  return tensor::getMixedSize(*this, getLoc(), tensor, axis);
}

Sizes GraphBuilder::getSizes(Value tensor) {
  return tensor::getMixedSizes(*this, getLoc(), tensor);
}

Sizes GraphBuilder::getSizes(ArrayRef<int64_t> constants) {
  return getAsIndexOpFoldResult(getContext(), constants);
}

OpFoldResult GraphBuilder::computeSize(AffineExpr expression, ArrayRef<OpFoldResult> symbols) {
  SmallVector<AffineExpr> replacements;
  for (auto [position, symbol] : llvm::enumerate(symbols)) {
    std::optional<int64_t> constant = getConstantIntValue(symbol);
    replacements.push_back(constant ? getAffineConstantExpr(*constant)
                                    : getAffineSymbolExpr(position));
  }
  return buildSize(*this, getLoc(), expression.replaceSymbols(replacements),
                   [&](unsigned position) { return cast<Value>(symbols[position]); });
}

OpFoldResult GraphBuilder::multiplySizes(ArrayRef<OpFoldResult> sizes) {
  SmallVector<AffineExpr> symbols(sizes.size());
  bindSymbolsList(getContext(), MutableArrayRef(symbols));
  return computeSize(getElementCount(symbols, getContext()), sizes);
}

Value GraphBuilder::asValue(OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), index);
}

Value GraphBuilder::castTo(Value tensor, Type type) {
  return tensor.getType() == type ? tensor : make<tensor::CastOp>(type, tensor);
}

void ng::decompose(RewriterBase &rewriter, DecomposableOpInterface op) {
  GraphBuilder builder(op.getLoc(), op.getOperation(), rewriter.getListener());
  auto isNarrow = [](Value value) {
    return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(value));
  };

  SmallVector<Value> results;
  if (llvm::any_of(op->getOperands(), isNarrow)) {
    Operation *wide = op->clone();
    for (OpOperand &operand : wide->getOpOperands())
      if (isNarrow(operand.get()))
        operand.set(builder.convert(operand.get(), builder.getF32Type()));
    (void)inferResultTypes(wide);
    results = cast<DecomposableOpInterface>(wide).expand(builder);
    wide->erase();
  } else {
    results = op.expand(builder);
  }
  for (auto [result, original] : llvm::zip_equal(results, op->getResults()))
    result = builder.castTo(builder.convert(result, getElementType(original)), original.getType());
  rewriter.replaceOp(op, results);
}
