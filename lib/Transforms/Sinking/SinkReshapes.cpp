//===- SinkReshapes.cpp - Moves reshapes out of the fuser's way -----------===//

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SINKRESHAPESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// The product of `sizes`, if that is static and not zero.
static std::optional<int64_t> getKnownCount(ArrayRef<int64_t> sizes) {
  if (ShapedType::isDynamicShape(sizes) || llvm::is_contained(sizes, 0))
    return std::nullopt;
  return ShapedType::getNumElements(sizes);
}

/// Whether a reshape between two shapes turns one axis into the other, and leaves it whole.
static bool isSameAxis(ArrayRef<int64_t> from, int64_t fromAxis, ArrayRef<int64_t> to,
                       int64_t toAxis) {
  auto haveSameCount = [](ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
    return getKnownCount(lhs) && getKnownCount(lhs) == getKnownCount(rhs);
  };
  return haveSameCount(from[fromAxis], to[toAxis]) &&
         (haveSameCount(from.take_front(fromAxis), to.take_front(toAxis)) ||
          haveSameCount(from.drop_front(fromAxis), to.drop_front(toAxis)));
}

/// Where the ascending `axes` of `tensor` are in another `shape`, if they all stay whole.
static std::optional<SmallVector<int64_t>> followAxes(Value tensor, ArrayRef<int64_t> axes,
                                                      ArrayRef<int64_t> shape) {
  SmallVector<int64_t> followed;
  int64_t rank = shape.size(), next = 0;
  for (int64_t axis : axes) {
    while (next < rank && !isSameAxis(getTensorType(tensor).getShape(), axis, shape, next))
      ++next;
    if (next == rank)
      return std::nullopt;
    followed.push_back(next++);
  }
  return followed;
}

/// The axes along which the input of `tensor`, if that is a broadcast, repeats in another shape.
static std::optional<SmallVector<int64_t>> getRepeatedAxes(Value tensor, ArrayRef<int64_t> shape) {
  auto broadcast = tensor.getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return std::nullopt;
  auto keptAxes = followAxes(tensor, getOtherAxes(getRank(tensor), broadcast.getAxes()), shape);
  return keptAxes ? std::optional(getOtherAxes(shape.size(), *keptAxes)) : std::nullopt;
}

static LogicalResult reshapeIntoBroadcast(ReshapeOp op, PatternRewriter &rewriter) {
  auto broadcast = op.getInput().getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return failure();
  auto axes = getRepeatedAxes(broadcast, getTensorType(op).getShape());
  if (!axes)
    return rewriter.notifyMatchFailure(op, "an axis of the broadcast's input is split or merged");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(rewriter, op,
                         b.broadcast(broadcast.getInput(), op.getMixedShape(), *axes));
}

/// The input of `tensor`, if that is a reshape from `shape`.
static Value getReshapedFrom(Value tensor, ArrayRef<int64_t> shape) {
  auto reshape = tensor.getDefiningOp<ReshapeOp>();
  if (!reshape || !hasKnownRanks(reshape) || getTensorType(reshape.getInput()).getShape() != shape)
    return nullptr;
  // Equal element counts settle one dynamic size, but no more.
  bool isSettled =
      llvm::count_if(shape, ShapedType::isDynamic) <= 1 && !llvm::is_contained(shape, 0);
  return isSettled ? reshape.getInput() : nullptr;
}

/// A reshape is free, but ends a kernel. So it moves only to let `user` join the kernel before it,
/// or to merge with the next reshape.
static bool gainsBySinking(ReshapeOp reshape, Operation *user) {
  if (!hasKnownRanks(reshape) ||
      llvm::any_of(reshape->getUsers(), [&](Operation *other) { return other != user; }))
    return false;
  if (user->hasOneUse() && isa<ReshapeOp>(*user->user_begin()))
    return true;
  Operation *producer = reshape.getInput().getDefiningOp();
  // Asking for the producer's sizes does not keep it out of a kernel.
  auto readsElements = [&](Operation *other) {
    return other != reshape && !isa<tensor::DimOp>(other);
  };
  return producer && (producer->hasTrait<Elementwise>() || isa<ConvolutionOp, DotOp>(producer)) &&
         llvm::none_of(producer->getUsers(), readsElements);
}

