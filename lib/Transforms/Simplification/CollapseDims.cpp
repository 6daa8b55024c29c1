//===- CollapseDims.cpp - Merges axes that play the same role -------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/Patterns.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_COLLAPSEDIMSPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A shape without axes of size 1, in which neighbours are merged if both or neither are marked.
struct Collapsed {
  Collapsed(ArrayRef<int64_t> original, ArrayRef<int64_t> markedAxes) {
    std::optional<bool> wasMarked;
    for (auto [axis, size] : llvm::enumerate(original)) {
      if (size == 1)
        continue;
      bool isMarked = llvm::is_contained(markedAxes, int64_t(axis));
      if (std::exchange(wasMarked, isMarked) != isMarked)
        addAxis(isMarked);
      shape.back() *= size;
    }
  }

  void addAxis(bool isMarked) {
    if (isMarked)
      axes.push_back(shape.size());
    shape.push_back(1);
  }

  SmallVector<int64_t> getUnmarkedSizes() const {
    return llvm::map_to_vector(getOtherAxes(shape.size(), axes),
                               [&](int64_t axis) { return shape[axis]; });
  }

  SmallVector<int64_t> shape, axes;
};
} // namespace

static bool hasStaticShapes(Operation *op) {
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && tensor.hasStaticShape();
  };
  return llvm::all_of(llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()), isStatic);
}

static LogicalResult replaceWithReshape(PatternRewriter &rewriter, Operation *op, Value collapsed) {
  GraphBuilder b(op->getLoc(), rewriter);
  return replaceWithCast(rewriter, op, b.reshape(collapsed, b.getSizes(op->getResult(0))));
}

static LogicalResult collapseBroadcast(BroadcastOp op, PatternRewriter &rewriter) {
  if (!hasStaticShapes(op))
    return failure();
  Collapsed result(getTensorType(op).getShape(), op.getAxes());
  if (int64_t(result.shape.size()) == getRank(op))
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  Value input = b.reshape(op.getInput(), b.getSizes(result.getUnmarkedSizes()));
  return replaceWithReshape(rewriter, op,
                            b.broadcast(input, b.getSizes(result.shape), result.axes));
}

static LogicalResult collapseReduction(ReductionOpInterface op, PatternRewriter &rewriter) {
  if (!hasStaticShapes(op))
    return failure();
  RankedTensorType type = getTensorType(op->getOperand(0));
  Collapsed input(type.getShape(), op.getAxes());
  // Even over one element, a maximum drops NaN and a sum the sign of zero.
  if (input.axes.empty() && !op.getAxes().empty() && isa<FloatType>(type.getElementType()))
    input.addAxis(/*isMarked=*/true);
  if (int64_t(input.shape.size()) == type.getRank())
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  Operation *collapsed = mlir::clone(b, op.getOperation(), type.clone(input.getUnmarkedSizes()),
                                     b.reshape(op->getOperand(0), b.getSizes(input.shape)));
  collapsed->setInherentAttr(b.getStringAttr("axes"), b.getDenseI64ArrayAttr(input.axes));
  return replaceWithReshape(rewriter, op, collapsed->getResult(0));
}

/// `shape` with one axis for each of the runs of `lengths` axes that is not empty.
static SmallVector<int64_t> mergeRuns(ArrayRef<int64_t> shape, ArrayRef<int64_t> lengths) {
  SmallVector<int64_t> merged;
  for (int64_t length : lengths) {
    if (length > 0)
      merged.push_back(ShapedType::getNumElements(shape.take_front(length)));
    shape = shape.drop_front(length);
  }
  return merged;
}

static LogicalResult collapseDot(DotOp op, PatternRewriter &rewriter) {
  int64_t batch = op.getBatch(), contract = op.getContract();
  int64_t rows = getRank(op.getLhs()) - batch - contract;
  int64_t columns = getRank(op.getRhs()) - batch - contract;
  if (!hasStaticShapes(op) || std::max({batch, contract, rows, columns}) <= 1)
    return failure();
  GraphBuilder b(op.getLoc(), rewriter);
  auto merge = [&](Value operand, ArrayRef<int64_t> lengths) {
    return b.reshape(operand, b.getSizes(mergeRuns(getTensorType(operand).getShape(), lengths)));
  };
  Value lhs = merge(op.getLhs(), {batch, rows, contract});
  Value rhs = merge(op.getRhs(), {batch, contract, columns});
  return replaceWithReshape(
      rewriter, op,
      b.make<DotOp>(lhs, rhs, std::min<int64_t>(contract, 1), std::min<int64_t>(batch, 1)));
}

void ng::populateCollapseDimsPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "collapse-broadcast", collapseBroadcast);
  addPattern(patterns, "collapse-reduction", collapseReduction);
  addPattern(patterns, "collapse-dot", collapseDot);
}

namespace {
struct CollapseDimsPass final : ng::impl::CollapseDimsPassBase<CollapseDimsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (!applyPatterns(getOperation(), populateCollapseDimsPatterns, disabledPatterns))
      markAllAnalysesPreserved();
  }
};
} // namespace
