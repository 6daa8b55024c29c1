//===- MovementOps.cpp - Ops that move elements ---------------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;

constexpr int64_t kNoLowerLimit = std::numeric_limits<int64_t>::min();

/// Splits a list into its static form and its values, with constant values made static.
static std::pair<SmallVector<int64_t>, SmallVector<Value>> splitList(ArrayRef<OpFoldResult> list) {
  SmallVector<OpFoldResult> folded(list);
  (void)foldDynamicIndexList(folded, /*onlyNonNegative=*/true);
  return decomposeMixedValues(folded);
}

LogicalResult TransposeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  ArrayRef<int64_t> permutation = op.getPermutation();
  int64_t rank = getKnownRank(op.getInput()).value_or(permutation.size());
  if (int64_t(permutation.size()) != rank || !isPermutationVector(permutation))
    return rules.fail(llvm::formatv("permutation [{0}] must name each of the {1} axes once",
                                    llvm::iterator_range(permutation), rank));
  return rules.addResult(
      applyPermutation(rules.getShape(op.getInput(), rank, "input"), permutation),
      getElementType(op.getInput()));
}

void ReshapeOp::build(OpBuilder &builder, OperationState &state, Value input,
                      ArrayRef<OpFoldResult> shape) {
  auto [constants, values] = splitList(shape);
  build(builder, state, input, values, constants);
}

LogicalResult ReshapeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape shape = rules.getSizes("shape", op.getStaticShape(), op.getDynamicShape());
  if (std::optional<SymbolicShape> input = rules.getShape(op.getInput()))
    rules.merge(getElementCount(*input, rules.getContext()),
                getElementCount(shape, rules.getContext()),
                "cannot reshape {} elements to a shape that has {}");
  return rules.addResult(shape, getElementType(op.getInput()));
}

void BroadcastOp::build(OpBuilder &builder, OperationState &state, Value input,
                        ArrayRef<OpFoldResult> shape, ArrayRef<int64_t> axes) {
  auto [constants, values] = splitList(shape);
  build(builder, state, input, values, constants, axes);
}

static LogicalResult inferBroadcast(Value input, SymbolicShape shape, ArrayRef<int64_t> axes,
                                    ShapeRules &rules) {
  if (failed(rules.checkAxes("axis", axes, shape.size())))
    return failure();
  SmallVector<int64_t> keptAxes = getOtherAxes(shape.size(), axes);
  SymbolicShape kept = rules.getShape(input, keptAxes.size(), "input");
  for (auto [axis, size] : llvm::zip_equal(keptAxes, kept))
    shape[axis] = rules.merge(shape[axis], size,
                              "axis " + Twine(axis) + " has size {}, but the input gives it {}");
  return rules.addResult(shape, getElementType(input));
}

LogicalResult BroadcastOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferBroadcast(op.getInput(),
                        rules.getSizes("shape", op.getStaticShape(), op.getDynamicShape()),
                        op.getAxes(), rules);
}

void IotaOp::build(OpBuilder &builder, OperationState &state, ArrayRef<OpFoldResult> shape,
                   int64_t axis, Type elementType) {
  auto [constants, values] = splitList(shape);
  build(builder, state, values, constants, axis, elementType);
}

LogicalResult IotaOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape shape = rules.getSizes("shape", op.getStaticShape(), op.getDynamicShape());
  (void)rules.checkAxes("axis", op.getAxis(), shape.size());
  return rules.addResult(shape, op.getElementType());
}

/// Requires a slice to lie within `input`, whose shape it returns.
static SymbolicShape checkSlice(Value input, ArrayRef<AffineExpr> offsets,
                                ArrayRef<AffineExpr> sizes, ArrayRef<int64_t> strides,
                                ShapeRules &rules) {
  int64_t rank = offsets.size();
  SymbolicShape shape = rules.getShape(input, rank, "input");
  if (int64_t(sizes.size()) != rank)
    (void)rules.fail("there are " + Twine(rank) + " offsets, but " + Twine(sizes.size()) +
                     " sizes");
  else if (succeeded(rules.checkList("strides", strides, rank, 1)))
    for (int64_t axis : llvm::seq(rank))
      rules.requireAtMost(offsets[axis] + (sizes[axis] - 1) * strides[axis] + 1, shape[axis],
                          "the slice ends at {} on axis " + Twine(axis) + ", which has size {}");
  return shape;
}

