//===- Movement.cpp - Lowers constants and data movement ------------------===//

#include "LinalgBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::ng;

static Value lowerConstant(ConstantOp op, LinalgBuilder &b) {
  RankedTensorType type = b.getResultType();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    return b.make<arith::ConstantOp>(DenseResourceElementsAttr::get(type, resource.getRawHandle()));
  auto dense = cast<DenseElementsAttr>(op.getValue());
  if (dense.getElementType().isInteger(1))
    dense = dense.mapValues(type.getElementType(), [](const APInt &bit) { return bit.zext(8); });
  return b.make<arith::ConstantOp>(dense.bitcast(type.getElementType()));
}

/// The result whose axes `resultAxes` are the axes of `input`, in order.
static Value copyAlong(LinalgBuilder &b, Value input, ArrayRef<int64_t> resultAxes) {
  return b.generate(b.lookUp(input), b.getProjection(b.getResultType().getRank(), resultAxes),
                    [](OpBuilder &, ValueRange elements) { return elements[0]; });
}

static Value lowerTranspose(TransposeOp op, LinalgBuilder &b) {
  return copyAlong(b, op.getInput(), invertPermutationVector(op.getPermutation()));
}

static Value lowerBroadcast(BroadcastOp op, LinalgBuilder &b) {
  return copyAlong(b, op.getInput(), getOtherAxes(getRank(op), op.getAxes()));
}

static Value lowerReshape(ReshapeOp op, LinalgBuilder &b) {
  Value input = b.lookUp(op.getInput());
  Sizes sizes = b.getResultSizes();
  auto type = getTensorType(input).clone(decomposeMixedValues(sizes).first);
  auto allAxes = [](int64_t rank) {
    return SmallVector<ReassociationIndices>(rank > 0, ReassociationIndices(getAxisRange(0, rank)));
  };
  // By way of rank 1, which suits any pair of shapes.
  if (getRank(input) == 0)
    input = b.make<tensor::ExpandShapeOp>(type.clone({1}), input, allAxes(0));
  else if (getRank(input) > 1)
    input = b.make<tensor::CollapseShapeOp>(input, allAxes(getRank(input)));
  input = b.castTo(
      input, type.clone({type.hasStaticShape() ? type.getNumElements() : ShapedType::kDynamic}));
  if (type.getRank() == 0)
    return b.make<tensor::CollapseShapeOp>(type, input, allAxes(0));
  if (type.getRank() == 1)
    return input;
  return b.make<tensor::ExpandShapeOp>(type, input, allAxes(type.getRank()), sizes);
}

static Value lowerIota(IotaOp op, LinalgBuilder &b) {
  return b.generate({}, {}, [&](OpBuilder &builder, ValueRange) {
    ScalarBuilder in(op.getLoc(), builder, builder.getI64Type());
    ScalarBuilder out(op.getLoc(), builder, op.getElementType());
    Value index =
        in.make<arith::IndexCastOp>(in.getI64Type(), in.make<linalg::IndexOp>(op.getAxis()));
    return out.toStorageType(in.convert(index, op.getElementType()));
  });
}

/// The bounds of an empty slice are arbitrary, and upstream's verifier rejects some of them.
static bool isEmpty(Value tensor) {
  return llvm::is_contained(getTensorType(tensor).getShape(), 0);
}

static Sizes lookUpList(LinalgBuilder &b, Sizes list) {
  for (OpFoldResult &entry : list)
    if (auto value = dyn_cast<Value>(entry))
      entry = b.lookUp(value);
  return list;
}

static Value lowerSlice(SliceOp op, LinalgBuilder &b) {
  if (isEmpty(op))
    return b.make<tensor::EmptyOp>(b.getResultSizes(), b.getResultType().getElementType());
  return b.make<tensor::ExtractSliceOp>(b.lookUp(op.getInput()),
                                        lookUpList(b, op.getMixedOffsets()), b.getResultSizes(),
                                        b.getSizes(op.getStrides()));
}

static Value lowerReplaceSlice(ReplaceSliceOp op, LinalgBuilder &b) {
  Value input = b.lookUp(op.getInput()), update = b.lookUp(op.getUpdate());
  if (isEmpty(update))
    return input;
  Sizes sizes = b.getSizes(update);
  update = b.castTo(update, getTensorType(update).clone(decomposeMixedValues(sizes).first));
  return b.make<tensor::InsertSliceOp>(update, input, lookUpList(b, op.getMixedOffsets()), sizes,
                                       b.getSizes(op.getStrides()));
}

