//===- FusedOps.cpp - ONNX Runtime's fused layers -------------------------===//
//
// libonnx has no schemas for these, so each conversion states its defaults. An input or an
// attribute that it does not read is an error; see Node::requireAllRead.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Applies Gelu to input 0 plus input 1, which is optional.
template <bool approximate>
static Value importBiasGelu(OpEmitter &b, Node &node) {
  return b.make<GeluOp>(addIfGiven(b, node.getInput(0), node.getOptionalInput(1)), approximate);
}

static Value importQuickGelu(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), scaled = apply<MultiplyOp>(b, x, node.getFloat("alpha", 1.702));
  return apply<MultiplyOp>(b, x, apply<SigmoidOp>(b, scaled));
}

static Value importFusedMatMul(OpEmitter &b, Node &node) {
  auto getFactor = [&](size_t position, StringRef batchFlag, StringRef matrixFlag) {
    Value x = node.getInput(position);
    SmallVector<int64_t> order = getAxisRange(0, getRank(x));
    if (node.getInt(batchFlag) && order.size() > 2)
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (node.getInt(matrixFlag) && order.size() > 1)
      std::swap(order.back(), order[order.size() - 2]);
    return b.transpose(x, order);
  };
  Value lhs = getFactor(0, "transBatchA", "transA"), rhs = getFactor(1, "transBatchB", "transB");
  Value product = multiplyMatrices(b, lhs, rhs);
  double alpha = node.getFloat("alpha", 1);
  return alpha == 1 ? product : apply<MultiplyOp>(b, product, alpha);
}

//===----------------------------------------------------------------------===//
// Normalizations
//===----------------------------------------------------------------------===//

constexpr double kDefaultEpsilon = 1e-12;

static Value importSimplifiedLayerNormalization(OpEmitter &b, Node &node) {
  // Narrow floats are always computed in f32.
  node.ignore("stash_type");
  Value x = node.getInput(0);
  return normalizeByPower(b, x, node.getInput(1),
                          normalizeAxis(node.getInt("axis", -1), getRank(x)),
                          node.getFloat("epsilon", 1e-5));
}

/// The two outputs between the result and the sum serve only training.
static Values importSkipLayerNormalization(OpEmitter &b, Node &node) {
  Value sum = addIfGiven(b, node.getInput(0, /*minRank=*/1), node.getOptionalInput(4));
  sum = apply<AddOp>(b, sum, node.getInput(1));
  return {normalizeLayer(b, sum, node.getInput(2), node.getOptionalInput(3), getRank(sum) - 1,
                         node.getFloat("epsilon", kDefaultEpsilon)),
          nullptr, nullptr, sum};
}

static Values importSkipSimplifiedLayerNormalization(OpEmitter &b, Node &node) {
  Value sum = addIfGiven(b, node.getInput(0, /*minRank=*/1), node.getOptionalInput(3));
  sum = apply<AddOp>(b, sum, node.getInput(1));
  return {normalizeByPower(b, sum, node.getInput(2), getRank(sum) - 1,
                           node.getFloat("epsilon", kDefaultEpsilon)),
          nullptr, nullptr, sum};
}

static Values importEmbedLayerNormalization(OpEmitter &b, Node &node) {
  Value words = node.getInput(0), positions = node.getOptionalInput(8);
  SymbolicShape shape = b.getShape(words);
  requireCount(shape, 2, "the shape of input_ids");
  auto lookUp = [&](size_t table, Value indices) {
    return b.make<GatherOp>(node.getInput(table), indices, 0);
  };
  Value sum = apply<AddOp>(
      b, lookUp(2, words),
      positions ? lookUp(3, positions)
                : b.sliceAlong(node.getInput(3, /*minRank=*/2), 0, b.getSize(0), shape[1]));
  if (Value segments = node.getOptionalInput(1))
    sum = apply<AddOp>(b, sum, lookUp(4, segments));

  // This says only whether the lengths are an output, which the node shows too.
  node.ignore("mask_index_type");
  Type i32 = b.getBuilder().getI32Type();
  Value mask = node.getOptionalInput(7);
  Value lengths =
      mask ? b.make<SumOp>(b.convert(apply<EqualOp>(b, mask, 1), i32), ArrayRef<int64_t>{1})
           : b.splat(shape[0], i32, 0);
  return {normalizeLayer(b, sum, node.getInput(5), node.getInput(6), 2,
                         node.getFloat("epsilon", kDefaultEpsilon)),
          lengths, sum};
}

ArrayRef<OpEntry> onnx_import::getFusedOps() {
  static constexpr OpEntry ops[] = {
      {"SimplifiedLayerNormalization", importSimplifiedLayerNormalization},
      {"com.microsoft.BiasGelu", importBiasGelu<false>},
      {"com.microsoft.EmbedLayerNormalization", importEmbedLayerNormalization},
      {"com.microsoft.FastGelu", importBiasGelu<true>},
      {"com.microsoft.FusedMatMul", importFusedMatMul},
      {"com.microsoft.Gelu", importBiasGelu<false>},
      {"com.microsoft.QuickGelu", importQuickGelu},
      {"com.microsoft.SkipLayerNormalization", importSkipLayerNormalization},
      {"com.microsoft.SkipSimplifiedLayerNormalization", importSkipSimplifiedLayerNormalization},
  };
  return ops;
}
