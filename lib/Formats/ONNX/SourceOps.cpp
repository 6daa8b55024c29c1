//===- SourceOps.cpp - Ops that take no data from their inputs ------------===//

#include "OpTable.h"

#include "ngdialect/Dialect/Elements.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static Value importConstant(OpEmitter &b, Node &node) {
  if (node.has("value"))
    return b.constant(node.takeTensor("value"));
  GraphBuilder &builder = b.getBuilder();
  if (node.has("value_int"))
    return b.fromSize(b.getSize(node.getInt("value_int")), builder.getI64Type());
  if (node.has("value_ints"))
    return b.fromInts(node.getInts("value_ints"));
  if (node.has("value_float"))
    return b.splat({}, builder.getF32Type(), node.getFloat("value_float"));
  require(node.has("value_floats"), "the value must be a dense numeric tensor");
  return b.fromFloats(node.getFloats("value_floats"));
}

static Value importConstantOfShape(OpEmitter &b, Node &node) {
  SymbolicShape shape = b.readSizes(node.getInput(0), "the shape");
  if (!node.has("value"))
    return b.splat(shape, b.getBuilder().getF32Type(), 0);
  return b.spread(b.reshape(b.constant(node.takeTensor("value")), {}), shape, {});
}

static Value importShape(OpEmitter &b, Node &node) {
  SymbolicShape shape = b.getShape(node.getInput(0));
  int64_t rank = shape.size();
  auto clampAxis = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  shape.truncate(node.has("end") ? clampAxis(node.getInt("end")) : rank);
  size_t start = std::min<size_t>(clampAxis(node.getInt("start")), shape.size());
  return b.fromSizes(ArrayRef(shape).drop_front(start));
}

static Value importSize(OpEmitter &b, Node &node) {
  AffineExpr count = getElementCount(b.getShape(node.getInput(0)), b.getContext());
  return b.fromSize(count, b.getBuilder().getI64Type());
}

static AffineExpr countRange(OpEmitter &b, Value start, Value limit, Value delta) {
  AffineExpr zero = b.getSize(0);
  double step = b.isConstant(delta) ? b.readFloats(delta, "delta").front() : NAN;
  require(step != 0, "delta cannot be 0");
  if (step == std::trunc(step) && std::abs(step) <= kMaxElementCount && b.holdsSizes(start) &&
      b.holdsSizes(limit)) {
    AffineExpr distance = b.readSize(limit, "limit") - b.readSize(start, "start");
    int64_t stride = std::abs(step);
    return (b.max(step < 0 ? -distance : distance, zero) + (stride - 1)).floorDiv(stride);
  }
  b.checkEqual(b.readSize(apply<EqualOp>(b, delta, 0), "delta"), zero, "delta cannot be 0");
  Value count;
  if (isa<FloatType>(getElementType(start))) {
    auto toDouble = [&](Value x) { return b.convert(x, b.getBuilder().getF64Type()); };
    Value distance = apply<SubtractOp>(b, toDouble(limit), toDouble(start));
    count = apply<CeilingOp>(b, apply<DivideOp>(b, distance, toDouble(delta)));
  } else {
    auto toLong = [&](Value x) { return b.convert(x, b.getBuilder().getI64Type()); };
    Value distance = apply<SubtractOp>(b, toLong(start), toLong(limit));
    count = apply<NegativeOp>(b, apply<FloorDivideOp>(b, distance, toLong(delta)));
  }
  return b.max(b.readSize(count, "the count"), zero);
}

static Value importRange(OpEmitter &b, Node &node) {
  auto getScalar = [&](size_t position) {
    return widen(b, b.reshape(node.getInput(position), {}));
  };
  Value start = getScalar(0), limit = getScalar(1), delta = getScalar(2);
  Value range = b.iota(countRange(b, start, limit, delta), 0, getElementType(start));
  if (getSplatValue(delta) != 1)
    range = apply<MultiplyOp>(b, range, delta);
  if (getSplatValue(start) != 0)
    range = apply<AddOp>(b, range, start);
  return b.convert(range, getElementType(node.getInput(0)));
}

ArrayRef<OpEntry> onnx_import::getSourceOps() {
  static constexpr OpEntry ops[] = {
      {"Constant", importConstant}, {"ConstantOfShape", importConstantOfShape},
      {"Range", importRange},       {"Shape", importShape},
      {"Size", importSize},
  };
  return ops;
}
