//===- QuantizationOps.cpp - Ops on quantized integers --------------------===//

#include "WindowShapes.h"

#include "ngdialect/Dialect/GraphBuilder.h"

using namespace mlir;
using namespace mlir::ng;

/// The shape of `input`, of which `scale` and `offset` have the `axes`.
static std::optional<SymbolicShape> getQuantizedShape(Value input, Value scale, Value offset,
                                                      ArrayRef<int64_t> axes, ShapeRules &rules) {
  std::optional<SymbolicShape> shape = rules.getShape(input);
  if (failed(rules.checkAxes("axis", axes, getKnownRank(input))) || !shape)
    return std::nullopt;
  std::optional<SymbolicShape> parameters =
      llvm::map_to_vector(axes, [&](int64_t axis) { return (*shape)[axis]; });
  rules.mergeInto(parameters, scale, "scale");
  rules.mergeInto(parameters, offset, "offset");
  for (auto [axis, size] : llvm::zip_equal(axes, *parameters))
    (*shape)[axis] = size;
  return shape;
}

LogicalResult QuantizeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.getElementType({op.getInput(), op.getScale()});
  return rules.addResult(
      getQuantizedShape(op.getInput(), op.getScale(), op.getOffset(), op.getAxes(), rules),
      getElementType(op.getOffset()));
}

LogicalResult DequantizeOp::inferShapes(Adaptor op, ShapeRules &rules) {
  rules.getElementType({op.getInput(), op.getOffset()});
  return rules.addResult(
      getQuantizedShape(op.getInput(), op.getScale(), op.getOffset(), op.getAxes(), rules),
      getElementType(op.getScale()));
}

static Value round(GraphBuilder &b, Value x, RoundMode mode) {
  auto down = [&] { return b.make<FloorOp>(x); };
  auto up = [&] { return b.make<CeilingOp>(x); };
  auto bySign = [&](Value positive, Value negative) {
    return b.make<SelectOp>(b.make<LessOp>(x, b.splatLike(x, 0)), negative, positive);
  };
  // Testing for a tie is exact, which adding a half is not.
  auto nearest = [&](Value onTie) {
    Value even = b.make<RoundOp>(x);
    Value isTie = b.make<EqualOp>(b.make<AbsOp>(b.subtract(x, even)), b.splatLike(x, 0.5));
    return b.make<SelectOp>(isTie, onTie, even);
  };
  switch (mode) {
  case RoundMode::NearestTowardInfinity:
    return nearest(round(b, x, RoundMode::TowardInfinity));
  case RoundMode::NearestTowardZero:
    return nearest(round(b, x, RoundMode::TowardZero));
  case RoundMode::NearestUpward:
    return nearest(up());
  case RoundMode::NearestDownward:
    return nearest(down());
  case RoundMode::NearestTowardEven:
    return b.make<RoundOp>(x);
  case RoundMode::TowardInfinity:
    return bySign(up(), down());
  case RoundMode::TowardZero:
    return bySign(down(), up());
  case RoundMode::Up:
    return up();
  case RoundMode::Down:
    return down();
  }
  llvm_unreachable("unknown rounding mode");
}

/// A float type that holds `real`'s values and, as far as any does, `integer`'s.
static Type getExactType(Value real, Value integer) {
  return getElementType(integer).getIntOrFloatBitWidth() > 16 ? Float64Type::get(real.getContext())
                                                              : getElementType(real);
}

SmallVector<Value> QuantizeOp::expand(GraphBuilder &b) {
  Value x = getInput();
  Type exact = getExactType(x, getOffset());
  Value rounded = round(b, b.divide(x, b.spread(getScale(), x, getAxes())), getRoundMode());
  Value sum =
      b.add(b.convert(rounded, exact), b.spread(b.convert(getOffset(), exact), x, getAxes()));
  return {b.convert(sum, getElementType(getOffset()))};
}

SmallVector<Value> DequantizeOp::expand(GraphBuilder &b) {
  Value x = getInput();
  Type exact = getExactType(getScale(), x);
  Value steps =
      b.subtract(b.convert(x, exact), b.spread(b.convert(getOffset(), exact), x, getAxes()));
  return {
      b.multiply(b.convert(steps, getElementType(getScale())), b.spread(getScale(), x, getAxes()))};
}

static bool hasOneElement(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  return type.hasStaticShape() && type.getNumElements() == 1;
}

LogicalResult QuantizedConvolutionOp::inferShapes(Adaptor op, ShapeRules &rules) {
  if (bool(op.getSummand()) != bool(op.getSummandScale()))
    return rules.fail("a summand and its scale go together");
  std::optional<SymbolicShape> shape = getConvolutionShape(
      op.getInput(), op.getFilters(), op.getWindow(), 1, /*channelsLast=*/false, rules);
  if (shape) {
    for (Value scale : {Value(op.getScale()), Value(op.getSummandScale())})
      if (scale && !hasOneElement(scale))
        rules.requireShape(scale, (*shape)[1], "a scale");
    if (op.getBias())
      rules.requireShape(op.getBias(), (*shape)[1], "bias");
    if (op.getSummand())
      rules.requireShape(op.getSummand(), *shape, "summand");
  }
  return rules.addResult(shape, op.getElementType());
}

SmallVector<Value> QuantizedConvolutionOp::expand(GraphBuilder &b) {
  Value sum = b.make<ConvolutionOp>(b.convert(getInput(), b.getI32Type()),
                                    b.convert(getFilters(), b.getI32Type()), getWindow());
  if (getBias())
    sum = b.add(sum, b.spread(getBias(), sum, 1));
  auto rescale = [&](Value integers, Value scale) {
    scale =
        hasOneElement(scale) ? b.spread(b.reshape(scale, {}), sum, {}) : b.spread(scale, sum, 1);
    return b.multiply(b.convert(integers, b.getF32Type()), scale);
  };
  Value real = rescale(sum, getScale());
  if (getSummand())
    real = b.add(real, rescale(getSummand(), getSummandScale()));
  if (getRelu())
    real = b.make<ReluOp>(real);
  return {b.convert(b.make<RoundOp>(real), getElementType())};
}

SmallVector<Value> QuantizedAvgPoolOp::expand(GraphBuilder &b) {
  Value mean = b.make<AvgPoolOp>(b.convert(getInput(), b.getF32Type()), getSizes(), getWindow(),
                                 getIncludePadding());
  return {b.convert(b.make<RoundOp>(mean), getElementType(getInput()))};
}
