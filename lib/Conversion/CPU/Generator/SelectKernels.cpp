//===- SelectKernels.cpp - Hands contractions to the generator ------------===//

#include "PairSums.h"
#include "Weights.h"
#include "Winograd.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/Work.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUSELECTATTENTIONPASS
#define GEN_PASS_DEF_CPUSELECTKERNELSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

// Within these, a kernel's blocks fit in its scratch memory.
constexpr int64_t kMaxRowBytes = 112 << 10, kMaxHeadSize = 1024, kMaxDepthwiseWidth = 64;
constexpr int64_t kMaxDepthwiseStride = 2, kMaxDepthwiseHeight = 31;
/// Bounds the code of a depthwise kernel.
constexpr int64_t kMaxUnrolledTaps = 64;

static bool hasSupportedTypes(Operation *op) {
  Type type = getElementType(op->getResult(0));
  return hasKnownRanks(op) && (type.isF32() || type.isF64()) &&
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
  anchor = cpu::isAnchor(anchor) ? anchor : anchor->getOperand(0).getDefiningOp();
  anchor->setAttr(kFlopsAttr, b.getI64IntegerAttr(countFlops(op)));
  op->getResult(0).replaceAllUsesWith(b.castTo(value, op->getResultTypes().front()));
  op->erase();
}

/// `[groups, depth, columns]` becomes `[groups, panels, depth, width]`.
static Value cutIntoPanels(GraphBuilder &b, Value matrices, int64_t width) {
  ArrayRef<int64_t> shape = getTensorType(matrices).getShape();
  int64_t count = llvm::divideCeil(shape[2], width);
  Value padded = b.createOrFold<PadOp>(
      matrices, b.scalar(getElementType(matrices), 0), ArrayRef<int64_t>{0, 0, 0},
      ArrayRef<int64_t>{0, 0, count * width - shape[2]}, ArrayRef<int64_t>{0, 0, 0});
  Sizes sizes = b.getSizes({shape[1], count, width});
  sizes.insert(sizes.begin(), b.getSize(matrices, 0));
  return b.transpose(b.reshape(padded, sizes), {0, 2, 1, 3});
}

/// Whether only elementwise ops lie between `value` and a depthwise kernel, its one reader.
static bool feedsDepthwise(Value value) {
  Type type = getElementType(value);
  while (value.hasOneUse() && value.user_begin()->hasTrait<Elementwise>())
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() && isa<cpu::DepthwiseOp>(*value.user_begin()) &&
         getElementType(value) == type;
}

namespace {
struct CpuSelectKernelsPass final : ng::impl::CpuSelectKernelsPassBase<CpuSelectKernelsPass> {
  using Base::Base;
  void runOnOperation() override;

  /// Whether the generator should take a product with `weights`.
  bool takes(Value weights, int64_t depth, bool wastesLanes) const;
  /// Returns the result of a contraction that has the shape of `init`.
  Value contract(GraphBuilder &b, Value input, Value matrices, Value init, ArrayRef<int64_t> sizes,
                 WindowAttr window, int64_t batch, bool isWeightKnown, bool isStaged) const;
  void select(DotOp op) const;
  void select(ConvolutionOp op) const;
  LogicalResult selectDepthwise(ConvolutionOp op) const;

  const CpuTarget *target = nullptr;
};
} // namespace

bool CpuSelectKernelsPass::takes(Value weights, int64_t depth, bool wastesLanes) const {
  Type type = getElementType(weights);
  if (depth * getElementByteCount(type) > kMaxRowBytes)
    return false;
  // oneDNN reads changing weights where they are, but has no `f64`.
  return takesAll || (!wastesLanes && (type.isF64() || cpu::isKnownWhenFolded(weights)));
}

Value CpuSelectKernelsPass::contract(GraphBuilder &b, Value input, Value matrices, Value init,
                                     ArrayRef<int64_t> sizes, WindowAttr window, int64_t batch,
                                     bool isWeightKnown, bool isStaged) const {
  ArrayRef<int64_t> shape = getTensorType(matrices).getShape();
  Type type = getElementType(input);
  int64_t lanes = target->getLaneCount(type), vectors = llvm::divideCeil(shape[2], lanes);
  constexpr int64_t kMaxStagedDepth = 128;
  // A patch would be gathered again for each panel, and a deep product gains more on its own.
  isStaged &= shape[0] == 1 && shape[1] <= kMaxStagedDepth && (sizes.empty() || vectors <= 2);
  // A staged product is computed one line of an image at a time.
  std::optional<int64_t> rows = cpu::countRows(init, isStaged ? 2 : batch);

  bool mayBeFast = fastMath && isWeightKnown && !isStaged;
  auto tiling =
      mayBeFast ? cpu::WinogradTiling::choose(input, sizes, window, shape[0], init) : std::nullopt;
  if (tiling)
    vectors = tiling->chooseVectors(*target, vectors);
  else if (!isStaged || sizes.empty())
    vectors = cpu::RegisterTile::choose(
                  *target, rows, vectors,
                  mayBeFast && cpu::gainsFromPairSums(*target, input, rows, shape[1], shape[2]))
                  .vectors;
  return b.make<cpu::ContractionOp>(init.getType(), input,
                                    cutIntoPanels(b, matrices, vectors * lanes), init,
                                    /*pair_terms=*/nullptr, sizes, window, batch, isStaged);
}

