//===- SelectionOps.cpp - Ops that keep as many elements as the data says -===//

#include "ControlFlow.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static Type getI64(OpEmitter &b) { return b.getBuilder().getI64Type(); }
static AffineExpr getLength(OpEmitter &b, Value tensor) { return b.getShape(tensor).front(); }
static Value toVector(OpEmitter &b, Value tensor) { return b.flatten(tensor, 0, getRank(tensor)); }

static Value getPositions(OpEmitter &b, Value like) {
  return b.iota(getLength(b, like), 0, getI64(b));
}

static Value take(OpEmitter &b, Value tensor, Value positions, int64_t axis = 0) {
  return b.make<GatherOp>(tensor, positions, axis);
}

/// A vector of `length` zeros, with each of `values` at its target unless that is negative.
static Value place(OpEmitter &b, Value values, Value targets, AffineExpr length) {
  Value zeros = b.splat({length, b.getSize(1)}, getElementType(values), 0);
  return toVector(b, b.make<ScatterOp>(zeros, targets, b.unsqueeze(values, 1), CombinerAttr()));
}

static AffineExpr countTrue(OpEmitter &b, Value mask) {
  return b.readCount(b.make<SumOp>(b.convert(mask, getI64(b)), ArrayRef<int64_t>{0}));
}

/// For each element of a boolean vector, one less than the number of true ones up to it.
static Value numberTrue(OpEmitter &b, Value mask) {
  Value ones = b.unsqueeze(b.convert(mask, getI64(b)), {0, 2});
  return apply<SubtractOp>(b, toVector(b, b.make<CumulateOp>(ones, Combiner::Sum)), 1);
}

/// The positions of the true elements of a vector.
static Value findTrue(OpEmitter &b, Value mask) {
  Value targets = apply<SelectOp>(b, mask, numberTrue(b, mask), -1);
  return place(b, getPositions(b, mask), targets, countTrue(b, mask));
}

/// The positions of a vector's elements in sorted order, with the earlier of equal ones first.
static Value sortPositions(OpEmitter &b, Value vector, bool descending = false) {
  if (getElementType(vector).isInteger(1))
    vector = b.convert(vector, b.getBuilder().getI8Type());
  return b.create<TopKOp>(vector, /*axis=*/0, /*k=*/0, getI64(b), descending, false).getIndices();
}

/// The coordinates of row-major `positions` in `shape`, as one row for each axis.
static Value toCoordinates(OpEmitter &b, Value positions, ArrayRef<AffineExpr> shape) {
  Values rows(shape.size());
  for (int64_t axis : llvm::reverse(llvm::seq<int64_t>(1, shape.size()))) {
    Value size = b.fromSize(shape[axis], getI64(b));
    rows[axis] = b.unsqueeze(apply<RemainderOp>(b, positions, size), 0);
    positions = apply<DivideOp>(b, positions, size);
  }
  rows.front() = b.unsqueeze(positions, 0);
  return b.concat(rows, 0);
}

static Value importNonZero(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  Value positions = findTrue(b, toVector(b, b.convert(x, b.getBuilder().getI1Type())));
  if (getRank(x) == 0)
    return b.splat({b.getSize(0), getLength(b, positions)}, getI64(b), 0);
  return toCoordinates(b, positions, b.getShape(x));
}

static Value importCompress(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), condition = node.getInput(1);
  requireCount(b.getShape(condition), 1, "the condition's shape");
  int64_t axis = node.has("axis") ? node.getAxis(getRank(x)) : 0;
  if (!node.has("axis"))
    x = toVector(b, x);
  AffineExpr length = b.min(getLength(b, condition), b.getShape(x)[axis]);
  return take(b, x, findTrue(b, b.sliceAlong(condition, 0, b.getSize(0), length)), axis);
}

//===----------------------------------------------------------------------===//
// Unique
//===----------------------------------------------------------------------===//

/// The positions of a matrix's rows in lexicographic order: a stable sort by each column in turn,
/// from the last to the first.
static Value sortRows(OpEmitter &b, Value matrix) {
  AffineExpr width = b.getShape(matrix).back();
  if (width == 1)
    return sortPositions(b, toVector(b, matrix));
  auto sortByColumn = [&](AffineExpr turn, const LoopState &state) {
    Value column = toVector(b, b.sliceAlong(matrix, 1, width - 1 - turn, b.getSize(1)));
    Value order = state.tensors.front();
    return LoopState{{take(b, order, sortPositions(b, take(b, column, order)))}};
  };
  return buildLoop(b, width, {{getPositions(b, matrix)}}, sortByColumn).tensors.front();
}

