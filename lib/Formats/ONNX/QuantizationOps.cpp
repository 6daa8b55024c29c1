//===- QuantizationOps.cpp - Ops on quantized integers --------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static bool hasOneElement(Value tensor) {
  RankedTensorType type = getTensorType(tensor);
  return type.hasStaticShape() && type.getNumElements() == 1;
}

namespace {
/// A scale and a zero point, as `ng.quantize` and `ng.dequantize` take them.
struct Quantization {
  Value scale, zeroPoint;
  SmallVector<int64_t> axes;
};
} // namespace

/// Gives each element along `axis` the parameter of its block.
static Value expandBlocks(OpEmitter &b, Value blocks, int64_t axis, int64_t blockSize,
                          AffineExpr size) {
  SymbolicShape counts(getRank(blocks), b.getSize(1));
  counts[axis] = b.getSize(blockSize);
  return b.sliceAlong(repeat(b, blocks, counts, Repeat::EachElement), axis, b.getSize(0), size);
}

static Quantization readQuantization(OpEmitter &b, Node &node, Type realType, Type integerType) {
  Value x = node.getInput(0), scale = b.convert(node.getInput(1), realType);
  Value zeroPoint = node.getOptionalInput(2);
  if (!zeroPoint)
    zeroPoint = b.splat(b.getShape(scale), integerType, 0);
  int64_t axis = node.getInt("axis", 1), blockSize = node.getInt("block_size");
  if (hasOneElement(scale))
    return {b.reshape(scale, {}), b.reshape(zeroPoint, {}), {}};
  axis = normalizeAxis(axis, getRank(x));
  if (blockSize == 0)
    return {scale, zeroPoint, {axis}};
  require(blockSize > 0 && llvm::isInt<32>(blockSize), "block_size cannot be {0}", blockSize);
  auto expand = [&](Value blocks) {
    requireCount(b.getShape(blocks), getRank(x), "the shape of a parameter of blocks");
    return expandBlocks(b, blocks, axis, blockSize, b.getShape(x)[axis]);
  };
  return {expand(scale), expand(zeroPoint), getAxisRange(0, getRank(x))};
}

static Value importQuantizeLinear(OpEmitter &b, Node &node) {
  Type real = node.getType("precision", getElementType(node.getInput(1)));
  if (!isa<FloatType>(real))
    real = b.getF64Type();
  Type integer = node.getType("output_dtype", b.getBuilder().getIntegerType(8, /*isSigned=*/false));
  auto [scale, zeroPoint, axes] = readQuantization(b, node, real, integer);
  return b.make<QuantizeOp>(b.convert(node.getInput(0), real), scale, zeroPoint, axes,
                            RoundMode::NearestTowardEven);
}