static Value lowerConcat(ConcatOp op, LinalgBuilder &b) {
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) { return b.lookUp(input); });
  llvm::erase_if(inputs, isEmpty);
  if (inputs.empty())
    return b.make<tensor::EmptyOp>(b.getResultSizes(), b.getResultType().getElementType());
  return b.make<tensor::ConcatOp>(op.getAxis(), inputs);
}

static Value lowerPad(PadOp op, LinalgBuilder &b) {
  int64_t rank = getRank(op);
  SmallVector<WindowAxis> axes;
  for (auto [below, above, interior] :
       llvm::zip_equal(op.getBelow(), op.getAbove(), op.getInterior()))
    axes.push_back({.dataDilation = interior + 1, .padBelow = below, .padAbove = above});
  return b.generate(b.lookUp(op.getValue()), b.getProjection(rank, {}),
                    [&](OpBuilder &builder, ValueRange value) {
                      return buildPaddedRead(
                          builder, op.getLoc(), b.lookUp(op.getInput()), axes,
                          {SmallVector<AffineExpr>(b.getMultiDimIdentityMap(rank).getResults())},
                          value[0], [](OpBuilder &, Value element) { return element; });
                    });
}

static SmallVector<Value> buildLoopIndices(GraphBuilder &b, ArrayRef<int64_t> loops) {
  return llvm::map_to_vector(loops, [&](int64_t loop) { return b.make<linalg::IndexOp>(loop); });
}

static Value lowerReverse(ReverseOp op, LinalgBuilder &b) {
  Value input = b.lookUp(op.getInput());
  Sizes sizes = b.getSizes(input);
  return b.generate({}, {}, [&](OpBuilder &builder, ValueRange) {
    GraphBuilder b(op.getLoc(), builder);
    SmallVector<Value> indices = buildLoopIndices(b, getAxisRange(0, getRank(input)));
    auto mirror = AffineMap::get(1, 1, b.getAffineSymbolExpr(0) - b.getAffineDimExpr(0) - 1);
    for (int64_t axis : op.getAxes())
      indices[axis] =
          b.make<affine::AffineApplyOp>(mirror, ValueRange{indices[axis], b.asValue(sizes[axis])});
    return b.make<tensor::ExtractOp>(input, indices);
  });
}

/// Reads `input` at the loops `inputLoops`, with `indices`, which has `indexLoops`, for `axis`.
static Value gather(LinalgBuilder &b, Value input, Value indices, int64_t axis,
                    ArrayRef<int64_t> inputLoops, ArrayRef<int64_t> indexLoops) {
  input = b.lookUp(input);
  Value size = b.asValue(b.getSize(input, axis));
  Value zero = b.asValue(b.getIndexAttr(0));
  Value last = b.asValue(b.computeSize(b.getAffineSymbolExpr(0) - 1, {size}));
  Location loc = b.getLoc();
  return b.generate(
      b.lookUp(indices), b.getProjection(b.getResultType().getRank(), indexLoops),
      [&](OpBuilder &builder, ValueRange elements) {
        GraphBuilder b(loc, builder);
        Value index = b.make<arith::IndexCastOp>(b.getIndexType(), elements[0]);
        index =
            b.make<arith::SelectOp>(b.make<arith::CmpIOp>(arith::CmpIPredicate::slt, index, zero),
                                    b.make<arith::AddIOp>(index, size), index);
        SmallVector<Value> position = buildLoopIndices(b, inputLoops);
        position.insert(position.begin() + axis,
                        b.make<arith::MaxSIOp>(b.make<arith::MinSIOp>(index, last), zero));
        return b.make<tensor::ExtractOp>(input, position);
      });
}

static Value lowerGather(GatherOp op, LinalgBuilder &b) {
  SmallVector<int64_t> indexLoops =
      getAxisRange(op.getAxis(), op.getAxis() + getRank(op.getIndices()));
  return gather(b, op.getInput(), op.getIndices(), op.getAxis(),
                getOtherAxes(getRank(op), indexLoops), indexLoops);
}

static Value lowerGatherElements(GatherElementsOp op, LinalgBuilder &b) {
  return gather(b, op.getInput(), op.getIndices(), op.getAxis(),
                getOtherAxes(getRank(op), op.getAxis()), getAxisRange(0, getRank(op)));
}

void ng::addMovementLowerings(LoweringTable &table) {
  table.add(lowerBroadcast);
  table.add(lowerConcat);
  table.add(lowerConstant);
  table.add(lowerGather);
  table.add(lowerGatherElements);
  table.add(lowerIota);
  table.add(lowerPad);
  table.add(lowerReplaceSlice);
  table.add(lowerReshape);
  table.add(lowerReverse);
  table.add(lowerSlice);
  table.add(lowerTranspose);
}
