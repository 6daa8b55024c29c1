//===- RecurrentOps.cpp - LSTM and GRU layers -----------------------------===//

#include "OpTable.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
/// One direction of a layer, with T steps, a batch of B, I inputs and G gates of H units each.
struct Direction {
  Value input;                       // [T, B, I]
  Value inputWeights, hiddenWeights; // [I, G * H] and [H, G * H]
  Value inputBias, hiddenBias;       // [G * H]
  Values states;                     // [B, H]
  bool isReversed;
};

struct Cell {
  /// For each gate that `run` expects, its position in ONNX's order.
  ArrayRef<int64_t> gateOrder;
  ArrayRef<StringRef> activations;
  size_t stateCount;
  /// Returns the hidden state after each step, and then the last states.
  Values (*run)(OpEmitter &, Node &, const Direction &);
};
} // namespace

static void requireDefaults(OpEmitter &b, Node &node, const Cell &cell, AffineExpr stepCount) {
  require(!node.has("clip") && !node.getInt("input_forget") && !node.getOptionalInput(7),
          "clip, input_forget and peepholes are not supported");
  for (auto [position, name] : llvm::enumerate(node.getStrings("activations")))
    require(name.equals_insensitive(cell.activations[position % cell.activations.size()]),
            "only the default activations are supported");
  if (Value lengths = node.getOptionalInput(4))
    for (AffineExpr length : b.readSizes(lengths, "sequence_lens"))
      b.checkEqual(length, stepCount, "a sequence of {} steps in a batch of {} is not supported");
}

/// An input that has `shape`, or zeros if it is omitted.
static Value getOrZeros(OpEmitter &b, Node &node, size_t position, ArrayRef<AffineExpr> shape) {
  Type type = getElementType(node.getInput(0));
  Value input = node.getOptionalInput(position);
  if (!input)
    return b.splat(shape, type, 0);
  require(getElementType(input) == type, "input {0} must have the element type {1}", position,
          type);
  SymbolicShape actual = b.getShape(input);
  std::string name = "the shape of input " + std::to_string(position);
  requireCount(actual, shape.size(), name);
  for (auto [size, expected] : llvm::zip_equal(actual, shape))
    b.checkEqual(size, expected, name + " has size {} in place of {}");
  return b.reshape(input, shape);
}

static Values importLayer(OpEmitter &b, Node &node, const Cell &cell) {
  StringRef direction = node.getString("direction");
  require(llvm::is_contained({"forward", "reverse", "bidirectional"}, direction),
          "'{0}' is not a direction", direction);
  int64_t directionCount = direction == "bidirectional" ? 2 : 1;
  bool isBatchFirst = node.getInt("layout");
  // Swaps the batch axis of a sequence or of a state between ONNX's two layouts.
  auto swapLayout = [&](Value tensor) {
    return b.transpose(tensor, {int64_t(isBatchFirst), int64_t(!isBatchFirst), 2});
  };

  Value x = swapLayout(node.getInput(0));
  require(isa<FloatType>(getElementType(x)), "the input must hold floats");
  SymbolicShape shape = b.getShape(x);
  requireDefaults(b, node, cell, shape[0]);
  AffineExpr zero = b.getSize(0), one = b.getSize(1), directions = b.getSize(directionCount);
  AffineExpr width = b.getShape(node.getInput(2, /*minRank=*/3)).back();
  AffineExpr gateWidth = width * cell.gateOrder.size();
  Value inputWeights = getOrZeros(b, node, 1, {directions, gateWidth, shape[2]});
  Value hiddenWeights = getOrZeros(b, node, 2, {directions, gateWidth, width});
  Value biases = getOrZeros(b, node, 3, {directions, gateWidth * 2});
  SymbolicShape stateShape{directions, shape[1], width};
  if (isBatchFirst)
    std::swap(stateShape[0], stateShape[1]);
  Values states;
  for (size_t state : llvm::seq(cell.stateCount))
    states.push_back(swapLayout(getOrZeros(b, node, 5 + state, stateShape)));

  SmallVector<Values> parts(1 + cell.stateCount);
  for (int64_t index : llvm::seq(directionCount)) {
    auto select = [&](Value tensor) {
      return b.flatten(b.sliceAlong(tensor, 0, b.getSize(index), one), 0, 2);
    };
    auto orderGates = [&](Value tensor, AffineExpr offset) {
      auto getGate = [&](int64_t gate) {
        return b.sliceAlong(tensor, 0, offset + width * gate, width);
      };
      return b.concat(llvm::map_to_vector(cell.gateOrder, getGate), 0);
    };
    Values results =
        cell.run(b, node,
                 {.input = x,
                  .inputWeights = b.transpose(orderGates(select(inputWeights), zero), {1, 0}),
                  .hiddenWeights = b.transpose(orderGates(select(hiddenWeights), zero), {1, 0}),
                  .inputBias = orderGates(select(biases), zero),
                  .hiddenBias = orderGates(select(biases), gateWidth),
                  .states = llvm::map_to_vector(states, select),
                  .isReversed = direction == "reverse" || index == 1});
    for (auto [part, result] : llvm::zip_equal(parts, results))
      part.push_back(b.unsqueeze(result, getRank(result) - 2));
  }

  Value sequence = b.concat(parts.front(), 1);
  Values outputs{isBatchFirst ? b.transpose(sequence, {2, 0, 1, 3}) : sequence};
  for (const Values &part : llvm::drop_begin(parts))
    outputs.push_back(swapLayout(b.concat(part, 0)));
  return outputs;
}

