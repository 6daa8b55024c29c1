//===- ReadMovement.cpp - Reads the ops that move elements ----------------===//

#include "Node.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

static Outputs readReshape(Node &node) {
  Value result = node.inputs[0];
  Integers order = node.getIntegers("input_order"), shape = node.getIntegers("output_shape");
  if (order != getAxisRange(0, getKnownRank(result).value_or(order.size()))) {
    result = node.make<TransposeOp>(result, order);
    if (getTensorType(result).getShape() == ArrayRef(shape))
      return result;
  }
  return node.make<ReshapeOp>(result, ValueRange(), shape);
}

static Outputs readTranspose(Node &node) {
  return node.make<TransposeOp>(node.inputs[0], node.getConstantInput(1));
}

static Outputs readBroadcast(Node &node) {
  return node.make<BroadcastOp>(node.inputs[0], ValueRange(), node.getIntegers("shape"),
                                node.getAxes("axes"));
}

static Outputs readBroadcastLike(Node &node) {
  return node.make<BroadcastLikeOp>(node.inputs[0], node.inputs[1], node.getAxes("initial_axes"));
}

namespace {
/// The attributes of Slice and ReplaceSlice.
struct SliceWindow {
  explicit SliceWindow(const Node &node);

  Integers offsets, sizes, strides;
};
} // namespace

SliceWindow::SliceWindow(const Node &node)
    : offsets(node.getIntegers("lower_bounds")), strides(node.getIntegers("strides")) {
  Integers ends = node.getIntegers("upper_bounds");
  if (strides.empty())
    strides.assign(offsets.size(), 1);
  auto type = cast<TensorType>(node.inputs[0].getType());
  size_t rank = type.hasRank() ? type.getRank() : offsets.size();
  if (!llvm::all_equal({rank, offsets.size(), ends.size(), strides.size()}))
    refuse("the bounds and the strides must have " + Twine(rank) + " entries each");
  for (auto [axis, begin, end, stride] : llvm::enumerate(offsets, ends, strides)) {
    if (begin > end || stride < 1)
      refuse(
          llvm::formatv("cannot slice axis {0} from {1} to {2} by {3}", axis, begin, end, stride));
    if (type.hasRank() && !type.isDynamicDim(axis) && end > type.getDimSize(axis))
      refuse(llvm::formatv("the slice ends at {0} on axis {1}, which has size {2}", end, axis,
                           type.getDimSize(axis)));
    sizes.push_back(llvm::divideCeilSigned(end - begin, stride));
  }
}

static Outputs readSlice(Node &node) {
  SliceWindow window(node);
  return node.make<SliceOp>(node.inputs[0], ValueRange(), ValueRange(), window.offsets,
                            window.sizes, window.strides);
}

static Outputs readReplaceSlice(Node &node) {
  SliceWindow window(node);
  Value update = node.inputs[1];
  auto type = RankedTensorType::get(window.sizes, getElementType(update));
  if (failed(verifyCompatibleShape(type, update.getType())))
    refuse(
        llvm::formatv("the slice is a {0}, but its replacement is a {1}", type, update.getType()));
  return node.make<ReplaceSliceOp>(node.inputs[0], node.builder.castTo(update, type), ValueRange(),
                                   window.offsets, window.strides);
}

static Outputs readConcat(Node &node) {
  return node.make<ConcatOp>(ValueRange(node.inputs), node.normalizeAxis(node.getInteger("axis")));
}

static Outputs readPad(Node &node) {
  Integers below = node.getIntegers("padding_below"), above = node.getIntegers("padding_above");
  Integers none(below.size(), 0);
  Integers interior = node.has("padding_interior") ? node.getIntegers("padding_interior") : none;
  if (interior.empty())
    interior = none;
  int64_t mode = node.getChoice("pad_mode", {"constant", "edge", "reflect", "symmetric"}, 0);
  if (mode == 0)
    return node.make<PadOp>(node.inputs[0], node.inputs[1], below, above, interior);
  if (interior != none)
    refuse("interior padding needs the constant 'pad_mode'");
  return node.make<BorderPadOp>(node.inputs[0], BorderMode(mode), below, above);
}

static Outputs readReverse(Node &node) {
  return node.make<ReverseOp>(node.inputs[0], node.getAxes("reversed_axes"));
}

static Outputs readReverseSequence(Node &node) {
  return node.make<ReverseSequenceOp>(node.inputs[0], node.inputs[1],
                                      node.normalizeAxis(node.getInteger("batch_axis")),
                                      node.normalizeAxis(node.getInteger("sequence_axis")));
}

static Outputs readOneHot(Node &node) {
  TensorType type = node.getTensorType("shape", getElementType(node.inputs[0]));
  int64_t axis = node.getInteger("one_hot_axis");
  if (!type.hasRank() || axis < 0 || axis >= type.getRank() || type.isDynamicDim(axis))
    refuse("'shape' must give the size of axis " + Twine(axis));
  Value result = node.make<OneHotOp>(node.inputs[0], axis, type.getDimSize(axis));
  if (failed(verifyCompatibleShape(type, result.getType())))
    refuse(llvm::formatv("'shape' describes a {0}, but the input gives a {1}", type,
                         result.getType()));
  return result;
}

static Outputs readEmbeddingLookup(Node &node) {
  return node.make<EmbeddingLookupOp>(node.inputs[0], node.inputs[1]);
}

static Outputs readGather(Node &node) {
  return node.make<GatherOp>(node.inputs[0], node.inputs[1],
                             node.normalizeAxis(node.getIntegerOrInput("axis", 2)));
}

ArrayRef<OpReader> ngraph::getMovementReaders() {
  static constexpr OpReader kReaders[] = {
      {"Broadcast", 1, readBroadcast},
      {"BroadcastLike", 2, readBroadcastLike},
      {"Concat", {1, kAnyCount}, readConcat},
      {"EmbeddingLookup", 2, readEmbeddingLookup},
      {"Gather", {2, 3}, readGather, 1},
      {"OneHot", 1, readOneHot},
      {"Pad", 2, readPad},
      {"ReplaceSlice", 2, readReplaceSlice},
      {"Reshape", 1, readReshape},
      {"Reverse", 1, readReverse},
      {"ReverseSequence", 2, readReverseSequence},
      {"Slice", 1, readSlice},
      {"Transpose", 2, readTranspose, 1},
  };
  return kReaders;
}
