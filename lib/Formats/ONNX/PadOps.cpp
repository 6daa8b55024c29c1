//===- PadOps.cpp - Padding -----------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Value onnx_import::padAxis(OpEmitter &b, Value x, int64_t axis, AffineExpr below, AffineExpr above,
                           Value value) {
  AffineExpr zero = b.getSize(0);
  SymbolicShape shape = b.getShape(x);
  AffineExpr size = shape[axis], total = size + below + above;
  b.checkAtMost(zero, total, "cropping must leave a size of at least {}, not {}");
  // Either end may crop, even past the far end of the input.
  AffineExpr leading = b.min(b.max(below, zero), total);
  AffineExpr trailing = b.min(b.max(above, zero), total - leading);
  AffineExpr kept = total - leading - trailing;
  Values parts;
  auto addFill = [&](AffineExpr count) {
    shape[axis] = count;
    if (SymbolicShapes::normalize(count) != 0)
      parts.push_back(b.spread(value, shape, {}));
  };
  addFill(leading);
  parts.push_back(b.sliceAlong(x, axis, b.min(b.max(-below, zero), size), kept));
  addFill(trailing);
  return b.concat(parts, axis);
}

Value onnx_import::foldPositions(OpEmitter &b, Value positions, AffineExpr size, BorderMode mode) {
  auto scalar = [&](AffineExpr number) { return b.fromSize(number, b.getI64Type()); };
  if (mode == BorderMode::Edge)
    return apply<MinimumOp>(b, apply<ReluOp>(b, positions), scalar(size - 1));
  // The second half of each period mirrors the first.
  int repeatsEdge = mode == BorderMode::Symmetric;
  AffineExpr period = (size - 1 + repeatsEdge) * 2;
  positions = apply<MaximumOp>(b, positions, apply<SubtractOp>(b, -repeatsEdge, positions));
  positions = apply<RemainderOp>(b, positions, scalar(period));
  return apply<MinimumOp>(b, positions,
                          apply<SubtractOp>(b, scalar(period - repeatsEdge), positions));
}

static Value padAxisWithElements(OpEmitter &b, Value x, int64_t axis, AffineExpr below,
                                 AffineExpr above, std::optional<BorderMode> mode) {
  Type i64 = b.getI64Type();
  AffineExpr size = b.getShape(x)[axis];
  Value positions =
      apply<SubtractOp>(b, b.getPositions(size + below + above, 0), b.fromSize(below, i64));
  // To wrap, a negative remainder will do, since a gather counts that from the end.
  positions = mode ? foldPositions(b, positions, size, *mode)
                   : apply<RemainderOp>(b, positions, b.fromSize(size, i64));
  return b.make<GatherOp>(x, positions, axis);
}

static Value importPad(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  StringRef mode = node.getString("mode");
  require(llvm::is_contained({"constant", "edge", "reflect", "wrap"}, mode), "'{0}' is not a mode",
          mode);
  std::optional<BorderMode> border = symbolizeBorderMode(mode);
  Value value = node.getOptionalInput(2);
  value = value ? b.reshape(value, {}) : b.splat({}, getElementType(x), node.getFloat("value"));
  int64_t rank = getRank(x);
  SmallVector<int64_t> axes = node.getOptionalInput(3)
                                  ? normalizeAxes(node.getInts("axes", 3), rank)
                                  : getAxisRange(0, rank);
  SymbolicShape pads = node.getSizes("pads", 1);
  requireCount(pads, 2 * axes.size(), "pads");

  // One op pads all axes whose amounts are static.
  SmallVector<int64_t> none(rank, 0), below = none, above = none;
  for (auto [position, axis] : llvm::enumerate(axes)) {
    AffineExpr low = pads[position], high = pads[axes.size() + position];
    if (getStaticSize(low) && getStaticSize(high) && (mode != "wrap" || (low == 0 && high == 0)))
      std::tie(below[axis], above[axis]) = std::pair(*getStaticSize(low), *getStaticSize(high));
    else if (mode == "constant")
      x = padAxis(b, x, axis, low, high, value);
    else
      x = padAxisWithElements(b, x, axis, low, high, border);
  }
  if (below == none && above == none)
    return x;
  return border ? b.make<BorderPadOp>(x, *border, below, above)
                : b.make<PadOp>(x, value, below, above, none);
}

ArrayRef<OpEntry> onnx_import::getPadOps() {
  static constexpr OpEntry ops[] = {{"Pad", importPad}};
  return ops;
}
