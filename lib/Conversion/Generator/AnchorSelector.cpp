//===- AnchorSelector.cpp - Hands contractions to a generator -------------===//

#include "AnchorSelector.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/Work.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"

namespace mlir::ng {
#define GEN_PASS_DEF_SELECTATTENTIONPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using gen::AnchorSelector;

bool gen::canBecomeAnchor(Operation *op) {
  Type type = getElementType(op->getResult(0));
  return !op->getParentOfType<FusionOp>() && hasKnownRanks(op) && (type.isF32() || type.isF64()) &&
         llvm::none_of(llvm::concat<Value>(op->getOperands(), op->getResults()), [](Value tensor) {
           return llvm::is_contained(getTensorType(tensor).getShape(), 0);
         });
}

static Sizes getResultSizes(GraphBuilder &b, Operation *op) {
  ReifiedRankedShapedTypeDims shapes;
  (void)reifyResultShapes(b, op, shapes);
  return shapes.front();
}

/// `value` is an anchor's result, which may have been reshaped.
static void replace(GraphBuilder &b, Operation *op, Value value) {
  Operation *anchor = value.getDefiningOp();
  anchor = gen::isAnchor(anchor) ? anchor : anchor->getOperand(0).getDefiningOp();
  anchor->setAttr(kFlopsAttr, b.getI64IntegerAttr(countFlops(op)));
  op->getResult(0).replaceAllUsesWith(b.castTo(value, op->getResultTypes().front()));
  op->erase();
}

Value gen::cutIntoPanels(GraphBuilder &b, Value matrices, int64_t width) {
  ArrayRef<int64_t> shape = getTensorType(matrices).getShape();
  int64_t count = llvm::divideCeil(shape[2], width);
  Value padded = b.createOrFold<PadOp>(
      matrices, b.scalar(getElementType(matrices), 0), ArrayRef<int64_t>{0, 0, 0},
      ArrayRef<int64_t>{0, 0, count * width - shape[2]}, ArrayRef<int64_t>{0, 0, 0});
  Sizes sizes = b.getSizes({shape[1], count, width});
  sizes.insert(sizes.begin(), b.getSize(matrices, 0));
  return b.transpose(b.reshape(padded, sizes), {0, 2, 1, 3});
}

void AnchorSelector::select(DotOp op) const {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  int64_t batch = op.getBatch(), contracted = op.getContract();
  ArrayRef<int64_t> shape = getTensorType(rhs).getShape().drop_front(batch);
  if (ShapedType::isDynamicShape(shape))
    return;
  int64_t depth = computeProduct(shape.take_front(contracted));
  int64_t columns = computeProduct(shape.drop_front(contracted));
  if (contracted == 0 || !takes(op, depth, columns))
    return;

  GraphBuilder b(op.getLoc(), op);
  Sizes result = getResultSizes(b, op),
        outer(ArrayRef<OpFoldResult>(result).take_front(getRank(lhs) - contracted));
  auto withLast = [&](Sizes sizes, int64_t last) {
    return sizes.push_back(b.getIndexAttr(last)), sizes;
  };
  Value matrices = b.reshape(rhs, {b.multiplySizes(ArrayRef(result).take_front(batch)),
                                   b.getIndexAttr(depth), b.getIndexAttr(columns)});
  Value input = contracted == 1 && getTensorType(lhs).getShape().back() == depth
                    ? lhs
                    : b.reshape(lhs, withLast(outer, depth));
  Value init = b.make<tensor::EmptyOp>(withLast(outer, columns), getElementType(op));
  Value product =
      contract(b, op, {input, matrices, init, {}, WindowAttr::get(op.getContext(), {}), batch});
  replace(b, op, shape.size() == size_t(contracted) + 1 ? product : b.reshape(product, result));
}

LogicalResult AnchorSelector::selectDepthwise(ConvolutionOp op) const {
  SmallVector<int64_t> sizes(getTensorType(op.getFilters()).getShape().drop_front(2));
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(sizes.size());
  int64_t channels = getTensorType(op).getShape().back(), groupSize = channels / op.getGroups();
  bool isLine = sizes.size() == 1;
  if (isLine) {
    sizes.insert(sizes.begin(), 1);
    axes.insert(axes.begin(), WindowAxis());
  }
  if (sizes.size() != 2 || !takesDepthwise(getElementType(op), groupSize, sizes, axes))
    return failure();

  GraphBuilder b(op.getLoc(), op);
  auto asImage = [&](Sizes shape) {
    if (isLine)
      shape.insert(shape.begin() + 1, b.getIndexAttr(1));
    return shape;
  };
  Sizes result = getResultSizes(b, op);
  Value input =
      isLine ? b.reshape(op.getInput(), asImage(b.getSizes(op.getInput()))) : op.getInput();
  Value filters =
      b.transpose(b.reshape(op.getFilters(), b.getSizes({channels, groupSize, sizes[0], sizes[1]})),
                  {2, 3, 1, 0});
  Value init = b.make<tensor::EmptyOp>(asImage(result), getElementType(op));
  Value image = b.make<gen::DepthwiseOp>(init.getType(), input, filters, init,
                                         WindowAttr::get(op.getContext(), axes));
  replace(b, op, isLine ? b.reshape(image, result) : image);
  return success();
}

void AnchorSelector::select(ConvolutionOp op) const {
  RankedTensorType filters = getTensorType(op.getFilters());
  int64_t groups = op.getGroups(), rank = filters.getRank();
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank - 2);
  if (!op.getChannelsLast() || !filters.hasStaticShape() ||
      getTensorType(op.getInput()).isDynamicDim(rank - 1) ||
      llvm::any_of(axes, [](const WindowAxis &axis) { return axis.dataDilation != 1; }))
    return;
  int64_t columns = filters.getDimSize(0) / groups;
  int64_t depth = computeProduct(filters.getShape().drop_front());
  bool keepsChannels = groups > 1 && filters.getDimSize(1) == columns;
  if ((keepsChannels && succeeded(selectDepthwise(op))) || !takes(op, depth, columns))
    return;

