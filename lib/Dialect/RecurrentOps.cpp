//===- RecurrentOps.cpp - Recurrent layers --------------------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;

SmallVector<LstmOp::Layer> LstmOp::splitLayers(ValueRange operands) {
  SmallVector<Layer> layers;
  for (; operands.size() >= kOperandsPerLayer; operands = operands.drop_front(kOperandsPerLayer))
    layers.push_back({operands[0], operands[1], operands[2], operands[3], operands[4]});
  return layers;
}

LogicalResult LstmOp::inferShapes(Adaptor op, ShapeRules &rules) {
  if (op.getLayers().empty() || op.getLayers().size() % kOperandsPerLayer != 0)
    return rules.fail("needs five operands for each layer, after the input");
  SymbolicShape sequence = rules.getShape(op.getInput(), 3, "input");
  SmallVector<SymbolicShape> states;
  for (const Layer &layer : splitLayers(op.getLayers())) {
    AffineExpr width = rules.getShape(layer.hiddenWeights, 2, "hidden_weights").front();
    states.append(2, {sequence[1], width});
    rules.requireShape(layer.hidden, states.back(), "hidden");
    rules.requireShape(layer.cell, states.back(), "cell");
    rules.requireShape(layer.inputWeights, {sequence[2], width * 4}, "input_weights");
    rules.requireShape(layer.hiddenWeights, {width, width * 4}, "hidden_weights");
    rules.requireShape(layer.bias, {width * 4}, "bias");
    sequence[2] = width;
  }
  Type type = rules.getElementType(op.getOperands());
  states.insert(states.begin(), sequence);
  for (const SymbolicShape &shape : states)
    if (failed(rules.addResult(shape, type)))
      return failure();
  return success();
}

/// Returns the sequence of `h`, and the last `h` and `c`.
static ValueRange expandLayer(GraphBuilder &b, Value input, const LstmOp::Layer &layer,
                              bool reverse) {
  // The input's share of the gates does not depend on the state, so one product serves all steps.
  Value projected = b.make<DotOp>(input, layer.inputWeights);
  projected = b.add(projected, b.spread(layer.bias, projected, 2));
  OpFoldResult steps = b.getSize(projected, 0), batch = b.getSize(projected, 1);
  OpFoldResult gateCount = b.getSize(projected, 2), width = b.getSize(layer.hiddenWeights, 0);
  OpFoldResult zero = b.getIndexAttr(0), one = b.getIndexAttr(1);
  AffineExpr s0, s1;
  bindSymbols(b.getContext(), s0, s1);

  auto step = [&](OpBuilder &builder, Location loc, Value index, ValueRange carried) {
    GraphBuilder b(loc, builder);
    Value sequence = carried[0], hidden = carried[1], cell = carried[2];
    OpFoldResult time = reverse ? b.computeSize(s0 - s1 - 1, {steps, index}) : index;
    Value gates = b.add(b.make<DotOp>(hidden, layer.hiddenWeights),
                        b.reshape(b.sliceAlong(projected, 0, time, one), {batch, gateCount}));
    auto gate = [&](int64_t block) {
      return b.sliceAlong(gates, 1, b.computeSize(s0 * block, width), width);
    };
    Value kept = b.multiply(b.make<SigmoidOp>(gate(1)), cell);
    Value added = b.multiply(b.make<SigmoidOp>(gate(0)), b.make<TanhOp>(gate(2)));
    Value newCell = b.add(kept, added);
    Value newHidden = b.multiply(b.make<SigmoidOp>(gate(3)), b.make<TanhOp>(newCell));
    sequence = b.make<ReplaceSliceOp>(sequence, b.reshape(newHidden, {one, batch, width}),
                                      Sizes{time, zero, zero}, ArrayRef<int64_t>{1, 1, 1});
    scf::YieldOp::create(b, ValueRange{sequence, b.castTo(newHidden, hidden.getType()),
                                       b.castTo(newCell, cell.getType())});
  };
  Value sequence = b.make<tensor::EmptyOp>(Sizes{steps, batch, width}, getElementType(projected));
  return scf::ForOp::create(b, b.asValue(zero), b.asValue(steps), b.asValue(one),
                            ValueRange{sequence, layer.hidden, layer.cell}, step)
      .getResults();
}

SmallVector<Value> LstmOp::expand(GraphBuilder &b) {
  SmallVector<Value> results{getInput()};
  for (const Layer &layer : splitLayers(getLayers())) {
    ValueRange outputs = expandLayer(b, results.front(), layer, getReverse());
    results.front() = outputs.front();
    llvm::append_range(results, outputs.drop_front());
  }
  return results;
}
