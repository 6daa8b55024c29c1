//===- RecurrentOps.cpp - RNN, GRU and LSTM layers ------------------------===//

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
  Value peepholes;                   // [3 * H], or null
  Value lengths;                     // [B, 1], or null if all sequences have T steps
  SmallVector<Activation> activations;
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

/// The activations of all directions. Each takes as many of the listed parameters as it has.
static SmallVector<Activation> readActivations(Node &node, const Cell &cell,
                                               int64_t directionCount) {
  SmallVector<StringRef> names = node.getStrings("activations");
  if (!node.has("activations")) {
    names.clear();
    for (int64_t direction = 0; direction < directionCount; ++direction)
      llvm::append_range(names, cell.activations);
  }
  require(names.size() >= cell.activations.size() * directionCount,
          "there are too few activations");
  SmallVector<double> alphas = node.getFloats("activation_alpha"),
                      betas = node.getFloats("activation_beta");
  ArrayRef<double> nextAlphas = alphas, nextBetas = betas;
  SmallVector<Activation> activations = llvm::map_to_vector(names, findActivation);
  for (Activation &activation : activations) {
    if (activation.parameterCount >= 1 && !nextAlphas.empty())
      activation.parameters.alpha = nextAlphas.consume_front();
    if (activation.parameterCount >= 2 && !nextBetas.empty())
      activation.parameters.beta = nextBetas.consume_front();
  }
  return activations;
}

