//===- ReadLater.cpp - Reads later releases' ops that are formulas --------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

static Sizes getInputSizes(Node &node, unsigned position) {
  node.getInputRank(position);
  return node.builder.getSizes(node.inputs[position]);
}

static Value reshape(Node &node, Value tensor, ArrayRef<OpFoldResult> shape) {
  auto [constants, values] = decomposeMixedValues(shape);
  return node.make<ReshapeOp>(tensor, values, constants);
}

static int64_t checkAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    refuse("axis " + Twine(axis) + " is out of range for rank " + Twine(rank));
  return axis < 0 ? axis + rank : axis;
}

/// NumPy's broadcasting in one direction.
static Value broadcastLike(Node &node, unsigned position, Value like) {
  return node.broadcastTo(node.inputs[position], node.builder.getSizes(like),
                          getRank(like) - node.getInputRank(position));
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static Outputs readDynReshape(Node &node) {
  return node.make<ReshapeOp>(node.inputs[0], ValueRange(), node.getConstantInput(1));
}

static Outputs readDynBroadcast(Node &node) {
  return node.make<BroadcastOp>(node.inputs[0], ValueRange(), node.getConstantInput(1),
                                node.getAxes("axes", 2));
}

static Outputs readSqueeze(Node &node) {
  Sizes shape = getInputSizes(node, 0);
  Integers axes = node.getAxes("axes", 1);
  if (axes.empty())
    llvm::erase_if(shape, isOneInteger);
  for (int64_t axis : llvm::reverse(axes))
    shape.erase(shape.begin() + checkAxis(axis, shape.size()));
  return reshape(node, node.inputs[0], shape);
}

static Value insertAxis(Node &node, Value tensor, int64_t axis) {
  Sizes shape = node.builder.getSizes(tensor);
  shape.insert(shape.begin() + checkAxis(axis, shape.size() + 1), node.builder.getIndexAttr(1));
  return reshape(node, tensor, shape);
}

static Outputs readUnsqueeze(Node &node) {
  Integers axes = node.getConstantInput(1);
  for (int64_t &axis : axes)
    axis = checkAxis(axis, node.getInputRank(0) + axes.size());
  llvm::sort(axes);
  Value result = node.inputs[0];
  for (int64_t axis : axes)
    result = insertAxis(node, result, axis);
  return result;
}

static Outputs readStack(Node &node) {
  int64_t axis = checkAxis(node.getInteger("axis"), node.getInputRank(0) + 1);
  for (auto [position, input] : llvm::enumerate(node.inputs)) {
    node.getInputRank(position);
    input = insertAxis(node, input, axis);
  }
  return node.make<ConcatOp>(ValueRange(node.inputs), axis);
}

static Outputs readSplit(Node &node) {
  Sizes sizes = getInputSizes(node, 0);
  int64_t axis = checkAxis(node.getIntegerOrInput("axis", 1), sizes.size());
  Integers offsets(sizes.size(), 0), strides(sizes.size(), 1);
  Outputs parts;
  for (int64_t length : node.getIntegers("splits")) {
    sizes[axis] = node.builder.getIndexAttr(length);
    auto [constants, values] = decomposeMixedValues(sizes);
    parts.push_back(
        node.make<SliceOp>(node.inputs[0], ValueRange(), values, offsets, constants, strides));
    offsets[axis] += length;
  }
  return parts;
}

static Outputs readTile(Node &node) {
  Sizes sizes = getInputSizes(node, 0), expanded, merged;
  Integers counts = node.getConstantInput(1), newAxes;
  if (counts.size() != sizes.size())
    refuse("there must be one repeat count for each axis");
  for (auto [size, count] : llvm::zip_equal(sizes, counts)) {
    newAxes.push_back(expanded.size());
    expanded.append({node.builder.getIndexAttr(count), size});
    merged.push_back(node.builder.multiplySizes(ArrayRef(expanded).take_back(2)));
  }
  auto [constants, values] = decomposeMixedValues(expanded);
  return reshape(node, node.make<BroadcastOp>(node.inputs[0], values, constants, newAxes), merged);
}

//===----------------------------------------------------------------------===//
// Indexing
//===----------------------------------------------------------------------===//

namespace {
/// The first input as a matrix, the numbers of the rows that the second selects, and the shape of
/// that selection.
struct RowSelection {
  Value rows, numbers;
  Sizes shape;
};
} // namespace

/// With `hasCoordinates`, the last axis of the indices addresses that many axes, and else one.
static RowSelection selectRows(Node &node, bool hasCoordinates) {
  GraphBuilder &b = node.builder;
  Sizes sizes = getInputSizes(node, 0), shape = getInputSizes(node, 1);
  std::optional<int64_t> depth = 1;
  if (hasCoordinates)
    depth = shape.empty() ? std::nullopt : getConstantIntValue(shape.pop_back_val());
  if (!depth || *depth > int64_t(sizes.size()))
    refuse("the indices must address a static number of the axes of the first input");
  OpFoldResult count = b.multiplySizes(shape);
  Value indices =
      reshape(node, b.convert(node.inputs[1], b.getI64Type()), {count, b.getIndexAttr(*depth)});
  Value numbers = b.splat(count, b.getI64Type(), 0);
  for (int64_t axis : llvm::seq(*depth)) {
    Value size = b.spread(b.scalarFromIndex(sizes[axis], b.getI64Type()), numbers, {});
    Value coordinates = b.sliceAlong(indices, 1, b.getIndexAttr(axis), b.getIndexAttr(1));
    coordinates = reshape(node, coordinates, count);
    Value isNegative = b.make<LessOp>(coordinates, b.splatLike(coordinates, 0));
    coordinates = b.make<SelectOp>(isNegative, b.add(coordinates, size), coordinates);
    numbers = b.add(b.multiply(numbers, size), coordinates);
  }
  ArrayRef<OpFoldResult> outer = ArrayRef(sizes).take_front(*depth),
                         inner = ArrayRef(sizes).drop_front(*depth);
  llvm::append_range(shape, inner);
  return {reshape(node, node.inputs[0], {b.multiplySizes(outer), b.multiplySizes(inner)}), numbers,
          shape};
}

static Outputs readGatherND(Node &node) {
  auto [rows, numbers, shape] = selectRows(node, /*hasCoordinates=*/true);
  return reshape(node, node.make<GatherOp>(rows, numbers, 0), shape);
}

template <bool hasCoordinates, bool adds>
static Outputs readScatter(Node &node) {
  GraphBuilder &b = node.builder;
  auto [rows, numbers, shape] = selectRows(node, hasCoordinates);
  Value updates = reshape(node, node.inputs[2], {b.getSize(numbers, 0), b.getSize(rows, 1)});
  rows = node.make<ScatterOp>(rows, numbers, updates,
                              adds ? CombinerAttr::get(b.getContext(), Combiner::Sum) : nullptr);
  return reshape(node, rows, getInputSizes(node, 0));
}

static Outputs readCumSum(Node &node) {
  GraphBuilder &b = node.builder;
  Sizes sizes = getInputSizes(node, 0);
  int64_t axis = checkAxis(node.getIntegerOrInput("axis", 1), sizes.size());
  auto orient = [&](Value x) {
    return node.getFlag("reverse", false) ? node.make<ReverseOp>(x, Integers{1}) : x;
  };
  Value x = reshape(node, node.inputs[0],
                    {b.multiplySizes(ArrayRef(sizes).take_front(axis)), sizes[axis],
                     b.multiplySizes(ArrayRef(sizes).drop_front(axis + 1))});
  x = node.make<CumulateOp>(orient(x), Combiner::Sum);
  if (node.getFlag("exclusive", false))
    x = node.make<PadOp>(x, b.scalar(getElementType(x), 0), Integers{0, 1, 0}, Integers{0, -1, 0},
                         Integers(3, 0));
  return reshape(node, orient(x), sizes);
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// An input, with its last two axes swapped if `key` says so.
static Value getFactor(Node &node, unsigned position, StringRef key) {
  Integers order = getAxisRange(0, node.getInputRank(position));
  if (node.getFlag(key) && order.size() >= 2)
    std::swap(order.back(), order.end()[-2]);
  return node.builder.transpose(node.inputs[position], order);
}

static Value multiplyMatrices(Node &node, Value lhs, Value rhs) {
  if (getRank(rhs) <= 2)
    return node.make<DotOp>(lhs, rhs);
  if (getRank(lhs) != getRank(rhs))
    refuse("a second factor with batch axes needs a first of the same rank");
  return node.make<DotOp>(lhs, rhs, /*contract=*/1, /*batch=*/getRank(rhs) - 2);
}

static Outputs readMatMul(Node &node) {
  Value lhs = getFactor(node, 0, node.either("transpose_a", "transpose_0"));
  return multiplyMatrices(node, lhs, getFactor(node, 1, node.either("transpose_b", "transpose_1")));
}

static Outputs readGemm(Node &node) {
  Value lhs = getFactor(node, 0, "transA");
  Value product = multiplyMatrices(node, lhs, getFactor(node, 1, "transB"));
  auto scale = [&](Value x, StringRef key) {
    return node.make<MultiplyOp>(x, node.builder.splatLike(x, node.getReal(key)));
  };
  Value scaled = scale(product, "alpha");
  return node.make<AddOp>(scaled, scale(broadcastLike(node, 2, product), "beta"));
}

static Outputs readElu(Node &node) {
  GraphBuilder &b = node.builder;
  node.getInputRank(0);
  Value x = node.inputs[0], curve = node.make<ExpOp>(x);
  curve = b.multiply(b.subtract(curve, b.splatLike(x, 1)), b.splatLike(x, node.getReal("alpha")));
  return b.make<SelectOp>(b.make<LessOp>(x, b.splatLike(x, 0)), curve, x);
}

static Outputs readHardSigmoid(Node &node) {
  node.getInputRank(0);
  Value x = node.inputs[0];
  auto getParameter = [&](StringRef key, unsigned position) {
    return position < node.inputs.size() ? node.broadcastScalar(node.inputs[position], x)
                                         : node.builder.splatLike(x, node.getReal(key));
  };
  Value scaled = node.make<MultiplyOp>(x, getParameter("alpha", 1));
  return node.make<ClampOp>(node.make<AddOp>(scaled, getParameter("beta", 2)), 0.0, 1.0);
}

static Outputs readScaleShift(Node &node) {
  node.getInputRank(0);
  Value x = node.inputs[0], scaled = node.make<MultiplyOp>(x, broadcastLike(node, 1, x));
  return node.make<AddOp>(scaled, broadcastLike(node, 2, x));
}

/// Divides by the root of the sum of squares over `axes`, which `Guard` keeps away from 0.
template <typename Guard>
static Value normalize(Node &node, const Integers &axes, double epsilon) {
  GraphBuilder &b = node.builder;
  int64_t rank = node.getInputRank(0);
  Value x = node.inputs[0], sum = node.make<SumOp>(node.make<MultiplyOp>(x, x), axes);
  Value length = b.make<SqrtOp>(b.make<Guard>(sum, b.splatLike(sum, epsilon)));
  return b.divide(x, b.spread(length, x, getOtherAxes(rank, axes)));
}

static Outputs readGrn(Node &node) { return normalize<AddOp>(node, {1}, node.getReal("bias")); }

static Outputs readNormalizeL2(Node &node) {
  bool adds = node.getChoice("eps_mode", {"add", "max"}) == 0;
  return (adds ? normalize<AddOp> : normalize<MaximumOp>)(node, node.getAxes("axes", 1),
                                                          node.getReal("eps"));
}

ArrayRef<OpReader> ngraph::getLaterReaders() {
  static constexpr OpReader kReaders[] = {
      {"BatchMatMulTranspose", 2, readMatMul},
      {"CumSum", 2, readCumSum},
      {"DynBroadcast", 3, readDynBroadcast},
      {"DynReshape", 2, readDynReshape},
      {"Elu", 1, readElu},
      {"GRN", 1, readGrn},
      {"GatherND", 2, readGatherND},
      {"Gemm", 3, readGemm},
      {"HardSigmoid", {1, 3}, readHardSigmoid},
      {"MatMul", 2, readMatMul},
      {"NormalizeL2", 2, readNormalizeL2},
      {"ScaleShift", 3, readScaleShift},
      {"ScatterAdd", 3, readScatter</*hasCoordinates=*/false, /*adds=*/true>},
      {"ScatterND", 3, readScatter</*hasCoordinates=*/true, /*adds=*/false>},
      {"ScatterNDAdd", 3, readScatter</*hasCoordinates=*/true, /*adds=*/true>},
      {"Split", {1, 2}, readSplit},
      {"Squeeze", 2, readSqueeze},
      {"Stack", {1, kAnyCount}, readStack},
      {"Tile", 2, readTile},
      {"Unsqueeze", 2, readUnsqueeze},
  };
  return kReaders;
}
