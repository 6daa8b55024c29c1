//===- ElementwiseOps.cpp - Arithmetic, logic and activations -------------===//

#include "OpTable.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static bool isFloat(Value tensor) { return isa<FloatType>(getElementType(tensor)); }

Value onnx_import::widen(OpEmitter &b, Value tensor) {
  bool isNarrow = isa<Float16Type, BFloat16Type>(getElementType(tensor));
  return isNarrow ? b.convert(tensor, b.getBuilder().getF32Type()) : tensor;
}

template <typename Op>
static Value importUnary(OpEmitter &b, Node &node) {
  return apply<Op>(b, node.getInput(0));
}

template <typename Op>
static Value importBinary(OpEmitter &b, Node &node) {
  return apply<Op>(b, node.getInput(0), node.getInput(1));
}

/// An op that `formula` computes from its first input, in at least `f32`.
template <Value (*formula)(OpEmitter &, Node &, Value)>
static Value importFormula(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return b.convert(formula(b, node, widen(b, x)), getElementType(x));
}

/// An op that combines any number of inputs two at a time.
template <Value (*combine)(OpEmitter &, Value, Value)>
static Value importVariadic(OpEmitter &b, Node &node) {
  Values inputs = node.getInputs();
  Value result = inputs.front();
  for (Value input : llvm::drop_begin(inputs))
    result = combine(b, result, input);
  return result;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static Value isNaN(OpEmitter &b, Value x) { return apply<NotEqualOp>(b, x, x); }

/// ng.maximum and ng.minimum pass on only a NaN on the right, and ONNX either.
template <typename Op>
static Value pickOrNaN(OpEmitter &b, Value lhs, Value rhs) {
  Value picked = apply<Op>(b, lhs, rhs);
  return isFloat(lhs) ? apply<SelectOp>(b, isNaN(b, lhs), lhs, picked) : picked;
}

static Value importMean(OpEmitter &b, Node &node) {
  return apply<DivideOp>(b, importVariadic<apply<AddOp>>(b, node), node.getInputs().size());
}

static Value importPow(OpEmitter &b, Node &node) {
  Value base = node.getInput(0), exponent = node.getInput(1);
  Type type = getElementType(base);
  Type common = !isFloat(base) && isFloat(exponent) ? b.getBuilder().getF64Type() : type;
  return b.convert(apply<PowerOp>(b, b.convert(base, common), b.convert(exponent, common)), type);
}

static Value importMod(OpEmitter &b, Node &node) {
  Value lhs = node.getInput(0), rhs = node.getInput(1);
  if (node.getInt("fmod"))
    return apply<RemainderOp>(b, lhs, rhs);
  require(!isFloat(lhs), "floats need fmod = 1");
  return apply<SubtractOp>(b, lhs, apply<MultiplyOp>(b, apply<FloorDivideOp>(b, lhs, rhs), rhs));
}

static Value importClip(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), low = node.getOptionalInput(1), high = node.getOptionalInput(2);
  auto clamp = [&](double from, double to) { return b.make<ClampOp>(x, from, to); };
  if (node.getVersion() < 11)
    return clamp(node.getFloat("min"), node.getFloat("max"));
  if (isFloat(x) && low && high && b.isConstant(low) && b.isConstant(high))
    return clamp(getOnly(b.readFloats(low, "min"), "min"),
                 getOnly(b.readFloats(high, "max"), "max"));
  if (low)
    x = apply<MaximumOp>(b, low, x);
  return high ? apply<MinimumOp>(b, high, x) : x;
}

static Value importIsInf(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  // Nothing equals NaN.
  auto detect = [&](StringRef side, double infinity) {
    return apply<EqualOp>(b, x, node.getInt(side) ? infinity : NAN);
  };
  Value isPositive = detect("detect_positive", INFINITY);
  return apply<OrOp>(b, isPositive, detect("detect_negative", -INFINITY));
}

static Value importWhere(OpEmitter &b, Node &node) {
  return apply<SelectOp>(b, node.getInput(0), node.getInput(1), node.getInput(2));
}

static Value importCast(OpEmitter &b, Node &node) {
  return b.convert(node.getInput(0), importElementType(node.getInt("to"), b.getContext()));
}

static Value importCastLike(OpEmitter &b, Node &node) {
  return b.convert(node.getInput(0), getElementType(node.getInput(1)));
}

static Value importReciprocal(OpEmitter &b, Node &node) {
  return apply<DivideOp>(b, b.splatLike(node.getInput(0), 1), node.getInput(0));
}

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

static Value importGelu(OpEmitter &b, Node &node) {
  StringRef approximation = node.getString("approximate");
  require(approximation == "none" || approximation == "tanh", "'{0}' is not an approximation",
          approximation);
  return b.make<GeluOp>(node.getInput(0), approximation == "tanh");
}

static Value replaceNegatives(OpEmitter &b, Value x, Value replacement) {
  return apply<SelectOp>(b, apply<LessOp>(b, x, 0), replacement, x);
}

static Value importPRelu(OpEmitter &b, Node &node) {
  Value x = node.getInput(0), slope = broadcastTo(b, node.getInput(1), b.getShape(x));
  return replaceNegatives(b, x, apply<MultiplyOp>(b, x, slope));
}

static Value leakyRelu(OpEmitter &b, Node &node, Value x) {
  return replaceNegatives(b, x, apply<MultiplyOp>(b, x, node.getFloat("alpha")));
}

