//===- ActivationOps.cpp - Activations that have no primitive -------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

using Parameters = ActivationParameters;

static Value replaceNegatives(OpEmitter &b, Value x, Value replacement) {
  return apply<SelectOp>(b, apply<LessOp>(b, x, 0), replacement, x);
}

template <typename Op>
static Value applyPrimitive(OpEmitter &b, Value x, Parameters) {
  return apply<Op>(b, x);
}

static Value scaleAndShift(OpEmitter &b, Value x, Parameters p) {
  return apply<AddOp>(b, apply<MultiplyOp>(b, x, p.alpha), p.beta);
}

static Value leakyRelu(OpEmitter &b, Value x, Parameters p) {
  return replaceNegatives(b, x, apply<MultiplyOp>(b, x, p.alpha));
}

static Value thresholdedRelu(OpEmitter &b, Value x, Parameters p) {
  return apply<SelectOp>(b, apply<GreaterOp>(b, x, p.alpha), x, 0);
}

static Value elu(OpEmitter &b, Value x, Parameters p) {
  Value curve = apply<SubtractOp>(b, apply<ExpOp>(b, x), 1);
  return replaceNegatives(b, x, apply<MultiplyOp>(b, curve, p.alpha));
}

static Value selu(OpEmitter &b, Value x, Parameters p) {
  return apply<MultiplyOp>(b, elu(b, x, p), p.beta);
}

static Value celu(OpEmitter &b, Value x, Parameters p) {
  Value curve = apply<SubtractOp>(b, apply<ExpOp>(b, apply<DivideOp>(b, x, p.alpha)), 1);
  return replaceNegatives(b, x, apply<MultiplyOp>(b, curve, p.alpha));
}

static Value scaledTanh(OpEmitter &b, Value x, Parameters p) {
  return apply<MultiplyOp>(b, apply<TanhOp>(b, apply<MultiplyOp>(b, x, p.beta)), p.alpha);
}

static Value hardSigmoid(OpEmitter &b, Value x, Parameters p) {
  return b.make<ClampOp>(scaleAndShift(b, x, p), 0.0, 1.0);
}

/// log(1 + exp(x)), written so that it cannot overflow.
static Value softplus(OpEmitter &b, Value x, Parameters) {
  Value tail = apply<ExpOp>(b, apply<NegativeOp>(b, apply<AbsOp>(b, x)));
  Value correction = apply<LogOp>(b, apply<AddOp>(b, tail, 1));
  return apply<AddOp>(b, apply<ReluOp>(b, x), correction);
}

static Value softsign(OpEmitter &b, Value x, Parameters) {
  return apply<DivideOp>(b, x, apply<AddOp>(b, apply<AbsOp>(b, x), 1));
}

static Value mish(OpEmitter &b, Value x, Parameters p) {
  return apply<MultiplyOp>(b, x, apply<TanhOp>(b, softplus(b, x, p)));
}

static Value swish(OpEmitter &b, Value x, Parameters p) {
  return apply<MultiplyOp>(b, x, apply<SigmoidOp>(b, apply<MultiplyOp>(b, x, p.alpha)));
}

Activation onnx_import::findActivation(StringRef name) {
  static constexpr std::pair<StringLiteral, Activation> kActivations[] = {
      {"Affine", {scaleAndShift, 2, {1, 0}}},
      {"Elu", {elu, 1, {1}}},
      {"HardSigmoid", {hardSigmoid, 2, {0.2, 0.5}}},
      {"LeakyRelu", {leakyRelu, 1, {0.01}}},
      {"Relu", {applyPrimitive<ReluOp>}},
      {"ScaledTanh", {scaledTanh, 2, {1, 1}}},
      {"Sigmoid", {applyPrimitive<SigmoidOp>}},
      {"Softplus", {softplus}},
      {"Softsign", {softsign}},
      {"Tanh", {applyPrimitive<TanhOp>}},
      {"ThresholdedRelu", {thresholdedRelu, 1, {1}}},
  };
  for (const auto &[known, activation] : kActivations)
    if (known.equals_insensitive(name))
      return activation;
  fail("'{0}' is not an activation", name);
}

template <Value (*formula)(OpEmitter &, Value, Parameters)>
static Value importActivation(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  Parameters parameters{node.getFloat("alpha"), node.getFloat(formula == selu ? "gamma" : "beta")};
  return b.convert(formula(b, widen(b, x), parameters), getElementType(x));
}

static Value importGelu(OpEmitter &b, Node &node) {
  StringRef approximation = node.getString("approximate");
  require(approximation == "none" || approximation == "tanh", "'{0}' is not an approximation",
          approximation);
  return b.make<GeluOp>(node.getInput(0), approximation == "tanh");
}

static Value importPRelu(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), slope = broadcastTo(b, node.getInput(1), b.getShape(x));
  return replaceNegatives(b, x, apply<MultiplyOp>(b, x, slope));
}

static Value importShrink(OpEmitter &b, Node &node) {
  Value input = node.getInput(0),
        x = isFloat(input) ? widen(b, input) : b.convert(input, b.getF64Type());
  Value shrunk =
      apply<SubtractOp>(b, x, apply<MultiplyOp>(b, apply<SignOp>(b, x), node.getFloat("bias")));
  Value isKept = apply<GreaterOp>(b, apply<AbsOp>(b, x), node.getFloat("lambd"));
  return b.convert(apply<SelectOp>(b, isKept, shrunk, 0), getElementType(input));
}

ArrayRef<OpEntry> onnx_import::getActivationOps() {
  static constexpr OpEntry ops[] = {
      {"Celu", importActivation<celu>},
      {"Elu", importActivation<elu>},
      {"Gelu", importGelu},
      {"HardSigmoid", importActivation<hardSigmoid>},
      {"LeakyRelu", importActivation<leakyRelu>},
      {"Mish", importActivation<mish>},
      {"PRelu", importPRelu},
      {"Selu", importActivation<selu>},
      {"Shrink", importShrink},
      {"Softplus", importActivation<softplus>},
      {"Softsign", importActivation<softsign>},
      {"Swish", importActivation<swish>},
      {"ThresholdedRelu", importActivation<thresholdedRelu>},
  };
  return ops;
}
