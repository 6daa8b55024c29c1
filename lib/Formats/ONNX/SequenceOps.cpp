//===- SequenceOps.cpp - Sequences and optionals --------------------------===//
//
// A sequence exists only during the import, as the operands of a placeholder that nothing uses in
// the end. So its length must be static, and it cannot enter or leave a graph.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

static Value makeSequence(OpEmitter &b, ValueRange tensors) {
  GraphBuilder &builder = b.getBuilder();
  return UnrealizedConversionCastOp::create(builder, builder.getNoneType(), tensors).getResult(0);
}

static Values getSequence(Node &node) {
  Value input = node.getAnyInput(0);
  auto holder = input ? input.getDefiningOp<UnrealizedConversionCastOp>() : nullptr;
  require(holder, "input 0 must be a sequence");
  return holder.getInputs();
}

/// The position that an optional input gives, which may be up to `last`, and defaults to it.
static int64_t getPosition(Node &node, size_t input, int64_t length, int64_t last) {
  int64_t position =
      node.getOptionalInput(input) ? getOnly(node.getInts("position", input), "position") : last;
  require(-length <= position && position <= last && last >= 0,
          "position {0} is out of range for a sequence of {1}", position, length);
  return position < 0 ? position + length : position;
}

static Value importSequenceAt(OpEmitter &, Node &node) {
  Values tensors = getSequence(node);
  int64_t length = tensors.size();
  return tensors[getPosition(node, 1, length, length - 1)];
}

static Value importSequenceInsert(OpEmitter &b, Node &node) {
  Values tensors = getSequence(node);
  int64_t length = tensors.size();
  tensors.insert(tensors.begin() + getPosition(node, 2, length, length), node.getInput(1));
  return makeSequence(b, tensors);
}

static Value importSequenceErase(OpEmitter &b, Node &node) {
  Values tensors = getSequence(node);
  int64_t length = tensors.size();
  tensors.erase(tensors.begin() + getPosition(node, 1, length, length - 1));
  return makeSequence(b, tensors);
}

static Value importSequenceLength(OpEmitter &b, Node &node) {
  return b.fromSize(b.getSize(getSequence(node).size()), b.getI64Type());
}

static Value importSplitToSequence(OpEmitter &b, Node &node) {
  // Each part is an op of its own.
  constexpr int64_t kMaxLength = 1 << 16;
  Value x = node.getInput(0), split = node.getOptionalInput(1);
  int64_t axis = node.getAxis(getRank(x));
  if (split && getRank(split) != 0)
    return makeSequence(b, splitAxis(b, x, axis, b.readSizes(split, "split")));

  int64_t step = split ? b.readInts(split, "split").front() : 1;
  require(step > 0, "split cannot be {0}", step);
  std::optional<int64_t> total = getStaticSize(b.getShape(x)[axis]);
  require(total && *total / step <= kMaxLength,
          "the number of parts must be static, and at most {0}", kMaxLength);
  SymbolicShape sizes(*total / step, b.getSize(step));
  if (*total % step != 0)
    sizes.push_back(b.getSize(*total % step));
  Values parts = splitAxis(b, x, axis, sizes);
  if (!split && !node.getInt("keepdims"))
    for (Value &part : parts)
      part = b.pick(part, axis, 0);
  return makeSequence(b, parts);
}

static Value importConcatFromSequence(OpEmitter &b, Node &node) {
  Values tensors = getSequence(node);
  require(!tensors.empty(), "the sequence is empty");
  bool stacks = node.getInt("new_axis");
  if (stacks)
    for (Value &tensor : tensors)
      tensor = b.unsqueeze(tensor, node.getAxis(getRank(tensor) + 1));
  return b.concat(tensors, node.getAxis(getRank(tensors.front())));
}

/// An optional that has a value is that value.
static Value importPresentOptional(OpEmitter &, Node &node) {
  require(bool(node.getAnyInput(0)), "an empty optional is not supported");
  return node.getAnyInput(0);
}

static Value importOptionalHasElement(OpEmitter &b, Node &node) {
  return b.splat({}, b.getBuilder().getI1Type(), bool(node.getAnyInput(0)));
}

ArrayRef<OpEntry> onnx_import::getSequenceOps() {
  static constexpr OpEntry ops[] = {
      {"ConcatFromSequence", importConcatFromSequence},
      {"Optional", importPresentOptional},
      {"OptionalGetElement", importPresentOptional},
      {"OptionalHasElement", importOptionalHasElement},
      {"SequenceAt", importSequenceAt},
      {"SequenceConstruct",
       [](OpEmitter &b, Node &node) { return makeSequence(b, node.getInputs()); }},
      {"SequenceEmpty", [](OpEmitter &b, Node &) { return makeSequence(b, {}); }},
      {"SequenceErase", importSequenceErase},
      {"SequenceInsert", importSequenceInsert},
      {"SequenceLength", importSequenceLength},
      {"SplitToSequence", importSplitToSequence},
  };
  return ops;
}
