//===- ElementwiseOps.cpp - Arithmetic and logic --------------------------===//

#include "OpTable.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Value onnx_import::widen(OpEmitter &b, Value tensor) {
  bool isNarrow = isa<Float16Type, BFloat16Type>(getElementType(tensor));
  return isNarrow ? b.convert(tensor, b.getBuilder().getF32Type()) : tensor;
}

Value onnx_import::addIfGiven(OpEmitter &b, Value tensor, Value addend) {
  return addend ? apply<AddOp>(b, tensor, addend) : tensor;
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
template <Value (*formula)(OpEmitter &, Value)>
static Value importFormula(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  return b.convert(formula(b, widen(b, x)), getElementType(x));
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
  return b.convert(node.getInput(0), node.getType("to"));
}

static Value importCastLike(OpEmitter &b, Node &node) {
  return b.convert(node.getInput(0), getElementType(node.getInput(1)));
}

static Value importReciprocal(OpEmitter &b, Node &node) {
  return apply<DivideOp>(b, 1, node.getInput(0));
}

//===----------------------------------------------------------------------===//
// Inverse hyperbolic functions
//===----------------------------------------------------------------------===//

/// log(1 + x). Near 0, the rounding of the sum is made up for.
static Value logOnePlus(OpEmitter &b, Value x) {
  Value sum = apply<AddOp>(b, x, 1), logarithm = apply<LogOp>(b, sum);
  Value corrected =
      apply<MultiplyOp>(b, logarithm, apply<DivideOp>(b, x, apply<SubtractOp>(b, sum, 1)));
  corrected = apply<SelectOp>(b, apply<EqualOp>(b, sum, 1), x, corrected);
  return apply<SelectOp>(b, apply<LessOp>(b, apply<AbsOp>(b, x), 1), corrected, logarithm);
}

/// Both asinh and acosh are log(2x) for a large x, whose square may overflow.
static Value unlessLarge(OpEmitter &b, Value x, Value result) {
  Value asymptote = apply<AddOp>(b, apply<LogOp>(b, x), std::numbers::ln2);
  return apply<SelectOp>(b, apply<GreaterOp>(b, x, 0x1p28), asymptote, result);
}

static Value inverseSinh(OpEmitter &b, Value x) {
  Value magnitude = apply<AbsOp>(b, x), square = apply<MultiplyOp>(b, x, x);
  Value root = apply<SqrtOp>(b, apply<AddOp>(b, square, 1));
  Value excess = apply<AddOp>(b, magnitude, apply<DivideOp>(b, square, apply<AddOp>(b, root, 1)));
  return apply<MultiplyOp>(b, apply<SignOp>(b, x),
                           unlessLarge(b, magnitude, logOnePlus(b, excess)));
}

static Value inverseCosh(OpEmitter &b, Value x) {
  Value excess = apply<SubtractOp>(b, x, 1);
  Value root =
      apply<MultiplyOp>(b, apply<SqrtOp>(b, excess), apply<SqrtOp>(b, apply<AddOp>(b, x, 1)));
  return unlessLarge(b, x, logOnePlus(b, apply<AddOp>(b, excess, root)));
}

static Value inverseTanh(OpEmitter &b, Value x) {
  Value falling = logOnePlus(b, apply<NegativeOp>(b, x));
  return apply<MultiplyOp>(b, apply<SubtractOp>(b, logOnePlus(b, x), falling), 0.5);
}

//===----------------------------------------------------------------------===//
// Bits
//===----------------------------------------------------------------------===//

static Value importBitCast(OpEmitter &b, Node &node) {
  // A boolean is stored as a byte.
  Value x = node.getInput(0);
  Type byte = b.getBuilder().getI8Type(), type = node.getType("to");
  if (getElementType(x).isInteger(1))
    x = b.convert(x, byte);
  return b.convert(b.make<BitcastOp>(x, type.isInteger(1) ? byte : type), type);
}

static Value importBitwiseNot(OpEmitter &b, Node &node) {
  return apply<SubtractOp>(b, apply<NegativeOp>(b, node.getInput(0)), 1);
}

static Value importBitShift(OpEmitter &b, Node &node) {
  Value x = node.getInput(0);
  StringRef direction = node.getString("direction");
  require(direction == "LEFT" || direction == "RIGHT", "'{0}' is not a direction", direction);
  require(getElementType(x).isUnsignedInteger(), "only unsigned integers can be shifted");
  // The power after the last is 0, and both a product and a quotient with that are 0.
  int64_t width = getElementType(x).getIntOrFloatBitWidth();
  SmallVector<int64_t> powers(width + 1, 0);
  for (int64_t shift : llvm::seq(width))
    powers[shift] = uint64_t(1) << shift;
  Value shifts = b.convert(apply<MinimumOp>(b, node.getInput(1), width), b.getI64Type());
  Value factors = b.make<GatherOp>(b.convert(b.fromInts(powers), getElementType(x)), shifts, 0);
  return direction == "LEFT" ? apply<MultiplyOp>(b, x, factors) : apply<DivideOp>(b, x, factors);
}

ArrayRef<OpEntry> onnx_import::getElementwiseOps() {
  static constexpr OpEntry ops[] = {
      {"Abs", importUnary<AbsOp>},
      {"Acos", importUnary<AcosOp>},
      {"Acosh", importFormula<inverseCosh>},
      {"Add", importBinary<AddOp>},
      {"And", importBinary<AndOp>},
      {"Asin", importUnary<AsinOp>},
      {"Asinh", importFormula<inverseSinh>},
      {"Atan", importUnary<AtanOp>},
      {"Atanh", importFormula<inverseTanh>},
      {"BitCast", importBitCast},
      {"BitShift", importBitShift},
      {"BitwiseAnd", importBinary<AndOp>},
      {"BitwiseNot", importBitwiseNot},
      {"BitwiseOr", importBinary<OrOp>},
      {"BitwiseXor", importBinary<XorOp>},
      {"Cast", importCast},
      {"CastLike", importCastLike},
      {"Ceil", importUnary<CeilingOp>},
      {"Clip", importClip},
      {"Cos", importUnary<CosOp>},
      {"Cosh", importUnary<CoshOp>},
      {"Div", importBinary<DivideOp>},
      {"Equal", importBinary<EqualOp>},
      {"Erf", importUnary<ErfOp>},
      {"Exp", importUnary<ExpOp>},
      {"Floor", importUnary<FloorOp>},
      {"Greater", importBinary<GreaterOp>},
      {"GreaterOrEqual", importBinary<GreaterEqOp>},
      {"HardSwish", importUnary<HardSwishOp>},
      {"Identity", [](OpEmitter &, Node &node) { return node.getInput(0); }},
      {"IsInf", importIsInf},
      {"IsNaN", [](OpEmitter &b, Node &node) { return isNaN(b, node.getInput(0)); }},
      {"Less", importBinary<LessOp>},
      {"LessOrEqual", importBinary<LessEqOp>},
      {"Log", importUnary<LogOp>},
      {"Max", importVariadic<pickOrNaN<MaximumOp>>},
      {"Mean", importMean},
      {"Min", importVariadic<pickOrNaN<MinimumOp>>},
      {"Mod", importMod},
      {"Mul", importBinary<MultiplyOp>},
      {"Neg", importUnary<NegativeOp>},
      {"Not", importUnary<NotOp>},
      {"Or", importBinary<OrOp>},
      {"Pow", importPow},
      {"Reciprocal", importReciprocal},
      {"Relu", importUnary<ReluOp>},
      {"Round", importUnary<RoundOp>},
      {"Sigmoid", importUnary<SigmoidOp>},
      {"Sign", importUnary<SignOp>},
      {"Sin", importUnary<SinOp>},
      {"Sinh", importUnary<SinhOp>},
      {"Sqrt", importUnary<SqrtOp>},
      {"Sub", importBinary<SubtractOp>},
      {"Sum", importVariadic<apply<AddOp>>},
      {"Tan", importUnary<TanOp>},
      {"Tanh", importUnary<TanhOp>},
      {"Where", importWhere},
      {"Xor", importBinary<XorOp>},
  };
  return ops;
}
