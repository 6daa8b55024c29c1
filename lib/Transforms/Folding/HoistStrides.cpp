//===- HoistStrides.cpp - Drops elements before they are computed ---------===//

#include "Layer.h"

#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ng {
#define GEN_PASS_DEF_HOISTSTRIDESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// Strides of 1x1 convolutions
//===----------------------------------------------------------------------===//

/// One for each axis of a convolution's input.
using Strides = SmallVector<int64_t>;

static int64_t getFirstSpatialAxis(ConvolutionOp op) { return op.getChannelsLast() ? 1 : 2; }

/// If `op` is a convolution that reads only single, evenly spaced positions, how far apart they
/// are.
static std::optional<Strides> getSamplingStrides(Operation *op) {
  auto convolution = dyn_cast<ConvolutionOp>(op);
  if (!convolution || !hasKnownRanks(op))
    return std::nullopt;
  Strides strides(getRank(convolution), 1);
  for (auto [position, axis] :
       llvm::enumerate(convolution.getWindow().getAxes(strides.size() - 2))) {
    if (getTensorType(convolution.getFilters()).getDimSize(position + 2) != 1 ||
        axis.dataDilation != 1 || axis.padBelow != 0 || axis.padAbove != 0)
      return std::nullopt;
    strides[getFirstSpatialAxis(convolution) + position] = axis.stride;
  }
  return strides;
}

/// Whether `op` can compute just the sampled elements of its result.
static bool canSample(Operation *op, ArrayRef<int64_t> strides) {
  if (!op || !hasKnownRanks(op))
    return false;
  if (auto convolution = dyn_cast<ConvolutionOp>(op))
    return strides[convolution.getChannelsLast() ? strides.size() - 1 : 1] == 1;
  return op->hasTrait<Elementwise>() || (isa<BatchNormInferenceOp>(op) && strides[1] == 1);
}

/// The operands that are sampled when the result is.
static OperandRange getSampledOperands(Operation *op) {
  if (op->hasTrait<Elementwise>())
    return op->getOperands();
  return op->getOperands().take_front(isa<ConvolutionOp>(op) ? 0 : 1);
}

/// The ops that exist only to compute `tensor` and can be sampled, each before its producers.
static SetVector<Operation *> findSampledOps(Value tensor, ArrayRef<int64_t> strides) {
  SetVector<Operation *> ops;
  if (canSample(tensor.getDefiningOp(), strides))
    ops.insert(tensor.getDefiningOp());
  for (size_t next = 0; next < ops.size(); ++next)
    for (Value operand : getSampledOperands(ops[next]))
      if (canSample(operand.getDefiningOp(), strides) && getOnlyReader(operand))
        ops.insert(operand.getDefiningOp());
  return ops;
}

/// Slices `tensor`, but keeps a bias in the form of a broadcast.
static Value sample(GraphBuilder &b, Value tensor, ArrayRef<int64_t> strides) {
  auto broadcast = tensor.getDefiningOp<BroadcastOp>();
  Sizes sizes = broadcast ? broadcast.getMixedShape() : b.getSizes(tensor);
  bool isUniform = bool(broadcast);
  for (auto [axis, stride] : llvm::enumerate(strides)) {
    if (stride == 1)
      continue;
    sizes[axis] =
        b.computeSize((b.getAffineSymbolExpr(0) + (stride - 1)).floorDiv(stride), sizes[axis]);
    isUniform = isUniform && llvm::is_contained(broadcast.getAxes(), int64_t(axis));
  }
  if (isUniform)
    return b.broadcast(broadcast.getInput(), sizes, broadcast.getAxes());
  return b.make<SliceOp>(tensor, Sizes(sizes.size(), b.getIndexAttr(0)), sizes, strides);
}

template <typename Update>
static void updateStrides(ConvolutionOp op, Update update, PatternRewriter &rewriter) {
  SmallVector<WindowAxis> window = op.getWindow().getAxes(getRank(op) - 2);
  for (auto [position, axis] : llvm::enumerate(window))
    axis.stride = update(axis.stride, getFirstSpatialAxis(op) + position);
  rewriter.modifyOpInPlace(op, [&] { op.setWindowAttr(WindowAttr::get(op.getContext(), window)); });
}

