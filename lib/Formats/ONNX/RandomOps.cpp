//===- RandomOps.cpp - Ops that draw random numbers -----------------------===//

#include "OpTable.h"

#include "ngdialect/Dialect/Random.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Numbers between 0 and 1, both excluded, in `f64`.
static Value drawUniform(OpEmitter &b, int64_t seed, ArrayRef<AffineExpr> shape) {
  GraphBuilder &builder = b.getBuilder();
  // Every iteration of a loop would draw the same numbers.
  require(isa_and_present<func::FuncOp>(builder.getInsertionBlock()->getParentOp()),
          "random numbers cannot be drawn in a loop or a branch");
  AffineExpr count = getElementCount(shape, b.getContext());
  Value bits = b.reshape(drawRandomBits(builder, seed, b.materialize(count)), shape);
  // The top 52 bits and a half fill an f64 exactly.
  Value top = b.convert(apply<DivideOp>(b, bits, 1 << 12), b.getF64Type());
  return apply<MultiplyOp>(b, apply<AddOp>(b, top, 0.5), 0x1p-52);
}

static int64_t getSeed(Node &node) {
  return node.has("seed") ? llvm::bit_cast<int64_t>(node.getFloat("seed")) : node.getNumber();
}

static Value sampleUniform(OpEmitter &b, Node &node, ArrayRef<AffineExpr> shape) {
  double low = node.getFloat("low"), range = node.getFloat("high") - low;
  return apply<AddOp>(b, apply<MultiplyOp>(b, drawUniform(b, getSeed(node), shape), range), low);
}

/// By Box and Muller's transform.
static Value sampleNormal(OpEmitter &b, Node &node, ArrayRef<AffineExpr> shape) {
  SymbolicShape pairs{b.getSize(2)};
  llvm::append_range(pairs, shape);
  Value draws = drawUniform(b, getSeed(node), pairs);
  Value radius = apply<SqrtOp>(b, apply<MultiplyOp>(b, apply<LogOp>(b, b.pick(draws, 0, 0)), -2));
  Value angle = apply<MultiplyOp>(b, b.pick(draws, 0, 1), 2 * std::numbers::pi);
  Value standard = apply<MultiplyOp>(b, radius, apply<CosOp>(b, angle));
  return apply<AddOp>(b, apply<MultiplyOp>(b, standard, node.getFloat("scale")),
                      node.getFloat("mean"));
}

using Sampler = Value (*)(OpEmitter &, Node &, ArrayRef<AffineExpr>);

template <Sampler sample>
static Value importRandom(OpEmitter &b, Node &node) {
  SymbolicShape shape = getAffineConstantExprs(node.getInts("shape"), b.getContext());
  return b.convert(sample(b, node, shape), node.getType("dtype"));
}

template <Sampler sample>
static Value importRandomLike(OpEmitter &b, Node &node) {
  Value like = node.getInput(0);
  return b.convert(sample(b, node, b.getShape(like)), node.getType("dtype", getElementType(like)));
}

/// libonnx's definition of this op gives 1 with the opposite probability.
static Value importBernoulli(OpEmitter &b, Node &node) {
  Value chances = node.getInput(0), draws = drawUniform(b, getSeed(node), b.getShape(chances));
  return b.convert(apply<LessOp>(b, draws, b.convert(chances, b.getF64Type())),
                   node.getType("dtype", getElementType(chances)));
}

/// With Gumbel's noise added, each logit is the greatest with its softmax's probability.
static Value importMultinomial(OpEmitter &b, Node &node) {
  Value logits = b.convert(node.getInput(0), b.getF64Type());
  SymbolicShape shape = b.getShape(logits);
  requireCount(shape, 2, "the input's shape");
  shape.insert(shape.begin() + 1, b.getSize(node.getCount("sample_size")));
  Value delays = apply<NegativeOp>(b, apply<LogOp>(b, drawUniform(b, getSeed(node), shape)));
  Value scores = apply<SubtractOp>(b, b.unsqueeze(logits, 1), apply<LogOp>(b, delays));
  return b.make<ArgMaxOp>(scores, 2, node.getType("dtype"));
}

static Values importDropout(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), training = node.getOptionalInput(2);
  if (!training || (b.isConstant(training) &&
                    !getOnly(b.readInts(training, "training_mode"), "training_mode"))) {
    Type maskType = node.getVersion() < 10 ? getElementType(x) : b.getBuilder().getI1Type();
    return {x, b.splat(b.getShape(x), maskType, 1)};
  }
  Value ratio = node.getOptionalInput(1);
  ratio =
      ratio ? b.convert(b.reshape(ratio, {}), b.getF64Type()) : b.splat({}, b.getF64Type(), 0.5);
  ratio = apply<SelectOp>(b, b.reshape(training, {}), ratio, 0);
  Value draws = drawUniform(b, node.getInt("seed", node.getNumber()), b.getShape(x));
  Value mask = apply<GreaterOp>(b, draws, ratio);
  Value share = b.convert(apply<SubtractOp>(b, 1, ratio), getElementType(x));
  return {apply<SelectOp>(b, mask, apply<DivideOp>(b, x, share), 0), mask};
}

ArrayRef<OpEntry> onnx_import::getRandomOps() {
  static constexpr OpEntry ops[] = {
      {"Bernoulli", importBernoulli},
      {"Dropout", importDropout},
      {"Multinomial", importMultinomial},
      {"RandomNormal", importRandom<sampleNormal>},
      {"RandomNormalLike", importRandomLike<sampleNormal>},
      {"RandomUniform", importRandom<sampleUniform>},
      {"RandomUniformLike", importRandomLike<sampleUniform>},
  };
  return ops;
}
