//===- ReadElementwise.cpp - Reads the ops that work element by element ---===//

#include "Node.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

namespace {
enum AutoBroadcast { NoBroadcast, NumPy, PaddlePaddle };
} // namespace

/// The shape that NumPy's rules give. A dynamic size is taken not to be 1, which a run checks.
static Sizes getCommonShape(Node &node) {
  Sizes shape;
  for (auto [position, input] : llvm::enumerate(node.inputs)) {
    if (int64_t missing = node.getInputRank(position) - int64_t(shape.size()); missing > 0)
      shape.insert(shape.begin(), missing, node.builder.getIndexAttr(1));
    MutableArrayRef<OpFoldResult> tail = MutableArrayRef(shape).take_back(getRank(input));
    for (auto [axis, size] : llvm::enumerate(tail))
      if (isOneInteger(size))
        size = node.builder.getSize(input, axis);
  }
  return shape;
}

/// Makes the later releases' implicit broadcasts explicit.
static void broadcastInputs(Node &node) {
  const StringRef kNames[] = {"none", "numpy", "pdpd"};
  StringRef key = node.either("auto_broadcast", "autob");
  int64_t mode = node.version == 0 ? NoBroadcast : NumPy, axis = -1;
  if (node.has(key) && node.isObject(key)) {
    mode = node.getObject(key).getChoice("type", kNames);
    axis = node.getObject(key).getInteger("axis", axis);
  } else {
    mode = node.getChoice(key, kNames, mode);
  }
  if (mode == NoBroadcast || llvm::all_equal(ValueRange(node.inputs).getTypes()))
    return;

  // PaddlePaddle broadcasts to the shape of the first input that is not a condition.
  Value leader = node.inputs.end()[-2];
  Sizes shape = getCommonShape(node);
  if (mode == PaddlePaddle)
    shape = node.builder.getSizes(leader);
  for (Value &input : node.inputs) {
    bool isAlignedAtAxis = mode == PaddlePaddle && axis >= 0 && input != leader;
    input = node.broadcastTo(input, shape,
                             isAlignedAtAxis ? axis : int64_t(shape.size()) - getRank(input));
  }
}

template <typename Op>
static Outputs readBinary(Node &node) {
  broadcastInputs(node);
  return node.make<Op>(node.inputs[0], node.inputs[1]);
}

static Outputs readDivide(Node &node) {
  // A version 0 node without the key was written when integer division truncated.
  bool roundsDown = node.getFlag(node.either("m_pythondiv", "pythondiv"), node.version > 0);
  return roundsDown && getElementType(node.inputs[0]).isSignlessInteger()
             ? readBinary<FloorDivideOp>(node)
             : readBinary<DivideOp>(node);
}

static Outputs readSquaredDifference(Node &node) {
  Value difference = readBinary<SubtractOp>(node).front();
  return node.make<MultiplyOp>(difference, difference);
}

static Outputs readSelect(Node &node) {
  broadcastInputs(node);
  return node.make<SelectOp>(node.inputs[0], node.inputs[1], node.inputs[2]);
}

static Outputs readConvert(Node &node) {
  return node.make<ConvertOp>(node.inputs[0],
                              node.getType(node.either("target_type", "destination_type")));
}

static Outputs readClamp(Node &node) {
  return node.make<ClampOp>(node.inputs[0], node.getReal("min"), node.getReal("max"));
}

/// Checks the `type` key, which repeats the element type of an input.
static void checkTypeKey(Node &node, unsigned position, StringRef name) {
  if (node.getType("type") != getElementType(node.inputs[position]))
    refuse("'type' must be the element type of the " + name);
}

static Outputs readQuantize(Node &node) {
  checkTypeKey(node, 2, "offset");
  SmallVector<StringRef> modes;
  for (unsigned code = 0; code <= getMaxEnumValForRoundMode(); ++code)
    modes.push_back(stringifyRoundMode(RoundMode(code)));
  return node.make<QuantizeOp>(node.inputs[0], node.inputs[1], node.inputs[2], node.getAxes("axes"),
                               RoundMode(node.getChoice("round_mode", modes)));
}