  GraphBuilder b(op.getLoc(), op);
  ArrayRef<int64_t> sizes = filters.getShape().drop_front(2);
  int64_t taps = computeProduct(sizes);
  Value matrices = b.reshape(op.getFilters(), b.getSizes({groups, columns, depth / taps, taps}));
  matrices = b.reshape(b.transpose(matrices, {0, 3, 2, 1}), b.getSizes({groups, depth, columns}));
  if (taps == 1 && groups == 1 && llvm::count(axes, WindowAxis()) == rank - 2) {
    sizes = {};
    axes.clear();
  }
  Value init = b.make<tensor::EmptyOp>(getResultSizes(b, op), getElementType(op));
  replace(b, op,
          contract(b, op,
                   {op.getInput(), matrices, init, sizes, WindowAttr::get(op.getContext(), axes),
                    /*batch=*/0}));
}

void AnchorSelector::run(Operation *root) const {
  // Backwards, so that a contraction sees whether a depthwise kernel reads it.
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!isa<ConvolutionOp, DotOp>(op) || !canBecomeAnchor(op))
      return;
    auto dot = dyn_cast<DotOp>(op);
    dot ? select(dot) : select(cast<ConvolutionOp>(op));
  });
}

namespace {
struct SelectAttentionPass final : ng::impl::SelectAttentionPassBase<SelectAttentionPass> {
  using Base::Base;
  void runOnOperation() override {
    getOperation().walk([&](AttentionOp op) {
      auto fits = [&](Value tensor) {
        int64_t size = getTensorType(tensor).getShape().back();
        return ShapedType::isStatic(size) &&
               size * getElementType(tensor).getIntOrFloatBitWidth() / 8 <= maxHeadBytes;
      };
      if (!gen::canBecomeAnchor(op) || !fits(op.getQuery()) || !fits(op.getKey()) ||
          !fits(op.getValue()))
        return;
      GraphBuilder b(op.getLoc(), op);
      Value mask = op.getMask();
      if (mask && getElementType(mask).isInteger(1))
        mask = b.convert(mask, b.getI8Type());
      Value init = b.make<tensor::EmptyOp>(getResultSizes(b, op), getElementType(op));
      replace(b, op,
              b.make<gen::AttentionOp>(init.getType(), op.getQuery(), op.getKey(), op.getValue(),
                                       init, mask, op.getScale(), op.getFill(), op.getHeadsInner(),
                                       op.getZeroNan()));
    });
  }
};
} // namespace