void SliceOp::build(OpBuilder &builder, OperationState &state, Value input,
                    ArrayRef<OpFoldResult> offsets, ArrayRef<OpFoldResult> sizes,
                    ArrayRef<int64_t> strides) {
  auto [staticOffsets, dynamicOffsets] = splitList(offsets);
  auto [staticSizes, dynamicSizes] = splitList(sizes);
  build(builder, state, input, dynamicOffsets, dynamicSizes, staticOffsets, staticSizes, strides);
}

LogicalResult SliceOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape offsets = rules.getSizes("offsets", op.getStaticOffsets(), op.getDynamicOffsets());
  SymbolicShape sizes = rules.getSizes("sizes", op.getStaticSizes(), op.getDynamicSizes());
  checkSlice(op.getInput(), offsets, sizes, op.getStrides(), rules);
  return rules.addResult(sizes, getElementType(op.getInput()));
}

void ReplaceSliceOp::build(OpBuilder &builder, OperationState &state, Value input, Value update,
                           ArrayRef<OpFoldResult> offsets, ArrayRef<int64_t> strides) {
  auto [constants, values] = splitList(offsets);
  build(builder, state, input, update, values, constants, strides);
}

LogicalResult ReplaceSliceOp::inferShapes(Adaptor op, ShapeRules &rules) {
  SymbolicShape offsets = rules.getSizes("offsets", op.getStaticOffsets(), op.getDynamicOffsets());
  SymbolicShape sizes = rules.getShape(op.getUpdate(), offsets.size(), "update");
  return rules.addResult(checkSlice(op.getInput(), offsets, sizes, op.getStrides(), rules),
                         rules.getElementType({op.getInput(), op.getUpdate()}));
}

LogicalResult ConcatOp::inferShapes(Adaptor op, ShapeRules &rules) {
  ValueRange inputs = op.getInputs();
  if (inputs.empty())
    return rules.fail("needs at least one input");
  std::optional<int64_t> rank;
  for (Value input : inputs)
    rank = rank ? rank : getKnownRank(input);
  int64_t axis = op.getAxis();
  if (failed(rules.checkAxes("axis", axis, rank)) || !rank)
    return rules.addResult(std::nullopt, rules.getElementType(inputs));

  SymbolicShape shape = rules.getShape(inputs.front(), *rank, "each input");
  for (Value input : inputs.drop_front())
    for (auto [index, size] : llvm::enumerate(rules.getShape(input, *rank, "each input")))
      shape[index] = int64_t(index) == axis
                         ? shape[index] + size
                         : rules.merge(shape[index], size,
                                       "inputs have sizes {} and {} on axis " + Twine(index));
  return rules.addResult(shape, rules.getElementType(inputs));
}

static LogicalResult inferPadding(Value input, ArrayRef<int64_t> below, ArrayRef<int64_t> above,
                                  ArrayRef<int64_t> interior, ShapeRules &rules) {
  int64_t rank = getKnownRank(input).value_or(below.size());
  if (failed(rules.checkList("below", below, rank, kNoLowerLimit)) ||
      failed(rules.checkList("above", above, rank, kNoLowerLimit)) ||
      failed(rules.checkList("interior", interior, rank, 0)))
    return failure();
  SymbolicShape shape = rules.getShape(input, rank, "input");
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (interior[axis] != 0 && size != 0) {
      rules.requireAtMost(rules.getSize(1), size,
                          "interior padding needs a dynamic size of at least {}, not {}");
      size = size + (size - 1) * interior[axis];
    }
    size = size + (below[axis] + above[axis]);
    if (below[axis] + above[axis] < 0)
      rules.requireAtMost(rules.getSize(0), size, "cropping must leave a size of {}, not {}");
  }
  return rules.addResult(shape, getElementType(input));
}

LogicalResult PadOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.getElementType(op.getOperands());
  rules.requireShape(op.getValue(), {}, "value");
  return inferPadding(op.getInput(), op.getBelow(), op.getAbove(), op.getInterior(), rules);
}

LogicalResult ReverseOp::inferShapes(Adaptor op, ShapeRules &rules) {
  (void)rules.checkAxes("axis", op.getAxes(), getKnownRank(op.getInput()));
  return inferElementwise(op.getOperands(), rules);
}