static Outputs readDequantize(Node &node) {
  checkTypeKey(node, 1, "scale");
  return node.make<DequantizeOp>(node.inputs[0], node.inputs[1], node.inputs[2],
                                 node.getAxes("axes"));
}

ArrayRef<OpReader> ngraph::getElementwiseReaders() {
  static constexpr OpReader kReaders[] = {
      {"Abs", 1, readUnary<AbsOp>},
      {"Acos", 1, readUnary<AcosOp>},
      {"Add", 2, readBinary<AddOp>, 1},
      {"And", 2, readBinary<AndOp>},
      {"Asin", 1, readUnary<AsinOp>},
      {"Atan", 1, readUnary<AtanOp>},
      {"Ceiling", 1, readUnary<CeilingOp>},
      {"Clamp", 1, readClamp},
      {"Convert", 1, readConvert},
      {"Cos", 1, readUnary<CosOp>},
      {"Cosh", 1, readUnary<CoshOp>},
      {"Dequantize", 3, readDequantize},
      {"Divide", 2, readDivide, 1},
      {"Equal", 2, readBinary<EqualOp>, 1},
      {"Erf", 1, readUnary<ErfOp>},
      {"Exp", 1, readUnary<ExpOp>},
      {"Floor", 1, readUnary<FloorOp>},
      {"Gelu", 1, readUnary<GeluOp>},
      {"Greater", 2, readBinary<GreaterOp>, 1},
      {"GreaterEq", 2, readBinary<GreaterEqOp>, 1},
      {"GreaterEqual", 2, readBinary<GreaterEqOp>, 1},
      {"Less", 2, readBinary<LessOp>, 1},
      {"LessEq", 2, readBinary<LessEqOp>, 1},
      {"LessEqual", 2, readBinary<LessEqOp>, 1},
      {"Log", 1, readUnary<LogOp>},
      {"LogicalAnd", 2, readBinary<AndOp>, 1},
      {"LogicalNot", 1, readUnary<NotOp>, 1},
      {"LogicalOr", 2, readBinary<OrOp>, 1},
      {"LogicalXor", 2, readBinary<XorOp>, 1},
      {"Maximum", 2, readBinary<MaximumOp>, 1},
      {"Minimum", 2, readBinary<MinimumOp>, 1},
      {"Multiply", 2, readBinary<MultiplyOp>, 1},
      {"Negative", 1, readUnary<NegativeOp>},
      {"Not", 1, readUnary<NotOp>},
      {"NotEqual", 2, readBinary<NotEqualOp>, 1},
      {"Or", 2, readBinary<OrOp>},
      {"Power", 2, readBinary<PowerOp>, 1},
      {"Quantize", 3, readQuantize},
      {"Relu", 1, readUnary<ReluOp>},
      {"ReluBackprop", 2, readBinary<ReluBackpropOp>},
      {"Remainder", 2, readBinary<RemainderOp>},
      {"Round", 1, readUnary<RoundOp>},
      {"Select", 3, readSelect, 1},
      {"Sigmoid", 1, readUnary<SigmoidOp>},
      {"SigmoidBackprop", 2, readBinary<SigmoidBackpropOp>},
      {"Sign", 1, readUnary<SignOp>},
      {"Sin", 1, readUnary<SinOp>},
      {"Sinh", 1, readUnary<SinhOp>},
      {"Sqrt", 1, readUnary<SqrtOp>},
      {"SquaredDifference", 2, readSquaredDifference},
      {"Subtract", 2, readBinary<SubtractOp>, 1},
      {"Tan", 1, readUnary<TanOp>},
      {"Tanh", 1, readUnary<TanhOp>},
      {"Xor", 2, readBinary<XorOp>},
  };
  return kReaders;
}