static Value readLengths(OpEmitter &b, Node &node, AffineExpr stepCount, AffineExpr batch) {
  Value lengths = node.getOptionalInput(4);
  if (!lengths)
    return nullptr;
  auto isFull = [&](AffineExpr length) { return length == stepCount; };
  if (b.holdsSizes(lengths) && llvm::all_of(b.readSizes(lengths, "sequence_lens"), isFull))
    return nullptr;
  return b.reshape(b.convert(lengths, b.getI64Type()), {batch, b.getSize(1)});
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
  SmallVector<Activation> activations = readActivations(node, cell, directionCount);
  Value lengths = readLengths(b, node, shape[0], shape[1]);
  AffineExpr zero = b.getSize(0), directions = b.getSize(directionCount);
  AffineExpr width = b.getShape(node.getInput(2, /*minRank=*/3)).back();
  AffineExpr gateWidth = width * cell.gateOrder.size();
  Value inputWeights = getOrZeros(b, node, 1, {directions, gateWidth, shape[2]});
  Value hiddenWeights = getOrZeros(b, node, 2, {directions, gateWidth, width});
  Value biases = getOrZeros(b, node, 3, {directions, gateWidth * 2});
  Value peepholes =
      node.getOptionalInput(7) ? getOrZeros(b, node, 7, {directions, width * 3}) : nullptr;
  SymbolicShape stateShape{directions, shape[1], width};
  if (isBatchFirst)
    std::swap(stateShape[0], stateShape[1]);
  Values states;
  for (size_t state : llvm::seq(cell.stateCount))
    states.push_back(swapLayout(getOrZeros(b, node, 5 + state, stateShape)));

  SmallVector<Values> parts(1 + cell.stateCount);
  for (int64_t index : llvm::seq(directionCount)) {
    auto select = [&](Value tensor) { return tensor ? b.pick(tensor, 0, index) : nullptr; };
    auto orderGates = [&](Value tensor, AffineExpr offset) {
      auto getGate = [&](int64_t gate) {
        return b.sliceAlong(tensor, 0, offset + width * gate, width);
      };
      return b.concat(llvm::map_to_vector(cell.gateOrder, getGate), 0);
    };
    Values results = cell.run(
        b, node,
        {.input = x,
         .inputWeights = b.transpose(orderGates(select(inputWeights), zero), {1, 0}),
         .hiddenWeights = b.transpose(orderGates(select(hiddenWeights), zero), {1, 0}),
         .inputBias = orderGates(select(biases), zero),
         .hiddenBias = orderGates(select(biases), gateWidth),
         .states = llvm::map_to_vector(states, select),
         .peepholes = select(peepholes),
         .lengths = lengths,
         .activations = llvm::to_vector(
             ArrayRef(activations).slice(index * cell.activations.size(), cell.activations.size())),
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

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

/// Gives the next states, from the input's share of the gates and the current states.
using Step = function_ref<Values(Value projected, ValueRange states)>;

/// Builds the loop over a sequence, with the results of Cell::run.
static Values runSteps(OpEmitter &b, const Direction &layer, Value bias, Step step) {
  // The input's share of the gates does not depend on the state, so one product serves all steps.
  Value projected = apply<AddOp>(b, b.make<DotOp>(layer.input, layer.inputWeights), bias);
  SymbolicShape stateShape = b.getShape(layer.states.front());
  AffineExpr stepCount = b.getShape(projected).front(), zero = b.getSize(0), one = b.getSize(1);
  GraphBuilder &builder = b.getBuilder();
  auto toIndex = [&](AffineExpr size) { return builder.asValue(b.materialize(size)); };
  Values initial{builder.make<tensor::EmptyOp>(
      b.materialize({stepCount, stateShape[0], stateShape[1]}), getElementType(projected))};
  initial.append(layer.states);
  auto loop = scf::ForOp::create(builder, toIndex(zero), toIndex(stepCount), toIndex(one), initial);

  b.buildInside(loop.getBody(), [&] {
    AffineExpr time = b.getSize(loop.getInductionVar());
    if (layer.isReversed)
      time = stepCount - 1 - time;
    Values states = llvm::map_to_vector(loop.getRegionIterArgs().drop_front(),
                                        [&](Value state) { return b.reshape(state, stateShape); });
    Values next = step(b.flatten(b.sliceAlong(projected, 0, time, one), 0, 2), states);
    Value output = next.front();
    if (layer.lengths) {
      // Past its end, a sequence keeps its states and gives zeros.
      Value isWithin = apply<GreaterOp>(b, layer.lengths, b.fromSize(time, b.getI64Type()));
      output = apply<SelectOp>(b, isWithin, output, 0);
      for (auto [state, previous] : llvm::zip_equal(next, states))
        state = apply<SelectOp>(b, isWithin, state, previous);
    }
    Values yielded{builder.make<ReplaceSliceOp>(loop.getRegionIterArg(0), b.unsqueeze(output, 0),
                                                b.materialize({time, zero, zero}),
                                                ArrayRef<int64_t>{1, 1, 1})};
    for (auto [state, first] : llvm::zip_equal(next, layer.states))
      yielded.push_back(builder.castTo(state, first.getType()));
    scf::YieldOp::create(builder, yielded);
  });
  return loop.getResults();
}

/// One gate's part of the last axis of `gates`.
static Value getGate(OpEmitter &b, const Direction &layer, Value gates, int64_t gate) {
  AffineExpr width = b.getShape(layer.hiddenWeights).front();
  return b.sliceAlong(gates, getRank(gates) - 1, width * gate, width);
}

static Value activate(OpEmitter &b, Node &node, const Activation &activation, Value x) {
  if (node.has("clip"))
    x = b.make<ClampOp>(x, -node.getFloat("clip"), node.getFloat("clip"));
  return activation.compute(b, x, activation.parameters);
}

static Values runRNN(OpEmitter &b, Node &node, const Direction &layer) {
  Value bias = b.make<AddOp>(layer.inputBias, layer.hiddenBias);
  return runSteps(b, layer, bias, [&](Value projected, ValueRange states) -> Values {
    Value sum = apply<AddOp>(b, b.make<DotOp>(states[0], layer.hiddenWeights), projected);
    return {activate(b, node, layer.activations[0], sum)};
  });
}

/// The gates are update, reset and candidate.
static Values runGRU(OpEmitter &b, Node &node, const Direction &layer) {
  Value candidateWeights = getGate(b, layer, layer.hiddenWeights, 2);
  Value candidateBias = getGate(b, layer, layer.hiddenBias, 2);
  return runSteps(b, layer, layer.inputBias, [&](Value projected, ValueRange states) -> Values {
    Value hidden = states[0];
    Value recurrent = apply<AddOp>(b, b.make<DotOp>(hidden, layer.hiddenWeights), layer.hiddenBias);
    auto open = [&](int64_t gate, Value recalled) {
      return activate(b, node, layer.activations[gate == 2],
                      apply<AddOp>(b, getGate(b, layer, projected, gate), recalled));
    };
    Value update = open(0, getGate(b, layer, recurrent, 0));
    Value reset = open(1, getGate(b, layer, recurrent, 1)), recalled;
    if (node.getInt("linear_before_reset")) {
      recalled = apply<MultiplyOp>(b, reset, getGate(b, layer, recurrent, 2));
    } else {
      recalled = b.make<DotOp>(apply<MultiplyOp>(b, reset, hidden), candidateWeights);
      recalled = apply<AddOp>(b, recalled, candidateBias);
    }
    Value candidate = open(2, recalled);
    return {apply<AddOp>(b, candidate,
                         apply<MultiplyOp>(b, update, apply<SubtractOp>(b, hidden, candidate)))};
  });
}

/// The gates are input, forget, candidate and output.
static Values runLSTM(OpEmitter &b, Node &node, const Direction &layer) {
  Value bias = b.make<AddOp>(layer.inputBias, layer.hiddenBias);
  auto isNamed = [&](size_t position, StringRef name) {
    return layer.activations[position].compute == findActivation(name).compute;
  };
  if (isNamed(0, "Sigmoid") && isNamed(1, "Tanh") && isNamed(2, "Tanh") && !layer.lengths &&
      !layer.peepholes && !node.has("clip") && !node.getInt("input_forget")) {
    Values operands{layer.states[0], layer.states[1], layer.inputWeights, layer.hiddenWeights,
                    bias};
    return b.create<LstmOp>(layer.input, ValueRange(operands), layer.isReversed).getResults();
  }
  return runSteps(b, layer, bias, [&](Value projected, ValueRange states) -> Values {
    Value gates = apply<AddOp>(b, b.make<DotOp>(states[0], layer.hiddenWeights), projected);
    // The peepholes are those of the input, output and forget gates.
    auto open = [&](int64_t gate, int64_t peephole, Value cell) {
      Value seen = layer.peepholes
                       ? apply<MultiplyOp>(b, cell, getGate(b, layer, layer.peepholes, peephole))
                       : nullptr;
      return activate(b, node, layer.activations[0],
                      addIfGiven(b, getGate(b, layer, gates, gate), seen));
    };
    Value input = open(0, 0, states[1]);
    Value forget =
        node.getInt("input_forget") ? apply<SubtractOp>(b, 1, input) : open(1, 2, states[1]);
    Value candidate = activate(b, node, layer.activations[1], getGate(b, layer, gates, 2));
    Value cell = apply<AddOp>(b, apply<MultiplyOp>(b, forget, states[1]),
                              apply<MultiplyOp>(b, input, candidate));
    const Activation &last = layer.activations[2];
    return {apply<MultiplyOp>(b, open(3, 1, cell), last.compute(b, cell, last.parameters)), cell};
  });
}

static Values importRNN(OpEmitter &b, Node &node) {
  return importLayer(b, node, {{0}, {"Tanh"}, 1, runRNN});
}

static Values importLSTM(OpEmitter &b, Node &node) {
  // ONNX orders the gates i, o, f, c.
  return importLayer(b, node, {{0, 2, 3, 1}, {"Sigmoid", "Tanh", "Tanh"}, 2, runLSTM});
}

static Values importGRU(OpEmitter &b, Node &node) {
  return importLayer(b, node, {{0, 1, 2}, {"Sigmoid", "Tanh"}, 1, runGRU});
}

ArrayRef<OpEntry> onnx_import::getRecurrentOps() {
  static constexpr OpEntry ops[] = {
      {"GRU", importGRU},
      {"LSTM", importLSTM},
      {"RNN", importRNN},
  };
  return ops;
}
