//===- ProductOps.cpp - Matrix products -----------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static Value importMatMul(OpEmitter &b, Node &node) {
  Value lhs = node.getInput(0, /*minRank=*/1), rhs = node.getInput(1, /*minRank=*/1);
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

ArrayRef<OpEntry> onnx_import::getProductOps() {
  static constexpr OpEntry ops[] = {{"Gemm", importGemm}, {"MatMul", importMatMul}};
  return ops;
}
