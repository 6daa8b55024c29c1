//===- IndexingOps.cpp - Ops that pick elements by position ---------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

//===----------------------------------------------------------------------===//
// Slice
//===----------------------------------------------------------------------===//

/// A bound of a slice along an axis of `size`, as a position from 0 to `size`. With `isReversed`,
/// positions count from the last element.
static AffineExpr resolveBound(OpEmitter &b, AffineExpr bound, AffineExpr size, bool isReversed) {
  AffineExpr zero = b.getSize(0);
  std::optional<int64_t> constant = getStaticSize(bound);
  // Exporters spell "all the way" with the limits of either integer type.
  int64_t farthest = getStaticSize(size) ? kMaxElementCount : INT32_MAX;
  if (constant && (*constant >= farthest || *constant <= -farthest))
    return (*constant > 0) != isReversed ? size : zero;

  // Ruling out an empty axis gives x[:1] and x[-1:] a static size, so that they broadcast.
  if (!getStaticSize(size) && b.followsFromShapes(size) && !isReversed &&
      (bound == 1 || bound == -1))
    b.checkAtMost(b.getSize(1), size, "a bound of 1 or -1 needs a size of at least {}, not {}");
  AffineExpr position = bound + size * b.isLess(bound, zero);
  if (isReversed)
    position = size - 1 - position;
  return b.min(b.max(position, zero), size);
}

/// A slice along one axis, with a step whose sign is not known either.
static Value sliceWithAnyStep(OpEmitter &b, Value x, int64_t axis, AffineExpr start, AffineExpr end,
                              AffineExpr step) {
  AffineExpr zero = b.getSize(0), size = b.getShape(x)[axis], stride = b.max(step, -step);
  b.checkAtMost(b.getSize(1), stride, "a step must have a magnitude of at least {}, not {}");
  AffineExpr isReversed = b.isLess(step, zero);
  auto resolve = [&](AffineExpr bound) {
    AffineExpr forward = resolveBound(b, bound, size, false);
    return b.select(isReversed, resolveBound(b, bound, size, true), forward);
  };
  AffineExpr first = b.min(resolve(start), b.max(size - isReversed, zero));
  AffineExpr count = b.floorDivide(b.max(resolve(end) - first, zero) + stride - 1, stride);
  Type i64 = b.getBuilder().getI64Type();
  Value origin = b.fromSize(b.select(isReversed, size - 1 - first, first), i64);
  Value distances = apply<MultiplyOp>(b, b.iota(count, 0, i64), b.fromSize(step, i64));
  return b.make<GatherOp>(x, apply<AddOp>(b, distances, origin), axis);
}

static Value importSlice(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  auto getBounds = [&](StringRef name, size_t position) -> SymbolicShape {
    if (node.getVersion() < 10)
      return getAffineConstantExprs(node.getInts(name), b.getContext());
    return b.readSizes(node.getInput(position), name);
  };
  SymbolicShape starts = getBounds("starts", 1), ends = getBounds("ends", 2);
  SmallVector<int64_t> axes = node.getInts("axes", 3);
  axes = normalizeAxes(axes.empty() ? getAxisRange(0, starts.size()) : axes, getRank(x));
  SymbolicShape steps =
      node.getOptionalInput(4) ? getBounds("steps", 4) : SymbolicShape(axes.size(), b.getSize(1));
  requireCount(starts, axes.size(), "starts");
  requireCount(ends, axes.size(), "ends");
  requireCount(steps, axes.size(), "steps");

  AffineExpr zero = b.getSize(0);
  SymbolicShape sizes = b.getShape(x), offsets(sizes.size(), zero);
  SmallVector<int64_t> strides(sizes.size(), 1);
  for (auto [axis, start, end, anyStep] : llvm::zip_equal(axes, starts, ends, steps)) {
    if (!getStaticSize(anyStep)) {
      x = sliceWithAnyStep(b, x, axis, start, end, anyStep);
      sizes[axis] = b.getShape(x)[axis];
      continue;
    }
    int64_t step = *getStaticSize(anyStep);
    require(step != 0, "a step cannot be 0");
    bool isReversed = step < 0;
    AffineExpr size = sizes[axis], first = resolveBound(b, start, size, isReversed);
    if (isReversed) {
      x = b.make<ReverseOp>(x, ArrayRef(axis));
      // A backward slice that starts before the first element starts at it.
      first = b.min(first, b.max(size - 1, zero));
    }
    AffineExpr distance = b.max(resolveBound(b, end, size, isReversed) - first, zero);
    int64_t stride = std::abs(std::clamp(step, -kMaxElementCount, kMaxElementCount));
    offsets[axis] = first;
    sizes[axis] = (distance + (stride - 1)).floorDiv(stride);
    strides[axis] = stride;
  }
  return b.slice(x, offsets, sizes, strides);
}

//===----------------------------------------------------------------------===//
// Gathers and scatters
//===----------------------------------------------------------------------===//