/// Whether each row of a matrix differs from the one before it. NaN equals NaN, as in NumPy.
static Value findRunStarts(OpEmitter &b, Value matrix) {
  Value positions = getPositions(b, matrix);
  Value previous = take(b, matrix, apply<SubtractOp>(b, positions, 1));
  Value hasNumber =
      apply<OrOp>(b, apply<EqualOp>(b, matrix, matrix), apply<EqualOp>(b, previous, previous));
  Value differs = apply<AndOp>(b, apply<NotEqualOp>(b, matrix, previous), hasNumber);
  return apply<OrOp>(b, b.make<AnyOp>(differs, ArrayRef<int64_t>{1}),
                     apply<EqualOp>(b, positions, 0));
}

static Values importUnique(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  int64_t axis = node.has("axis") ? node.getAxis(getRank(x)) : 0;
  if (!node.has("axis"))
    x = toVector(b, x);
  SmallVector<int64_t> permutation = getOtherAxes(getRank(x), axis);
  permutation.insert(permutation.begin(), axis);
  Value matrix = b.flatten(b.transpose(x, permutation), 1, getRank(x));

  Value order = sortRows(b, matrix), isStart = findRunStarts(b, take(b, matrix, order));
  Value starts = findTrue(b, isStart), firsts = take(b, order, starts);
  AffineExpr length = getLength(b, matrix), count = getLength(b, starts);
  Value groups = place(b, numberTrue(b, isStart), order, length);
  Value ends = b.sliceAlong(b.concat({starts, b.fromSizes(length)}, 0), 0, b.getSize(1), count);
  Value counts = apply<SubtractOp>(b, ends, starts);
  if (!node.getInt("sorted")) {
    Value byAppearance = sortPositions(b, firsts);
    firsts = take(b, firsts, byAppearance);
    counts = take(b, counts, byAppearance);
    groups = take(b, place(b, getPositions(b, firsts), byAppearance, count), groups);
  }
  return {take(b, x, firsts, axis), firsts, groups, counts};
}

//===----------------------------------------------------------------------===//
// NonMaxSuppression
//===----------------------------------------------------------------------===//

static Value getRow(OpEmitter &b, Value matrix, AffineExpr row) {
  return toVector(b, b.sliceAlong(matrix, 0, row, b.getSize(1)));
}

/// Turns `[n, 4]` boxes into `[4, n]`, with rows of both low and then both high coordinates.
static Value toCorners(OpEmitter &b, Value boxes, bool hasCenters) {
  boxes = b.transpose(boxes, {1, 0});
  Value first = b.sliceAlong(boxes, 0, b.getSize(0), b.getSize(2));
  Value second = b.sliceAlong(boxes, 0, b.getSize(2), b.getSize(2));
  if (!hasCenters)
    return b.concat({apply<MinimumOp>(b, first, second), apply<MaximumOp>(b, first, second)}, 0);
  Value half = apply<DivideOp>(b, second, 2);
  return b.concat({apply<SubtractOp>(b, first, half), apply<AddOp>(b, first, half)}, 0);
}

/// The greatest intersection over union of `box` with the first `count` of `others`.
static Value getGreatestOverlap(OpEmitter &b, Value box, Value others, AffineExpr count) {
  auto getSide = [&](Value corners, int64_t side) {
    AffineExpr zero = b.getSize(0), one = b.getSize(1);
    return b.slice(corners, {b.getSize(side), zero}, {one, corners == box ? one : count}, {1, 1});
  };
  auto getArea = [&](auto getLow, auto getHigh) {
    auto getExtent = [&](int64_t axis) {
      Value low = getLow(axis);
      return apply<MaximumOp>(b, apply<SubtractOp>(b, getHigh(axis + 2), low), 0);
    };
    Value height = getExtent(0);
    return apply<MultiplyOp>(b, height, getExtent(1));
  };
  auto own = [&](int64_t side) { return getSide(box, side); };
  auto other = [&](int64_t side) { return getSide(others, side); };
  Value common = getArea([&](int64_t side) { return apply<MaximumOp>(b, own(side), other(side)); },
                         [&](int64_t side) { return apply<MinimumOp>(b, own(side), other(side)); });
  Value ownArea = getArea(own, own), total = apply<AddOp>(b, ownArea, getArea(other, other));
  // Two empty boxes give NaN, which the maximum skips.
  Value ratios = apply<DivideOp>(b, common, apply<SubtractOp>(b, total, common));
  return b.make<MaxOp>(ratios, ArrayRef<int64_t>{0, 1});
}