static Value elu(OpEmitter &b, Node &node, Value x) {
  Value curve = apply<SubtractOp>(b, apply<ExpOp>(b, x), 1);
  return replaceNegatives(b, x, apply<MultiplyOp>(b, curve, node.getFloat("alpha")));
}

static Value selu(OpEmitter &b, Node &node, Value x) {
  return apply<MultiplyOp>(b, elu(b, node, x), node.getFloat("gamma"));
}

static Value hardSigmoid(OpEmitter &b, Node &node, Value x) {
  Value scaled = apply<MultiplyOp>(b, x, node.getFloat("alpha"));
  return b.make<ClampOp>(apply<AddOp>(b, scaled, node.getFloat("beta")), 0.0, 1.0);
}

/// log(1 + exp(x)), written so that it cannot overflow.
static Value softplus(OpEmitter &b, Node &, Value x) {
  Value tail = apply<ExpOp>(b, apply<NegativeOp>(b, apply<AbsOp>(b, x)));
  Value correction = apply<LogOp>(b, apply<AddOp>(b, tail, 1));
  return apply<AddOp>(b, apply<ReluOp>(b, x), correction);
}

static Value softsign(OpEmitter &b, Node &, Value x) {
  return apply<DivideOp>(b, x, apply<AddOp>(b, apply<AbsOp>(b, x), 1));
}

static Value mish(OpEmitter &b, Node &node, Value x) {
  return apply<MultiplyOp>(b, x, apply<TanhOp>(b, softplus(b, node, x)));
}

static Value swish(OpEmitter &b, Node &node, Value x) {
  Value gate = apply<SigmoidOp>(b, apply<MultiplyOp>(b, x, node.getFloat("alpha")));
  return apply<MultiplyOp>(b, x, gate);
}

static Values importDropout(OpEmitter &b, Node &node) {
  if (Value training = node.getOptionalInput(2))
    require(!getOnly(b.readInts(training, "training_mode"), "training_mode"),
            "training mode is not supported");
  Value x = node.getInput(0);
  Type maskType = node.getVersion() < 10 ? getElementType(x) : b.getBuilder().getI1Type();
  return {x, b.splat(b.getShape(x), maskType, 1)};
}

ArrayRef<OpEntry> onnx_import::getElementwiseOps() {
  static constexpr OpEntry ops[] = {
      {"Abs", importUnary<AbsOp>},
      {"Acos", importUnary<AcosOp>},
      {"Add", importBinary<AddOp>},
      {"And", importBinary<AndOp>},
      {"Asin", importUnary<AsinOp>},
      {"Atan", importUnary<AtanOp>},
      {"BitwiseAnd", importBinary<AndOp>},
      {"BitwiseOr", importBinary<OrOp>},
      {"BitwiseXor", importBinary<XorOp>},
      {"Cast", importCast},
      {"CastLike", importCastLike},
      {"Ceil", importUnary<CeilingOp>},
      {"Clip", importClip},
      {"Cos", importUnary<CosOp>},
      {"Cosh", importUnary<CoshOp>},
      {"Div", importBinary<DivideOp>},
      {"Dropout", importDropout},
      {"Elu", importFormula<elu>},
      {"Equal", importBinary<EqualOp>},
      {"Erf", importUnary<ErfOp>},
      {"Exp", importUnary<ExpOp>},
      {"Floor", importUnary<FloorOp>},
      {"Gelu", importGelu},
      {"Greater", importBinary<GreaterOp>},
      {"GreaterOrEqual", importBinary<GreaterEqOp>},
      {"HardSigmoid", importFormula<hardSigmoid>},
      {"HardSwish", importUnary<HardSwishOp>},
      {"Identity", [](OpEmitter &, Node &node) { return node.getInput(0); }},
      {"IsInf", importIsInf},
      {"IsNaN", [](OpEmitter &b, Node &node) { return isNaN(b, node.getInput(0)); }},
      {"LeakyRelu", importFormula<leakyRelu>},
      {"Less", importBinary<LessOp>},
      {"LessOrEqual", importBinary<LessEqOp>},
      {"Log", importUnary<LogOp>},
      {"Max", importVariadic<pickOrNaN<MaximumOp>>},
      {"Mean", importMean},
      {"Min", importVariadic<pickOrNaN<MinimumOp>>},
      {"Mish", importFormula<mish>},
      {"Mod", importMod},
      {"Mul", importBinary<MultiplyOp>},
      {"Neg", importUnary<NegativeOp>},
      {"Not", importUnary<NotOp>},
      {"Or", importBinary<OrOp>},
      {"Pow", importPow},
      {"PRelu", importPRelu},
      {"Reciprocal", importReciprocal},
      {"Relu", importUnary<ReluOp>},
      {"Round", importUnary<RoundOp>},
      {"Selu", importFormula<selu>},
      {"Sigmoid", importUnary<SigmoidOp>},
      {"Sign", importUnary<SignOp>},
      {"Sin", importUnary<SinOp>},
      {"Sinh", importUnary<SinhOp>},
      {"Softplus", importFormula<softplus>},
      {"Softsign", importFormula<softsign>},
      {"Sqrt", importUnary<SqrtOp>},
      {"Sub", importBinary<SubtractOp>},
      {"Sum", importVariadic<apply<AddOp>>},
      {"Swish", importFormula<swish>},
      {"Tan", importUnary<TanOp>},
      {"Tanh", importUnary<TanhOp>},
      {"Where", importWhere},
      {"Xor", importBinary<XorOp>},
  };
  return ops;
}