static Value importGather(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), indices = node.getInput(1);
  int64_t axis = node.getAxis(getRank(x));
  if (getRank(indices) != 0 || !b.isConstant(indices))
    return b.make<GatherOp>(x, indices, axis);

  // One known position is a slice, which later passes can see through.
  SymbolicShape shape = b.getShape(x);
  int64_t index = b.readInts(indices, "the index").front();
  int64_t limit = getStaticSize(shape[axis]).value_or(kMaxElementCount);
  require(-limit <= index && index < limit, "index {0} is out of range", index);
  x = b.sliceAlong(x, axis, index < 0 ? shape[axis] + index : b.getSize(index), b.getSize(1));
  shape.erase(shape.begin() + axis);
  return b.reshape(x, shape);
}

static Value importGatherElements(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return b.make<GatherElementsOp>(x, node.getInput(1), node.getAxis(getRank(x)));
}

namespace {
/// A tensor whose indexed axes are merged into its first, and positions along that.
struct FlatIndexing {
  Value rows, positions;
};
} // namespace

/// The last axis of `indices` holds coordinates in `data`, after `batchRank` axes that they share.
static FlatIndexing flattenIndexing(OpEmitter &b, Value data, Value indices, int64_t batchRank) {
  Type i64 = b.getBuilder().getI64Type();
  SymbolicShape sizes = b.getShape(data), shape = b.getShape(indices);
  std::optional<int64_t> depth = getStaticSize(shape.pop_back_val());
  require(depth && 0 <= batchRank && batchRank <= int64_t(shape.size()) &&
              batchRank + *depth <= getRank(data),
          "{0} with {1} batch axes cannot index {2}", indices.getType(), batchRank, data.getType());

  Value positions = b.splat(shape, i64, 0);
  for (int64_t axis : llvm::seq(batchRank + *depth)) {
    Value size = b.fromSize(sizes[axis], i64), coordinate;
    if (axis < batchRank) {
      b.checkEqual(sizes[axis], shape[axis], "the batch sizes are {} and {}");
      coordinate = b.iota(shape, axis, i64);
    } else {
      coordinate = b.sliceAlong(indices, shape.size(), b.getSize(axis - batchRank), b.getSize(1));
      coordinate = b.reshape(coordinate, shape);
      Value isNegative = apply<LessOp>(b, coordinate, 0);
      coordinate = apply<SelectOp>(b, isNegative, apply<AddOp>(b, coordinate, size), coordinate);
    }
    positions = apply<AddOp>(b, apply<MultiplyOp>(b, positions, size), coordinate);
  }
  return {b.flatten(data, 0, batchRank + *depth), positions};
}

static Value importGatherND(OpEmitter &b, Node &node) {
  auto [rows, positions] = flattenIndexing(b, node.getInput(0), node.getInput(1, /*minRank=*/1),
                                           node.getInt("batch_dims"));
  return b.make<GatherOp>(rows, positions, 0);
}

/// With known indices, a scatter is a gather from the data and the updates together.
static Value importScatterND(OpEmitter &b, Node &node) {
  require(!node.has("reduction") || node.getString("reduction") == "none",
          "a reduction is not supported");
  Value data = node.getInput(0), indices = node.getInput(1, /*minRank=*/1);
  auto [rows, positions] = flattenIndexing(b, data, indices, 0);
  SmallVector<int64_t> targets = b.readInts(positions, "the indices and the sizes that they index");
  Value all = b.iota(b.getShape(rows).front(), 0, getElementType(positions));
  SmallVector<int64_t> sources = b.readInts(all, "the indexed sizes");
  int64_t rowCount = sources.size();
  for (auto [update, target] : llvm::enumerate(targets)) {
    require(0 <= target && target < rowCount, "an index is out of range");
    sources[target] = rowCount + update;
  }
  SymbolicShape updateShape = b.getShape(rows);
  updateShape.front() = b.getSize(targets.size());
  rows = b.concat({rows, b.reshape(node.getInput(2), updateShape)}, 0);
  return b.reshape(b.make<GatherOp>(rows, b.fromInts(sources), 0), b.getShape(data));
}

static Value importTrilu(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/2);
  Type i64 = b.getBuilder().getI64Type();
  SymbolicShape matrix(ArrayRef<AffineExpr>(b.getShape(x)).take_back(2));
  Value diagonal = b.iota(matrix, 0, i64), column = b.iota(matrix, 1, i64);
  if (Value offset = node.getOptionalInput(1))
    diagonal = apply<AddOp>(b, diagonal, b.reshape(offset, {}));
  Value isKept = node.getInt("upper") ? apply<GreaterEqOp>(b, column, diagonal)
                                      : apply<LessEqOp>(b, column, diagonal);
  return apply<SelectOp>(b, isKept, x, 0);
}

ArrayRef<OpEntry> onnx_import::getIndexingOps() {
  static constexpr OpEntry ops[] = {
      {"Gather", importGather},     {"GatherElements", importGatherElements},
      {"GatherND", importGatherND}, {"ScatterND", importScatterND},
      {"Slice", importSlice},       {"Trilu", importTrilu},
  };
  return ops;
}
