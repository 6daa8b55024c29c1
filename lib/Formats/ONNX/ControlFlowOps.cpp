//===- ControlFlowOps.cpp - Ops that run a graph of their own -------------===//

#include "ControlFlow.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static Values importIf(OpEmitter &b, Node &node) {
  return buildBranch(
      b, b.readSize(node.getInput(0), "the condition"),
      [&] { return node.inlineGraph("then_branch"); },
      [&] { return node.inlineGraph("else_branch"); });
}

/// Splits a body's outputs into those that are carried and those that are stacked.
static LoopState splitOutputs(ArrayRef<Value> outputs, size_t stateCount) {
  require(outputs.size() >= stateCount, "the body has {0} outputs for {1} states", outputs.size(),
          stateCount);
  return {.tensors = Values(outputs.take_front(stateCount)),
          .stacked = Values(outputs.drop_front(stateCount))};
}

static Values importLoop(OpEmitter &b, Node &node) {
  Value count = node.getOptionalInput(0), condition = node.getOptionalInput(1);
  require(count || condition, "without a trip count or a condition, the loop never ends");
  LoopState initial{node.getInputs(2), condition ? b.readSize(condition, "cond") : nullptr};
  auto step = [&](AffineExpr iteration, const LoopState &state) {
    GraphBuilder &builder = b.getBuilder();
    SymbolicShape conditionShape = condition ? b.getShape(condition) : SymbolicShape();
    Values arguments{b.fromSize(iteration, builder.getI64Type()),
                     b.splat(conditionShape, builder.getI1Type(), 1)};
    arguments.append(state.tensors);
    Values outputs = node.inlineGraph("body", arguments);
    require(!outputs.empty(), "the body must give a condition");
    LoopState next = splitOutputs(ArrayRef(outputs).drop_front(), state.tensors.size());
    if (condition)
      next.goesOn = b.readSize(outputs.front(), "the body's condition");
    return next;
  };
  AffineExpr limit = count ? b.readSize(count, "M") : b.getSize(INT64_MAX);
  LoopState last = buildLoop(b, limit, initial, step);
  last.tensors.append(last.stacked);
  return last.tensors;
}

/// The size that the first axes of `tensors` must share.
static AffineExpr getCommonLength(OpEmitter &b, ArrayRef<Value> tensors) {
  AffineExpr length;
  for (Value tensor : tensors) {
    require(getRank(tensor) > 0, "cannot scan a scalar");
    AffineExpr size = b.getShape(tensor).front();
    b.checkEqual(length ? length : size, size, "the scanned axes have sizes {} and {}");
    length = length ? length : size;
  }
  return length;
}

static Value takeRow(OpEmitter &b, Value tensor, AffineExpr position) {
  SymbolicShape shape = b.getShape(tensor);
  return b.reshape(b.sliceAlong(tensor, 0, position, b.getSize(1)), ArrayRef(shape).drop_front());
}

/// A list with an entry for each of `count` tensors, which is all zeros if it is absent.
static SmallVector<int64_t> getListOrZeros(Node &node, StringRef name, size_t count) {
  SmallVector<int64_t> list = node.has(name) ? node.getInts(name) : SmallVector<int64_t>(count);
  requireCount(list, count, name);
  return list;
}

/// Scans one sequence. `operands` are the states, and then the tensors to scan.
static Values scan(OpEmitter &b, Node &node, ArrayRef<Value> operands) {
  int64_t count = node.getInt("num_scan_inputs");
  require(1 <= count && count <= int64_t(operands.size()), "num_scan_inputs cannot be {0}", count);
  Values inputs(operands.take_back(count));
  auto axes = getListOrZeros(node, "scan_input_axes", count);
  auto directions =
      getListOrZeros(node, node.getVersion() < 9 ? "directions" : "scan_input_directions", count);
  for (auto [input, axis] : llvm::zip_equal(inputs, axes)) {
    axis = normalizeAxis(axis, getRank(input));
    SmallVector<int64_t> permutation = getOtherAxes(getRank(input), axis);
    permutation.insert(permutation.begin(), axis);
    input = b.transpose(input, permutation);
  }

  AffineExpr length = getCommonLength(b, inputs);
  auto step = [&](AffineExpr iteration, const LoopState &state) {
    Values arguments = state.tensors;
    for (auto [input, isReversed] : llvm::zip_equal(inputs, directions))
      arguments.push_back(takeRow(b, input, isReversed ? length - 1 - iteration : iteration));
    return splitOutputs(node.inlineGraph("body", arguments), state.tensors.size());
  };
  LoopState last = buildLoop(b, length, {Values(operands.drop_back(count))}, step);

  axes = getListOrZeros(node, "scan_output_axes", last.stacked.size());
  directions = getListOrZeros(node, "scan_output_directions", last.stacked.size());
  for (auto [output, axis, isReversed] : llvm::zip_equal(last.stacked, axes, directions)) {
    if (isReversed)
      output = b.make<ReverseOp>(output, ArrayRef<int64_t>{0});
    SmallVector<int64_t> permutation = getAxisRange(1, getRank(output));
    permutation.insert(permutation.begin() + normalizeAxis(axis, getRank(output)), 0);
    last.tensors.push_back(b.transpose(output, permutation));
  }
  return last.tensors;
}

static Values importScan(OpEmitter &b, Node &node) {
  if (node.getVersion() >= 9)
    return scan(b, node, node.getInputs());
  // The first form scans a batch of sequences.
  require(!node.getOptionalInput(0), "sequence_lens is not supported");
  Values operands = node.getInputs(1);
  auto scanRow = [&](AffineExpr row, const LoopState &) {
    auto rows = llvm::map_to_vector(operands, [&](Value x) { return takeRow(b, x, row); });
    return LoopState{.stacked = scan(b, node, rows)};
  };
  return buildLoop(b, getCommonLength(b, operands), {}, scanRow).stacked;
}

ArrayRef<OpEntry> onnx_import::getControlFlowOps() {
  static constexpr OpEntry ops[] = {{"If", importIf}, {"Loop", importLoop}, {"Scan", importScan}};
  return ops;
}