/// f(reshape(x), y) -> reshape(f(x, y')), if y can take the shape of x without a reshape.
static LogicalResult sinkBelowElementwise(Operation *op, PatternRewriter &rewriter) {
  auto operands = op->getOperands();
  auto found = llvm::find_if(operands, [&](Value operand) {
    auto reshape = operand.getDefiningOp<ReshapeOp>();
    return reshape && gainsBySinking(reshape, op);
  });
  if (found == operands.end())
    return failure();
  Value reshaped = *found;
  auto reshape = reshaped.getDefiningOp<ReshapeOp>();
  Value source = reshape.getInput();
  ArrayRef<int64_t> shape = getTensorType(source).getShape();
  auto isSplat = [](Value operand) {
    return operand.getDefiningOp<ConstantOp>() && getSplatValue(operand);
  };
  if (!llvm::all_of(operands, [&](Value operand) {
        return operand == reshaped || getReshapedFrom(operand, shape) || isSplat(operand) ||
               getRepeatedAxes(operand, shape);
      }))
    return rewriter.notifyMatchFailure(op, "another operand would need a reshape of its own");

  GraphBuilder b(op->getLoc(), rewriter);
  auto inputs = llvm::map_to_vector(operands, [&](Value operand) -> Value {
    if (Value input = operand == reshaped ? source : getReshapedFrom(operand, shape))
      return input;
    if (auto axes = getRepeatedAxes(operand, shape))
      return b.broadcast(operand.getDefiningOp()->getOperand(0), b.getSizes(source), *axes);
    auto splat = cast<SplatElementsAttr>(operand.getDefiningOp<ConstantOp>().getValue());
    Value scalar =
        b.make<ConstantOp>(splat.resizeSplat(splat.getType().clone(ArrayRef<int64_t>())));
    return b.spread(scalar, source, {});
  });
  Operation *hoisted = mlir::clone(b, op, getTensorType(op->getResult(0)).clone(shape), inputs);
  return replaceWithCast(rewriter, op, b.reshape(hoisted->getResult(0), reshape.getMixedShape()));
}

/// Moves a reshape below an op that works along some `axes`, and treats all the others alike.
static LogicalResult sinkBelowAxisOp(ShapeRulesOpInterface op, PatternRewriter &rewriter) {
  if (!isa<DequantizeOp, QuantizeOp, ReductionOpInterface, ReverseOp, SoftmaxOp>(*op))
    return failure();
  auto reshape = op->getOperand(0).getDefiningOp<ReshapeOp>();
  if (!reshape || !gainsBySinking(reshape, op))
    return failure();
  StringAttr axesName = rewriter.getStringAttr("axes");
  ArrayRef<int64_t> axes = cast<DenseI64ArrayAttr>(*op->getInherentAttr(axesName));
  ArrayRef<int64_t> shape = getTensorType(reshape.getInput()).getShape();
  std::optional<SmallVector<int64_t>> newAxes = followAxes(reshape, axes, shape);
  if (!newAxes)
    return rewriter.notifyMatchFailure(op, "the reshape splits or merges one of the op's axes");

  auto getResultSizes = [&](auto sizes, ArrayRef<int64_t> opAxes) {
    if (isa<ReductionOpInterface>(*op))
      for (int64_t axis : llvm::reverse(opAxes))
        sizes.erase(sizes.begin() + axis);
    return sizes;
  };
  GraphBuilder b(op.getLoc(), rewriter);
  SmallVector<Value> operands = op->getOperands();
  operands.front() = reshape.getInput();
  Type type =
      getTensorType(op->getResult(0)).clone(getResultSizes(llvm::to_vector(shape), *newAxes));
  Operation *hoisted = mlir::clone(b, op.getOperation(), type, operands);
  hoisted->setInherentAttr(axesName, b.getDenseI64ArrayAttr(*newAxes));
  return replaceWithCast(
      rewriter, op,
      b.reshape(hoisted->getResult(0), getResultSizes(reshape.getMixedShape(), axes)));
}

/// Moves a reshape below a slice or a pad, which changes the size of `axes` alone. `rebuild` gets
/// the reshape's input, and where those axes are in it.
static LogicalResult
sinkBelowResizing(Operation *op, ArrayRef<int64_t> axes, PatternRewriter &rewriter,
                  function_ref<Value(GraphBuilder &, Value, ArrayRef<int64_t>)> rebuild) {
  auto reshape = op->getOperand(0).getDefiningOp<ReshapeOp>();
  if (!reshape || !gainsBySinking(reshape, op))
    return failure();
  auto newAxes = followAxes(reshape, axes, getTensorType(reshape.getInput()).getShape());
  if (!newAxes)
    return rewriter.notifyMatchFailure(op, "the reshape splits or merges one of the op's axes");
  GraphBuilder b(op->getLoc(), rewriter);
  Value hoisted = rebuild(b, reshape.getInput(), *newAxes);
  Sizes shape = reshape.getMixedShape();
  for (auto [axis, newAxis] : llvm::zip_equal(axes, *newAxes))
    shape[axis] = b.getSize(hoisted, newAxis);
  return replaceWithCast(rewriter, op, b.reshape(hoisted, shape));
}

