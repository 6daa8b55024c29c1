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
  auto values = llvm::to_vector_of<float>(node.getFloats("value_floats"));
  auto type = RankedTensorType::get(values.size(), builder.getF32Type());
  return b.constant(DenseElementsAttr::get(type, ArrayRef(values)));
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

static AffineExpr countRange(OpEmitter &b, Value start, Value limit, double delta) {
  require(delta != 0, "delta cannot be 0");
  if (isa<FloatType>(getElementType(start)) && b.isConstant(start) && b.isConstant(limit)) {
    double distance = b.readFloats(limit, "limit").front() - b.readFloats(start, "start").front();
    double count = std::ceil(distance / delta);
    require(count <= kMaxElementCount, "the range has too many elements");
    return b.getSize(std::max(count, 0.0));
  }
  require(delta == std::trunc(delta) && std::abs(delta) <= kMaxElementCount,
          "a delta of {0} is not supported with these limits", delta);
  AffineExpr distance = b.readSizes(limit, "limit").front() - b.readSizes(start, "start").front();
  int64_t step = std::abs(delta);
  return (b.max(delta < 0 ? -distance : distance, b.getSize(0)) + (step - 1)).floorDiv(step);
}

static Value importRange(OpEmitter &b, Node &node) {
  auto getScalar = [&](size_t position) { return b.reshape(node.getInput(position), {}); };
  Value start = getScalar(0), limit = getScalar(1), delta = getScalar(2);
  double step = b.readFloats(delta, "delta").front();
  Value range = b.iota(countRange(b, start, limit, step), 0, getElementType(start));
  if (step != 1)
    range = apply<MultiplyOp>(b, range, delta);
  return getSplatValue(start) == 0 ? range : apply<AddOp>(b, range, start);
}

/// Exporters write an If where a rank depends on a size, which is mostly static.
static Values importIf(OpEmitter &b, Node &node) {
  bool holds = getOnly(b.readInts(node.getInput(0), "the condition"), "the condition");
  return node.inlineGraph(holds ? "then_branch" : "else_branch");
}

ArrayRef<OpEntry> onnx_import::getSourceOps() {
  static constexpr OpEntry ops[] = {
      {"Constant", importConstant},
      {"ConstantOfShape", importConstantOfShape},
      {"If", importIf},
      {"Range", importRange},
      {"Shape", importShape},
      {"Size", importSize},
  };
  return ops;
}
