//===- ProductOps.cpp - Matrix products and determinants ------------------===//

#include "ControlFlow.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Value onnx_import::multiplyMatrices(OpEmitter &b, Value lhs, Value rhs) {
  require(getRank(lhs) > 0 && getRank(rhs) > 0, "a scalar cannot be a factor");
  if (getRank(rhs) <= 2)
    return b.make<DotOp>(lhs, rhs);

  auto getBatchShape = [&](Value operand) {
    SymbolicShape shape = b.getShape(operand);
    shape.truncate(std::max<int64_t>(getRank(operand) - 2, 0));
    return shape;
  };
  SymbolicShape batch = broadcastShapes(b, getBatchShape(lhs), getBatchShape(rhs));
  for (Value *operand : {&lhs, &rhs}) {
    SymbolicShape shape = batch;
    llvm::append_range(shape, ArrayRef<AffineExpr>(b.getShape(*operand)).take_back(2));
    *operand = broadcastTo(b, *operand, shape);
  }
  return b.make<DotOp>(lhs, rhs, /*contract=*/1, batch.size());
}

static Value importMatMul(OpEmitter &b, Node &node) {
  return multiplyMatrices(b, node.getInput(0), node.getInput(1));
}

static Value importGemm(OpEmitter &b, Node &node) {
  auto getMatrix = [&](size_t position, StringRef transposeFlag) {
    int64_t rowAxis = node.getInt(transposeFlag) ? 1 : 0;
    return b.transpose(node.getInput(position), {rowAxis, 1 - rowAxis});
  };
  auto scale = [&](Value tensor, double factor) {
    return factor == 1 ? tensor : apply<MultiplyOp>(b, tensor, factor);
  };
  Value lhs = getMatrix(0, "transA"), rhs = getMatrix(1, "transB");
  Value product = scale(b.make<DotOp>(lhs, rhs), node.getFloat("alpha"));
  Value bias = node.getOptionalInput(2);
  if (!bias || node.getFloat("beta") == 0)
    return product;
  bias = broadcastTo(b, scale(bias, node.getFloat("beta")), b.getShape(product));
  return b.make<AddOp>(product, bias);
}

/// One step of Gauss's elimination with partial pivoting, on a batch of matrices whose columns
/// before `step` are done. Returns the matrices, and the factor that their determinants get.
static std::pair<Value, Value> eliminateColumn(OpEmitter &b, Value matrices, AffineExpr step) {
  SymbolicShape shape = b.getShape(matrices);
  AffineExpr one = b.getSize(1);
  Value rows = b.getPositions({shape[0], shape[1], one}, 1),
        current = b.fromSize(step, b.getI64Type());
  Value magnitudes = apply<AbsOp>(b, b.sliceAlong(matrices, 2, step, one));
  magnitudes = apply<SelectOp>(b, apply<GreaterEqOp>(b, rows, current), magnitudes, -1);
  Value best = b.unsqueeze(b.make<ArgMaxOp>(magnitudes, 1, b.getI64Type()), 1);
  Value pivotRow =
      b.make<GatherElementsOp>(matrices, broadcastTo(b, best, {shape[0], one, shape[2]}), 1);
  Value pivot = b.sliceAlong(pivotRow, 2, step, one);

  // The current row takes the place of the pivot's, which is not needed again.
  matrices = apply<SelectOp>(b, apply<EqualOp>(b, rows, best), b.sliceAlong(matrices, 1, step, one),
                             matrices);
  Value divisor = apply<SelectOp>(b, apply<NotEqualOp>(b, pivot, 0), pivot, 1);
  Value shares = apply<DivideOp>(b, b.sliceAlong(matrices, 2, step, one), divisor);
  return {apply<SubtractOp>(b, matrices, apply<MultiplyOp>(b, shares, pivotRow)),
          apply<SelectOp>(b, apply<EqualOp>(b, best, current), pivot, apply<NegativeOp>(b, pivot))};
}

static Value importDet(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0, /*minRank=*/2));
  SymbolicShape shape = b.getShape(x);
  AffineExpr size = shape.pop_back_val(), one = b.getSize(1);
  b.checkEqual(shape.pop_back_val(), size, "a matrix of {} by {} is not square");
  AffineExpr count = getElementCount(shape, b.getContext());
  LoopState initial{
      {b.reshape(x, {count, size, size}), b.splat({count, one, one}, getElementType(x), 1)}};
  LoopState last = buildLoop(b, size, initial, [&](AffineExpr step, const LoopState &state) {
    auto [matrices, factors] = eliminateColumn(b, state.tensors[0], step);
    return LoopState{{matrices, apply<MultiplyOp>(b, state.tensors[1], factors)}};
  });
  return b.convert(b.reshape(last.tensors[1], shape), getElementType(node.getInput(0)));
}

ArrayRef<OpEntry> onnx_import::getProductOps() {
  static constexpr OpEntry ops[] = {
      {"Det", importDet},
      {"Einsum", importEinsum},
      {"Gemm", importGemm},
      {"MatMul", importMatMul},
  };
  return ops;
}