void CpuSelectKernelsPass::select(DotOp op) const {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  int64_t batch = op.getBatch(), contracted = op.getContract();
  ArrayRef<int64_t> shape = getTensorType(rhs).getShape().drop_front(batch);
  if (ShapedType::isDynamicShape(shape))
    return;
  int64_t depth = computeProduct(shape.take_front(contracted));
  int64_t columns = computeProduct(shape.drop_front(contracted));
  if (contracted == 0 || !takes(rhs, depth, /*wastesLanes=*/columns == 1))
    return;

  GraphBuilder b(op.getLoc(), op);
  Sizes result = getResultSizes(b, op),
        outer(ArrayRef(result).take_front(getRank(lhs) - contracted));
  auto withLast = [&](Sizes sizes, int64_t last) {
    return sizes.push_back(b.getIndexAttr(last)), sizes;
  };
  Value matrices = b.reshape(rhs, {b.multiplySizes(ArrayRef(result).take_front(batch)),
                                   b.getIndexAttr(depth), b.getIndexAttr(columns)});
  Value input = contracted == 1 && getTensorType(lhs).getShape().back() == depth
                    ? lhs
                    : b.reshape(lhs, withLast(outer, depth));
  Value init = b.make<tensor::EmptyOp>(withLast(outer, columns), getElementType(op));
  Value product = contract(b, input, matrices, init, {}, WindowAttr::get(op.getContext(), {}),
                           batch, cpu::isKnownWhenFolded(rhs), /*isStaged=*/false);
  replace(b, op, shape.size() == size_t(contracted) + 1 ? product : b.reshape(product, result));
}

LogicalResult CpuSelectKernelsPass::selectDepthwise(ConvolutionOp op) const {
  SmallVector<int64_t> sizes(getTensorType(op.getFilters()).getShape().drop_front(2));
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(sizes.size());
  int64_t channels = getTensorType(op).getShape().back(), groupSize = channels / op.getGroups();
  bool isLine = sizes.size() == 1;
  if (isLine) {
    sizes.insert(sizes.begin(), 1);
    axes.insert(axes.begin(), WindowAxis());
  }
  auto getReach = [&](int64_t axis) { return (sizes[axis] - 1) * axes[axis].dilation + 1; };
  if (sizes.size() != 2 || getReach(1) > kMaxDepthwiseWidth ||
      axes[1].stride > kMaxDepthwiseStride || getReach(0) > kMaxDepthwiseHeight ||
      groupSize * sizes[1] > kMaxUnrolledTaps)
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
  Value image = b.make<cpu::DepthwiseOp>(init.getType(), input, filters, init,
                                         WindowAttr::get(op.getContext(), axes));
  replace(b, op, isLine ? b.reshape(image, result) : image);
  return success();
}

void CpuSelectKernelsPass::select(ConvolutionOp op) const {
  RankedTensorType filters = getTensorType(op.getFilters());
  int64_t groups = op.getGroups(), rank = filters.getRank();
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank - 2);
  if (!op.getChannelsLast() || !filters.hasStaticShape() ||
      getTensorType(op.getInput()).isDynamicDim(rank - 1) ||
      llvm::any_of(axes, [](const WindowAxis &axis) { return axis.dataDilation != 1; }))
    return;
  int64_t columns = filters.getDimSize(0) / groups;
  int64_t depth = computeProduct(filters.getShape().drop_front());
  bool hasNarrowGroups = groups > 1 && filters.getDimSize(1) == columns &&
                         target->getLaneCount(filters.getElementType()) % columns == 0;
  if ((hasNarrowGroups && succeeded(selectDepthwise(op))) ||
      !takes(op.getFilters(), depth,
             groups > 1 && 2 * columns < target->getLaneCount(filters.getElementType())))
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
          contract(b, op.getInput(), matrices, init, sizes, WindowAttr::get(op.getContext(), axes),
                   /*batch=*/0, cpu::isKnownWhenFolded(op.getFilters()), feedsDepthwise(op)));
}

void CpuSelectKernelsPass::runOnOperation() {
  target = CpuTarget::find(cpu, getOperation().getLoc());
  if (!target)
    return signalPassFailure();
  // Backwards, so that a contraction sees whether a depthwise kernel reads it.
  getOperation().walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!isa<ConvolutionOp, DotOp>(op) || !hasSupportedTypes(op))
      return;
    auto dot = dyn_cast<DotOp>(op);
    dot ? select(dot) : select(cast<ConvolutionOp>(op));
  });
}

namespace {
struct CpuSelectAttentionPass final : ng::impl::CpuSelectAttentionPassBase<CpuSelectAttentionPass> {
  void runOnOperation() override {
    getOperation().walk([](AttentionOp op) {
      auto fits = [](Value tensor) {
        int64_t size = getTensorType(tensor).getShape().back();
        return ShapedType::isStatic(size) && size <= kMaxHeadSize;
      };
      if (!hasSupportedTypes(op) || !fits(op.getQuery()) || !fits(op.getKey()) ||
          !fits(op.getValue()))
        return;
      GraphBuilder b(op.getLoc(), op);
      Value mask = op.getMask();
      if (mask && getElementType(mask).isInteger(1))
        mask = b.convert(mask, b.getI8Type());
      Value init = b.make<tensor::EmptyOp>(getResultSizes(b, op), getElementType(op));
      replace(b, op,
              b.make<cpu::AttentionOp>(init.getType(), op.getQuery(), op.getKey(), op.getValue(),
                                       init, mask, op.getScale(), op.getFill(), op.getHeadsInner(),
                                       op.getZeroNan()));
    });
  }
};
} // namespace