/// Builds the ops again for the sampled elements, and returns the new result of the first. The old
/// ones stay for as long as their sizes are used.
static Value rebuildSampled(ArrayRef<Operation *> ops, ArrayRef<int64_t> strides,
                            PatternRewriter &rewriter) {
  DenseMap<Value, Value> sampled;
  for (Operation *op : llvm::reverse(ops)) {
    GraphBuilder b(op->getLoc(), op, rewriter.getListener());
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : MutableArrayRef(operands).take_front(getSampledOperands(op).size()))
      operand = sampled.contains(operand) ? sampled.at(operand) : sample(b, operand, strides);
    SmallVector<int64_t> shape(getTensorType(op->getResult(0)).getShape());
    for (auto [size, stride] : llvm::zip_equal(shape, strides))
      if (ShapedType::isStatic(size))
        size = llvm::divideCeilSigned(size, stride);
    Value result = sampled[op->getResult(0)] = rebuild(b, op, operands, shape);
    if (auto convolution = result.getDefiningOp<ConvolutionOp>())
      updateStrides(
          convolution, [&](int64_t stride, int64_t axis) { return stride * strides[axis]; },
          rewriter);
  }
  return sampled.at(ops.front()->getResult(0));
}

/// Makes the convolutions before a strided 1x1 one compute only the positions that it reads.
static LogicalResult hoistStride(ConvolutionOp op, PatternRewriter &rewriter) {
  std::optional<Strides> strides = getSamplingStrides(op);
  if (!strides || llvm::all_of(*strides, [](int64_t stride) { return stride == 1; }))
    return failure();
  Value input = op.getInput();
  SmallVector<ConvolutionOp> readers;
  for (OpOperand &use : input.getUses()) {
    Operation *user = use.getOwner();
    if (isa<tensor::DimOp>(user) || isOpTriviallyDead(user))
      continue;
    if (use.getOperandNumber() != 0 || getSamplingStrides(user) != strides)
      return rewriter.notifyMatchFailure(op, "another user of the input reads other positions");
    readers.push_back(cast<ConvolutionOp>(user));
  }
  SetVector<Operation *> ops = findSampledOps(input, *strides);
  if (llvm::none_of(ops, llvm::IsaPred<ConvolutionOp>))
    return rewriter.notifyMatchFailure(op, "no convolution could take the stride");

  Value sampled = rebuildSampled(ops.getArrayRef(), *strides, rewriter);
  for (ConvolutionOp reader : readers) {
    rewriter.modifyOpInPlace(reader, [&] { reader.getInputMutable().assign(sampled); });
    updateStrides(reader, [](int64_t, int64_t) { return 1; }, rewriter);
  }
  // Left for later, they would count as readers and stop the stride from moving on.
  for (Operation *old : ops)
    if (old->use_empty())
      rewriter.eraseOp(old);
  return success();
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

static bool mayPoolOnlyPadding(MaxPoolOp op) {
  for (auto [axis, windowSize, size] :
       llvm::zip_equal(op.getWindow().getAxes(getRank(op)), op.getSizes(),
                       getTensorType(op.getInput()).getShape())) {
    int64_t padding = std::max(axis.padBelow, axis.padAbove);
    if (padding > 0 &&
        (padding >= windowSize || axis.dilation != 1 || size == 0 || ShapedType::isDynamic(size)))
      return true;
  }
  return false;
}

/// max_pool(relu(x)) -> relu(max_pool(x)). A window of NaNs gives 0 either way.
static LogicalResult poolBeforeRelu(MaxPoolOp op, PatternRewriter &rewriter) {
  auto relu = op.getInput().getDefiningOp<ReluOp>();
  if (!relu || !hasKnownRanks(relu))
    return failure();
  if (getOnlyReader(relu) != op)
    return rewriter.notifyMatchFailure(op, "the ReLU has another user");
  if (Operation *producer = relu.getInput().getDefiningOp();
      producer && (producer->hasTrait<Elementwise>() ||
                   isa<ConvolutionOp, DotOp, BatchNormInferenceOp>(producer)))
    return rewriter.notifyMatchFailure(op, "the ReLU is free where it is, fused with its producer");
  if (mayPoolOnlyPadding(op))
    return rewriter.notifyMatchFailure(op, "a window of only padding would become 0");
  GraphBuilder b(op.getLoc(), rewriter);
  Value pooled = rebuild(b, op, relu.getInput(), getTensorType(op).getShape());
  b.setLoc(relu.getLoc());
  return replaceWithCast(rewriter, op, b.make<ReluOp>(pooled));
}

void ng::populateHoistStridePatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "hoist-stride", hoistStride);
  addPattern(patterns, "pool-before-relu", poolBeforeRelu);
}

namespace {
struct HoistStridesPass final : ng::impl::HoistStridesPassBase<HoistStridesPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateHoistStridePatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