/// `list`, with its entries for `to` taken from those of `entries` for `from`.
template <typename List, typename Entries>
static List moveEntries(List list, ArrayRef<int64_t> to, const Entries &entries,
                        ArrayRef<int64_t> from) {
  for (auto [target, source] : llvm::zip_equal(to, from))
    list[target] = entries[source];
  return list;
}

static LogicalResult sinkBelowSlice(SliceOp op, PatternRewriter &rewriter) {
  auto axes = llvm::filter_to_vector(llvm::seq(getRank(op)), [&](int64_t axis) {
    int64_t size = op.getStaticSizes()[axis];
    return ShapedType::isDynamic(size) || size != getTensorType(op.getInput()).getDimSize(axis);
  });
  return sinkBelowResizing(op, axes, rewriter, [&](GraphBuilder &b, Value x, ArrayRef<int64_t> to) {
    return b.make<SliceOp>(
        x, moveEntries(Sizes(getRank(x), b.getIndexAttr(0)), to, op.getMixedOffsets(), axes),
        moveEntries(b.getSizes(x), to, op.getMixedSizes(), axes),
        moveEntries(SmallVector<int64_t>(getRank(x), 1), to, op.getStrides(), axes));
  });
}

static LogicalResult sinkBelowPad(PadOp op, PatternRewriter &rewriter) {
  auto axes = llvm::filter_to_vector(llvm::seq(getRank(op)), [&](int64_t axis) {
    return op.getBelow()[axis] != 0 || op.getAbove()[axis] != 0 || op.getInterior()[axis] != 0;
  });
  return sinkBelowResizing(op, axes, rewriter, [&](GraphBuilder &b, Value x, ArrayRef<int64_t> to) {
    auto move = [&](ArrayRef<int64_t> list) {
      return moveEntries(SmallVector<int64_t>(getRank(x), 0), to, list, axes);
    };
    return b.make<PadOp>(x, op.getValue(), move(op.getBelow()), move(op.getAbove()),
                         move(op.getInterior()));
  });
}

/// concat(reshape(x), reshape(y)) -> reshape(concat(x, y))
static LogicalResult sinkBelowConcat(ConcatOp op, PatternRewriter &rewriter) {
  SmallVector<Value> sources;
  for (Value input : op.getInputs()) {
    auto reshape = input.getDefiningOp<ReshapeOp>();
    if (!reshape || !reshape.getInput().getType().hasStaticShape() ||
        !op.getType().hasStaticShape())
      return failure();
    sources.push_back(reshape.getInput());
  }
  // The axis in an input's source, and the sizes of the source's other axes.
  auto getLayout = [&](Value input) {
    SmallVector<int64_t> shape(getTensorType(input.getDefiningOp()->getOperand(0)).getShape());
    auto axes = followAxes(input, op.getAxis(), shape);
    if (axes)
      shape[axes->front()] = 0;
    return std::pair(axes, shape);
  };
  auto layout = getLayout(op.getInputs().front());
  if (!layout.first ||
      !llvm::all_of(op.getInputs(), [&](Value input) { return getLayout(input) == layout; }))
    return rewriter.notifyMatchFailure(op, "the reshapes differ, or split or merge the axis");
  GraphBuilder b(op.getLoc(), rewriter);
  return replaceWithCast(
      rewriter, op,
      b.reshape(b.make<ConcatOp>(sources, layout.first->front()), b.getSizes(op.getResult())));
}

void ng::populateSinkReshapePatterns(RewritePatternSet &patterns) {
  addPattern<Elementwise>(patterns, "reshape-through-elementwise", sinkBelowElementwise);
  addPattern(patterns, "reshape-through-axis-op", sinkBelowAxisOp);
  addPattern(patterns, "reshape-through-slice", sinkBelowSlice);
  addPattern(patterns, "reshape-through-pad", sinkBelowPad);
  addPattern(patterns, "reshape-through-concat", sinkBelowConcat);
  addPattern(patterns, "reshape-of-broadcast", reshapeIntoBroadcast);
}

namespace {
struct SinkReshapesPass final : ng::impl::SinkReshapesPassBase<SinkReshapesPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateSinkReshapePatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