/// Goes through `corners` in order, and gives the positions of at most `limit` boxes that do not
/// overlap one that was kept before them by more than `threshold`.
static Value suppress(OpEmitter &b, Value corners, Value threshold, AffineExpr limit) {
  AffineExpr zero = b.getSize(0), length = b.getShape(corners).back();
  auto consider = [&](AffineExpr position, const LoopState &state) {
    AffineExpr count = state.counters.front();
    Value box = b.sliceAlong(corners, 1, position, b.getSize(1));
    Value overlap = getGreatestOverlap(b, box, state.tensors[0], count);
    AffineExpr next = count + b.readCount(apply<LessEqOp>(b, overlap, threshold));
    // A box that is not kept is overwritten by the next.
    auto put = [&](Value list, Value column) {
      auto [constants, values] = b.getMixedSizes({zero, count});
      return b.make<ReplaceSliceOp>(list, column, values, constants, ArrayRef<int64_t>{1, 1});
    };
    Value number = b.unsqueeze(b.fromSizes(position), 0);
    return LoopState{
        {put(state.tensors[0], box), put(state.tensors[1], number)}, b.isLess(next, limit), {next}};
  };
  Values lists{b.splatLike(corners, 0), b.splat({b.getSize(1), length}, getI64(b), 0)};
  LoopState last = buildLoop(b, length, {lists, b.isLess(zero, limit), {zero}}, consider);
  return b.sliceAlong(toVector(b, last.tensors[1]), 0, zero, last.counters.front());
}

static Value importNonMaxSuppression(OpEmitter &b, Node &node) {
  Value boxes = node.getInput(0), scores = node.getInput(1);
  SymbolicShape boxShape = b.getShape(boxes), shape = b.getShape(scores);
  requireCount(boxShape, 3, "the boxes' shape");
  requireCount(shape, 3, "the scores' shape");
  b.checkEqual(boxShape[0], shape[0], "the batch sizes are {} and {}");
  b.checkEqual(boxShape[1], shape[2], "there are {} boxes, but {} scores for each class");
  b.checkEqual(boxShape[2], b.getSize(4), "a box has {} coordinates in place of {}");
  boxes = b.reshape(boxes, {shape[0], shape[2], b.getSize(4)});

  Value given = node.getOptionalInput(2), threshold = node.getOptionalInput(3);
  AffineExpr limit = given ? b.readSize(given, "max_output_boxes_per_class") : b.getSize(0);
  limit = b.min(limit, b.getSize(kMaxElementCount));
  threshold = threshold ? b.reshape(threshold, {}) : b.splat({}, getElementType(boxes), 0);

  // Selected boxes are listed by their positions in `scores`.
  auto selectForClass = [&](AffineExpr row, const LoopState &state) {
    Value values = getRow(b, b.flatten(scores, 0, 2), row), order;
    if (Value least = node.getOptionalInput(4)) {
      Value candidates = findTrue(b, apply<GreaterOp>(b, values, b.reshape(least, {})));
      order = take(b, candidates, sortPositions(b, take(b, values, candidates), true));
    } else {
      order = sortPositions(b, values, /*descending=*/true);
    }
    Value image = b.sliceAlong(boxes, 0, b.floorDivide(row, shape[1]), b.getSize(1));
    Value corners =
        toCorners(b, take(b, b.flatten(image, 0, 2), order), node.getInt("center_point_box"));
    Value selected = take(b, order, suppress(b, corners, threshold, limit));
    selected = apply<AddOp>(b, selected, b.fromSize(row * shape[2], getI64(b)));
    return LoopState{{b.concat({state.tensors.front(), selected}, 0)}};
  };
  LoopState last = buildLoop(b, shape[0] * shape[1], {{b.fromInts({})}}, selectForClass);
  return b.transpose(toCoordinates(b, last.tensors.front(), shape), {1, 0});
}

ArrayRef<OpEntry> onnx_import::getSelectionOps() {
  static constexpr OpEntry ops[] = {
      {"Compress", importCompress},
      {"NonMaxSuppression", importNonMaxSuppression},
      {"NonZero", importNonZero},
      {"Unique", importUnique},
  };
  return ops;
}