static Value importDequantizeLinear(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  Type real = node.getType("output_dtype", getElementType(node.getInput(1)));
  auto [scale, zeroPoint, axes] = readQuantization(b, node, real, getElementType(x));
  return b.make<DequantizeOp>(x, scale, zeroPoint, axes);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Lets a vector broadcast along the axis that has `innerRank` axes after it.
static Value alignVector(OpEmitter &b, Value parameter, int64_t innerRank) {
  if (hasOneElement(parameter))
    return b.reshape(parameter, {});
  return getRank(parameter) == 1 ? b.unsqueeze(parameter, getAxisRange(1, 1 + innerRank))
                                 : parameter;
}

/// An input less its zero point, which may be omitted, in `type`.
static Value center(OpEmitter &b, Node &node, size_t position, size_t zeroPointPosition,
                    int64_t innerRank, Type type) {
  Value x = b.convert(node.getInput(position), type);
  Value zeroPoint = node.getOptionalInput(zeroPointPosition);
  if (!zeroPoint)
    return x;
  zeroPoint = alignVector(b, b.convert(zeroPoint, type), innerRank);
  return b.make<SubtractOp>(x, broadcastTo(b, zeroPoint, b.getShape(x)));
}

namespace {
/// Where a node has the two factors of a product, and their zero points.
struct Factors {
  size_t lhs, lhsZeroPoint, rhs, rhsZeroPoint;
};
constexpr Factors kIntegerFactors{0, 2, 1, 3}, kScaledFactors{0, 2, 3, 5};
} // namespace

static Value multiplyIntegers(OpEmitter &b, Node &node, Factors at) {
  // Products are fastest in f32, in which this many products of centered bytes sum exactly.
  constexpr int64_t kExactDepth = (1 << 24) / (256 * 256), kMaxPartCount = 64;
  auto holdsBytes = [&](size_t position) {
    Value input = node.getOptionalInput(position);
    return !input || getElementType(input).isInteger(8);
  };
  int64_t lhsAxis = getRank(node.getInput(at.lhs, /*minRank=*/1)) - 1;
  int64_t rhsAxis = std::max<int64_t>(getRank(node.getInput(at.rhs, /*minRank=*/1)) - 2, 0);
  int64_t depth = getTensorType(node.getInput(at.rhs)).getDimSize(rhsAxis);
  bool usesFloats =
      0 < depth && depth <= kExactDepth * kMaxPartCount &&
      llvm::all_of(std::array{at.lhs, at.lhsZeroPoint, at.rhs, at.rhsZeroPoint}, holdsBytes);
  Type i32 = b.getBuilder().getI32Type(), type = usesFloats ? b.getF32Type() : i32;
  Value lhs = center(b, node, at.lhs, at.lhsZeroPoint, 1, type);
  Value rhs = center(b, node, at.rhs, at.rhsZeroPoint, 0, type);
  if (!usesFloats)
    return multiplyMatrices(b, lhs, rhs);

  SymbolicShape depths;
  for (int64_t rest = depth; rest > 0; rest -= kExactDepth)
    depths.push_back(b.getSize(std::min(rest, kExactDepth)));
  Values lhsParts = splitAxis(b, lhs, lhsAxis, depths),
         rhsParts = splitAxis(b, rhs, rhsAxis, depths);
  Value sum;
  for (auto [left, right] : llvm::zip_equal(lhsParts, rhsParts))
    sum = addIfGiven(b, b.convert(multiplyMatrices(b, left, right), i32), sum);
  return sum;
}

static Value convolveIntegers(OpEmitter &b, Node &node, Factors at) {
  Type i32 = b.getBuilder().getI32Type();
  Value x = center(b, node, at.lhs, at.lhsZeroPoint, 0, i32);
  int64_t innerRank = getRank(node.getInput(at.rhs, /*minRank=*/3)) - 1;
  return convolve(b, node, x, center(b, node, at.rhs, at.rhsZeroPoint, innerRank, i32));
}

/// Takes the sums of a QLinear op to its output's scale. Its factors' scales are inputs 1 and 4.
static Value requantize(OpEmitter &b, Node &node, Value sums, int64_t lhsInnerRank,
                        int64_t rhsInnerRank) {
  Type f32 = b.getF32Type();
  auto get = [&](size_t position, int64_t innerRank) {
    return alignVector(b, b.convert(node.getInput(position), f32), innerRank);
  };
  Value scale = apply<MultiplyOp>(b, get(1, lhsInnerRank), get(4, rhsInnerRank));
  scale = apply<DivideOp>(b, scale, get(6, lhsInnerRank));
  Value steps = apply<RoundOp>(b, apply<MultiplyOp>(b, b.convert(sums, f32), scale));
  return b.convert(apply<AddOp>(b, steps, get(7, lhsInnerRank)), getElementType(node.getInput(7)));
}

static Value importMatMulInteger(OpEmitter &b, Node &node) {
  return multiplyIntegers(b, node, kIntegerFactors);
}

static Value importConvInteger(OpEmitter &b, Node &node) {
  return convolveIntegers(b, node, kIntegerFactors);
}

static Value importQLinearMatMul(OpEmitter &b, Node &node) {
  return requantize(b, node, multiplyIntegers(b, node, kScaledFactors), 1, 0);
}

static Value importQLinearConv(OpEmitter &b, Node &node) {
  Value sums =
      addChannelBias(b, convolveIntegers(b, node, kScaledFactors), node.getOptionalInput(8));
  return requantize(b, node, sums, 0, getRank(sums) - 2);
}

//===----------------------------------------------------------------------===//
// ONNX Runtime's ops. Their results are floats, so they multiply floats.
//===----------------------------------------------------------------------===//

static Value importMatMulIntegerToFloat(OpEmitter &b, Node &node) {
  Type f32 = b.getF32Type();
  Value lhs = center(b, node, 0, 4, 1, f32), lhsScale = node.getInput(2);
  Value product = multiplyMatrices(b, lhs, center(b, node, 1, 5, 0, f32));
  Value scale = apply<MultiplyOp>(b, alignVector(b, lhsScale, 1), node.getInput(3));
  product = b.convert(apply<MultiplyOp>(b, product, widen(b, scale)), getElementType(lhsScale));
  return addIfGiven(b, product, node.getOptionalInput(6));
}

static Value importDynamicQuantizeMatMul(OpEmitter &b, Node &node) {
  // The input is rounded to 256 levels that span it and include zero.
  Value x = node.getInput(0);
  SmallVector<int64_t> axes = getAxisRange(0, getRank(x));
  Value low = apply<MinimumOp>(b, b.make<MinOp>(x, axes), 0);
  Value range = apply<SubtractOp>(b, apply<MaximumOp>(b, b.make<MaxOp>(x, axes), 0), low);
  Value scale =
      apply<SelectOp>(b, apply<GreaterOp>(b, range, 0), apply<DivideOp>(b, range, 255), 1);
  auto toSteps = [&](Value real) { return apply<RoundOp>(b, apply<DivideOp>(b, real, scale)); };
  Value steps = apply<MinimumOp>(b, toSteps(x), apply<AddOp>(b, toSteps(low), 255));
  Value product = multiplyMatrices(b, steps, center(b, node, 1, 3, 0, getElementType(x)));
  product = apply<MultiplyOp>(b, product, apply<MultiplyOp>(b, scale, node.getInput(2)));
  return addIfGiven(b, product, node.getOptionalInput(4));
}

/// A matrix of `rowCount` rows of the fields of `bits` bits in `bytes`, the lowest field first.
static Value unpackFields(OpEmitter &b, Value bytes, AffineExpr rowCount, int64_t bits) {
  AffineExpr count = getElementCount(b.getShape(bytes), b.getContext());
  bytes = b.reshape(bytes, {rowCount, b.floorDivide(count, rowCount), b.getSize(1)});
  if (bits == 8)
    return b.flatten(bytes, 1, 3);
  SmallVector<int64_t> weights;
  for (int64_t shift = 0; shift < 8; shift += bits)
    weights.push_back(int64_t(1) << shift);
  Value fields = apply<DivideOp>(b, bytes, b.convert(b.fromInts(weights), getElementType(bytes)));
  return b.flatten(apply<AndOp>(b, fields, (1 << bits) - 1), 1, 3);
}

static Value importMatMulNBits(OpEmitter &b, Node &node) {
  int64_t bits = node.getInt("bits", 4), blockSize = node.getCount("block_size");
  require(llvm::is_contained({2, 4, 8}, bits), "bits cannot be {0}", bits);
  // This only permits less precision.
  node.ignore("accuracy_level");
  AffineExpr zero = b.getSize(0), rows = b.getSize(node.getCount("N"));
  AffineExpr depth = b.getSize(node.getCount("K")), blockCount = depth.ceilDiv(blockSize);
  Value x = node.getInput(0), scales = b.reshape(node.getInput(2), {rows, blockCount});
  Type type = getElementType(scales);

  Value zeroPoints = node.getOptionalInput(3);
  if (!zeroPoints)
    zeroPoints = b.splatLike(scales, 1 << (bits - 1));
  else if (!isFloat(zeroPoints))
    zeroPoints = b.sliceAlong(unpackFields(b, zeroPoints, rows, bits), 1, zero, blockCount);
  zeroPoints = b.convert(b.reshape(zeroPoints, {rows, blockCount}), type);
  Value weights = b.sliceAlong(unpackFields(b, node.getInput(1), rows, bits), 1, zero, depth);
  weights = apply<SubtractOp>(b, b.convert(weights, type),
                              expandBlocks(b, zeroPoints, 1, blockSize, depth));
  weights = apply<MultiplyOp>(b, weights, expandBlocks(b, scales, 1, blockSize, depth));
  return addIfGiven(b, multiplyMatrices(b, x, b.transpose(weights, {1, 0})),
                    node.getOptionalInput(5));
}

ArrayRef<OpEntry> onnx_import::getQuantizationOps() {
  static constexpr OpEntry ops[] = {
      {"ConvInteger", importConvInteger},
      {"DequantizeLinear", importDequantizeLinear},
      {"MatMulInteger", importMatMulInteger},
      {"QLinearConv", importQLinearConv},
      {"QLinearMatMul", importQLinearMatMul},
      {"QuantizeLinear", importQuantizeLinear},
      {"com.microsoft.DequantizeLinear", importDequantizeLinear},
      {"com.microsoft.DynamicQuantizeMatMul", importDynamicQuantizeMatMul},
      {"com.microsoft.MatMulIntegerToFloat", importMatMulIntegerToFloat},
      {"com.microsoft.MatMulNBits", importMatMulNBits},
      {"com.microsoft.QuantizeLinear", importQuantizeLinear},
  };
  return ops;
}
