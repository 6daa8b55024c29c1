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
// Gathers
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
  return b.pick(x, axis, index);
}

static Value importGatherElements(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return b.make<GatherElementsOp>(x, node.getInput(1), node.getAxis(getRank(x)));
}

Value onnx_import::isOutside(OpEmitter &b, Value positions, AffineExpr size) {
  return apply<OrOp>(b, apply<LessOp>(b, positions, 0),
                     apply<GreaterEqOp>(b, positions, b.fromSize(size, b.getI64Type())));
}

static Value countFromFront(OpEmitter &b, Value positions, AffineExpr size) {
  positions = b.convert(positions, b.getI64Type());
  return apply<SelectOp>(b, apply<LessOp>(b, positions, 0),
                         apply<AddOp>(b, positions, b.fromSize(size, b.getI64Type())), positions);
}

Values onnx_import::splitCoordinates(OpEmitter &b, Value indices, int64_t limit) {
  std::optional<int64_t> depth = getStaticSize(b.getShape(indices).back());
  require(depth.has_value(), "the last axis of the indices must have a static size");
  require(depth <= limit, "{0} cannot index {1} axes", indices.getType(), limit);
  return llvm::map_to_vector(llvm::seq(*depth), [&](int64_t position) {
    return b.pick(indices, getRank(indices) - 1, position);
  });
}

Value onnx_import::getFlatPositions(OpEmitter &b, ValueRange coordinates,
                                    ArrayRef<AffineExpr> shape, ArrayRef<AffineExpr> sizes,
                                    OutOfRange outOfRange) {
  Value positions = b.splat(shape, b.getI64Type(), 0);
  Value isSkipped = b.splat({}, b.getBuilder().getI1Type(), 0);
  for (auto [given, size] : llvm::zip(coordinates, sizes)) {
    Value coordinate = given;
    if (!coordinate.getDefiningOp<IotaOp>() ||
        !b.isProvenAtMost(b.getShape(given)[given.getDefiningOp<IotaOp>().getAxis()], size)) {
      coordinate = countFromFront(b, coordinate, size);
      isSkipped = apply<OrOp>(b, isSkipped, isOutside(b, coordinate, size));
    }
    positions = apply<MultiplyOp>(b, positions, b.fromSize(size, b.getI64Type()));
    positions = apply<AddOp>(b, positions, b.convert(coordinate, b.getI64Type()));
  }
  if (outOfRange == OutOfRange::Unchecked)
    return positions;
  return apply<SelectOp>(b, isSkipped, b.splatLike(positions, -1), positions);
}

static Value importGatherND(OpEmitter &b, Node &node) {
  Value data = node.getInput(0), indices = node.getInput(1, /*minRank=*/1);
  SymbolicShape sizes = b.getShape(data), shape = b.getShape(indices);
  shape.pop_back();
  int64_t batchRank = node.getInt("batch_dims");
  require(0 <= batchRank && size_t(batchRank) <= std::min(shape.size(), sizes.size()),
          "batch_dims cannot be {0}", batchRank);
  Values coordinates;
  for (int64_t axis : llvm::seq(batchRank)) {
    b.checkEqual(sizes[axis], shape[axis], "the batch sizes are {} and {}");
    coordinates.push_back(b.getPositions(shape, axis));
  }
  coordinates.append(splitCoordinates(b, indices, getRank(data) - batchRank));
  Value positions = getFlatPositions(b, coordinates, shape, sizes, OutOfRange::Unchecked);
  return b.make<GatherOp>(b.flatten(data, 0, coordinates.size()), positions, 0);
}

static Value importReverseSequence(OpEmitter &b, Node &node) {
  return b.make<ReverseSequenceOp>(node.getInput(0), node.getInput(1), node.getInt("batch_axis"),
                                   node.getInt("time_axis"));
}

//===----------------------------------------------------------------------===//
// Ops that compare positions
//===----------------------------------------------------------------------===//

/// Gives `positions` a new axis of size `depth`, and marks each one's place on it.
static Value markPositions(OpEmitter &b, Value positions, int64_t axis, AffineExpr depth) {
  SymbolicShape shape = b.getShape(positions);
  shape.insert(shape.begin() + axis, depth);
  return apply<EqualOp>(b, b.unsqueeze(positions, axis), b.getPositions(shape, axis));
}

static Value importOneHot(OpEmitter &b, Node &node) {
  Value indices = node.getInput(0), values = b.reshape(node.getInput(2), b.getSize(2));
  AffineExpr depth = b.readSize(node.getInput(1), "depth");
  indices = node.getVersion() < 11 ? b.convert(indices, b.getI64Type())
                                   : countFromFront(b, indices, depth);
  Value isHot = markPositions(b, indices, node.getAxis(getRank(indices) + 1), depth);
  return apply<SelectOp>(b, isHot, b.pick(values, 0, 1), b.pick(values, 0, 0));
}

static Value importHardmax(OpEmitter &b, Node &node) {
  Value input = node.getInput(0);
  int64_t axis = node.getAxis(getRank(input));
  Value x = node.getVersion() < 13 ? b.flatten(input, axis, getRank(input)) : input;
  Value isBest =
      markPositions(b, b.make<ArgMaxOp>(x, axis, b.getI64Type()), axis, b.getShape(x)[axis]);
  return b.reshape(b.convert(isBest, getElementType(x)), b.getShape(input));
}

static Value importEyeLike(OpEmitter &b, Node &node) {
  SymbolicShape shape = b.getShape(node.getInput(0));
  requireCount(shape, 2, "the input's shape");
  Value columns = apply<AddOp>(b, b.getPositions(shape[0], 0), node.getInt("k"));
  return b.convert(markPositions(b, columns, 1, shape[1]),
                   node.getType("dtype", getElementType(node.getInput(0))));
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
      {"EyeLike", importEyeLike},
      {"Gather", importGather},
      {"GatherElements", importGatherElements},
      {"GatherND", importGatherND},
      {"Hardmax", importHardmax},
      {"OneHot", importOneHot},
      {"ReverseSequence", importReverseSequence},
      {"Slice", importSlice},
      {"Trilu", importTrilu},
  };
  return ops;
}