static void requireSomethingToGather(AffineExpr axisSize, ArrayRef<AffineExpr> indices,
                                     ShapeRules &rules) {
  if (getStaticSize(axisSize) > 0)
    return;
  // Holds exactly when the axis has elements or there are no indices.
  AffineExpr count = getElementCount(indices, rules.getContext());
  rules.requireAtMost(count, count * axisSize, "cannot gather {} elements from an axis of size {}");
}

static LogicalResult inferGather(Value input, Value indices, int64_t axis, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(input), inner = rules.getShape(indices);
  if (failed(rules.checkAxes("axis", axis, getKnownRank(input))) || !shape || !inner)
    return rules.addResult(std::nullopt, getElementType(input));
  requireSomethingToGather((*shape)[axis], *inner, rules);
  shape->insert(shape->erase(shape->begin() + axis), inner->begin(), inner->end());
  return rules.addResult(shape, getElementType(input));
}

LogicalResult GatherOp::inferShapes(Adaptor op, ShapeRules &rules) {
  return inferGather(op.getInput(), op.getIndices(), op.getAxis(), rules);
}

LogicalResult GatherElementsOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(op.getIndices());
  if (succeeded(rules.checkAxes("axis", op.getAxis(), getKnownRank(op.getIndices()))) && shape) {
    for (auto [axis, size] :
         llvm::enumerate(rules.getShape(op.getInput(), shape->size(), "input"))) {
      if (int64_t(axis) == op.getAxis())
        requireSomethingToGather(size, *shape, rules);
      else
        rules.requireAtMost((*shape)[axis], size,
                            "indices have size {} on axis " + Twine(axis) +
                                ", but the input has {}");
    }
  }
  return rules.addResult(shape, getElementType(op.getInput()));
}

//===----------------------------------------------------------------------===//
// Composites
//===----------------------------------------------------------------------===//

LogicalResult BorderPadOp::inferShapes(Adaptor op, ShapeRules &rules) {
  ArrayRef<int64_t> below = op.getBelow(), above = op.getAbove();
  SmallVector<int64_t> interior(getKnownRank(op.getInput()).value_or(below.size()), 0);
  if (failed(inferPadding(op.getInput(), below, above, interior, rules)))
    return failure();
  for (auto [axis, size] : llvm::enumerate(rules.getShape(op.getInput(), below.size(), "input")))
    if (below[axis] != 0 || above[axis] != 0)
      rules.requireAtMost(rules.getSize(1), size, "a padded axis needs {} element, but has {}");
  return success(rules.getError().empty());
}

/// The `count` elements from `start` on along `axis`, which `mode` extends beyond both its ends.
static Value gatherExtended(GraphBuilder &b, Value input, int64_t axis, BorderMode mode,
                            OpFoldResult start, OpFoldResult count) {
  Type i64 = b.getI64Type();
  Value position = b.make<IotaOp>(Sizes{count}, 0, i64);
  auto splatOf = [&](OpFoldResult number) {
    return b.spread(b.scalarFromIndex(number, i64), position, {});
  };
  position = b.add(position, splatOf(start));
  // The gather clamps at the far end.
  if (mode == BorderMode::Edge)
    return b.make<GatherOp>(input, b.make<ReluOp>(position), axis);

  // Fold onto one period, of which the second half mirrors the first.
  int repeatsEdge = mode == BorderMode::Symmetric;
  OpFoldResult size = b.getSize(input, axis);
  AffineExpr period = (b.getAffineSymbolExpr(0) - 1 + repeatsEdge) * 2;
  position = b.make<MaximumOp>(position, b.subtract(b.splatLike(position, -repeatsEdge), position));
  position = b.make<RemainderOp>(position, splatOf(b.computeSize(period, size)));
  Value mirrored = b.subtract(splatOf(b.computeSize(period - repeatsEdge, size)), position);
  return b.make<GatherOp>(input, b.make<MinimumOp>(position, mirrored), axis);
}

SmallVector<Value> BorderPadOp::expand(GraphBuilder &b) {
  Value result = getInput();
  for (int64_t axis : llvm::seq(getRank(result))) {
    int64_t below = getBelow()[axis], above = getAbove()[axis];
    if (below == 0 && above == 0)
      continue;
    OpFoldResult size = b.getSize(result, axis), start = b.getIndexAttr(-below);
    // A gather along an outer axis copies whole rows. Along the last, only the borders are
    // gathered.
    if (axis != getRank(result) - 1 || below < 0 || above < 0) {
      OpFoldResult count = b.computeSize(b.getAffineSymbolExpr(0) + (below + above), size);
      result = gatherExtended(b, result, axis, getMode(), start, count);
      continue;
    }
    Value before = gatherExtended(b, result, axis, getMode(), start, b.getIndexAttr(below));
    Value after = gatherExtended(b, result, axis, getMode(), size, b.getIndexAttr(above));
    result = b.make<ConcatOp>(ValueRange{before, result, after}, axis);
  }
  return {result};
}