static Values runLSTM(OpEmitter &b, Node &, const Direction &layer) {
  Value bias = b.make<AddOp>(layer.inputBias, layer.hiddenBias);
  return b
      .create<LstmOp>(layer.input,
                      ValueRange{layer.states[0], layer.states[1], layer.inputWeights,
                                 layer.hiddenWeights, bias},
                      layer.isReversed)
      .getResults();
}

/// The next hidden state, from the input's share of the update, reset and candidate gates.
static Value stepGRU(GraphBuilder &b, const Direction &layer, bool resetsAfterProduct,
                     Value projected, Value hidden) {
  OpFoldResult width = b.getSize(layer.hiddenWeights, 0);
  auto getGate = [&](Value gates, int64_t gate) {
    return b.sliceAlong(gates, getRank(gates) - 1,
                        b.computeSize(b.getAffineSymbolExpr(0) * gate, width), width);
  };
  auto project = [&](Value state, Value weights, Value bias) {
    Value product = b.make<DotOp>(state, weights);
    return b.add(product, b.spread(bias, product, 1));
  };
  Value recurrent = project(hidden, layer.hiddenWeights, layer.hiddenBias);
  auto open = [&](int64_t gate) {
    Value fromInput = getGate(projected, gate);
    return b.make<SigmoidOp>(b.add(fromInput, getGate(recurrent, gate)));
  };
  Value update = open(0), reset = open(1), recalled;
  if (resetsAfterProduct) {
    recalled = b.multiply(reset, getGate(recurrent, 2));
  } else {
    Value weights = getGate(layer.hiddenWeights, 2), bias = getGate(layer.hiddenBias, 2);
    recalled = project(b.multiply(reset, hidden), weights, bias);
  }
  Value candidate = b.make<TanhOp>(b.add(getGate(projected, 2), recalled));
  return b.add(candidate, b.multiply(update, b.subtract(hidden, candidate)));
}

static Values runGRU(OpEmitter &b, Node &node, const Direction &layer) {
  Value projected =
      apply<AddOp>(b, b.make<DotOp>(layer.input, layer.inputWeights), layer.inputBias);
  Sizes sizes = b.materialize(b.getShape(projected));
  OpFoldResult steps = sizes[0], batch = sizes[1], gateWidth = sizes[2];
  OpFoldResult width = b.materialize(b.getShape(layer.hiddenWeights).front());
  bool resetsAfterProduct = node.getInt("linear_before_reset");

  // All shapes have been checked, so the loop is built directly.
  GraphBuilder &outer = b.getBuilder();
  OpFoldResult zero = outer.getIndexAttr(0), one = outer.getIndexAttr(1);
  auto step = [&](OpBuilder &builder, Location loc, Value index, ValueRange carried) {
    GraphBuilder body(loc, builder);
    AffineExpr fromEnd = body.getAffineSymbolExpr(0) - body.getAffineSymbolExpr(1) - 1;
    OpFoldResult time = layer.isReversed ? body.computeSize(fromEnd, {steps, index}) : index;
    Value gates = body.reshape(body.sliceAlong(projected, 0, time, one), {batch, gateWidth});
    Value hidden = stepGRU(body, layer, resetsAfterProduct, gates, carried[1]);
    Value sequence =
        body.make<ReplaceSliceOp>(carried[0], body.reshape(hidden, {one, batch, width}),
                                  Sizes{time, zero, zero}, ArrayRef<int64_t>{1, 1, 1});
    scf::YieldOp::create(body, ValueRange{sequence, body.castTo(hidden, carried[1].getType())});
  };
  Value sequence =
      outer.make<tensor::EmptyOp>(Sizes{steps, batch, width}, getElementType(projected));
  return scf::ForOp::create(outer, outer.asValue(zero), outer.asValue(steps), outer.asValue(one),
                            ValueRange{sequence, layer.states[0]}, step)
      .getResults();
}

static Values importLSTM(OpEmitter &b, Node &node) {
  // ONNX orders the gates i, o, f, c.
  return importLayer(b, node, {{0, 2, 3, 1}, {"Sigmoid", "Tanh", "Tanh"}, 2, runLSTM});
}

static Values importGRU(OpEmitter &b, Node &node) {
  return importLayer(b, node, {{0, 1, 2}, {"Sigmoid", "Tanh"}, 1, runGRU});
}

ArrayRef<OpEntry> onnx_import::getRecurrentOps() {
  static constexpr OpEntry ops[] = {{"GRU", importGRU}, {"LSTM", importLSTM}};
  return ops;
}