static SmallVector<int64_t> getNewAxes(Value input, Value like, ArrayRef<int64_t> axes) {
  if (!axes.empty())
    return SmallVector<int64_t>(axes);
  return getAxisRange(std::min(getRank(input), getRank(like)), getRank(like));
}

LogicalResult BroadcastLikeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(op.getLike());
  if (!shape || !getKnownRank(op.getInput()))
    return rules.addResult(shape, getElementType(op.getInput()));
  return inferBroadcast(op.getInput(), *shape,
                        getNewAxes(op.getInput(), op.getLike(), op.getAxes()), rules);
}

SmallVector<Value> BroadcastLikeOp::expand(GraphBuilder &b) {
  return {
      b.broadcast(getInput(), b.getSizes(getLike()), getNewAxes(getInput(), getLike(), getAxes()))};
}

LogicalResult ReverseSequenceOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<int64_t> rank = getKnownRank(op.getInput());
  if (failed(rules.checkAxes("batch_axis", op.getBatchAxis(), rank)) ||
      failed(rules.checkAxes("sequence_axis", op.getSequenceAxis(), rank)))
    return failure();
  std::optional<SymbolicShape> shape = rules.getShape(op.getInput());
  AffineExpr count = rules.getShape(op.getLengths(), 1, "lengths").front();
  if (shape) {
    AffineExpr &batch = (*shape)[op.getBatchAxis()];
    batch = rules.merge(batch, count, "the batch has size {}, but there are {} lengths");
  }
  return rules.addResult(shape, getElementType(op.getInput()));
}

SmallVector<Value> ReverseSequenceOp::expand(GraphBuilder &b) {
  Type i64 = b.getI64Type();
  Value lengths = b.convert(getLengths(), i64);
  Value limit = b.scalarFromIndex(b.getSize(getInput(), getSequenceAxis()), i64);
  lengths = b.make<MinimumOp>(lengths, b.spread(limit, lengths, {}));
  lengths = b.spread(lengths, getInput(), getBatchAxis());
  Value position = b.make<IotaOp>(b.getSizes(getInput()), getSequenceAxis(), i64);
  Value mirrored = b.subtract(b.subtract(lengths, b.splatLike(lengths, 1)), position);
  Value source = b.make<SelectOp>(b.make<LessOp>(position, lengths), mirrored, position);
  return {b.make<GatherElementsOp>(getInput(), source, getSequenceAxis())};
}

LogicalResult OneHotOp::inferShapes(Adaptor op, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(op.getInput());
  AffineExpr depth = rules.getSizes("depth", op.getDepth()).front();
  if (failed(rules.checkAxes("axis", op.getAxis(),
                             shape ? std::optional<int64_t>(shape->size() + 1) : std::nullopt)))
    return failure();
  if (shape)
    shape->insert(shape->begin() + op.getAxis(), depth);
  return rules.addResult(shape, getElementType(op.getInput()));
}

SmallVector<Value> OneHotOp::expand(GraphBuilder &b) {
  Sizes shape = b.getSizes(getInput());
  shape.insert(shape.begin() + getAxis(), b.getIndexAttr(getDepth()));
  // Compare in a type that holds every position.
  Type type = getElementType(getInput());
  Type wide = isa<FloatType>(type) ? Type(b.getF64Type()) : b.getI64Type();
  Value hot = b.broadcast(b.convert(getInput(), wide), shape, getAxis());
  return {b.convert(b.make<EqualOp>(hot, b.make<IotaOp>(shape, getAxis(), wide)), type)};
}

LogicalResult EmbeddingLookupOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.getShape(op.getWeights(), 2, "weights");
  return inferGather(op.getWeights(), op.getIndices(), 0, rules);
}

SmallVector<Value> EmbeddingLookupOp::expand(GraphBuilder &b) {
  return {b.make<GatherOp>(getWeights(), b.convert(getIndices(), b.getI64Type()), 0)};
}
