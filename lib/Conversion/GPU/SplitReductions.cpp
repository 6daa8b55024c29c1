//===- SplitReductions.cpp - Lets many threads share long reductions ------===//

#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUSPLITREDUCTIONSPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static FusionOp isolate(Operation *op) {
  DenseSet<Operation *> erased;
  return createFusion(op, {}, erased);
}

static Value reduceLike(GraphBuilder &b, Operation *op, Value input, ArrayRef<int64_t> axes) {
  return TypeSwitch<Operation *, Value>(op).Case<AllOp, AnyOp, MaxOp, MinOp, ProductOp, SumOp>(
      [&](auto op) { return b.make<decltype(op)>(input, axes); });
}

/// One block would have each result, and leave most of the device idle.
static void reduceInParts(ReductionOpInterface op) {
  constexpr int64_t kMinTerms = 1 << 16, kMaxResults = 32, kTermsPerPart = 1 << 12;
  Value input = op->getOperand(0), result = op->getResult(0);
  RankedTensorType type = getTensorType(input);
  // Partial results of a narrow type would be rounded.
  if (!type.hasStaticShape() || isa<Float16Type, BFloat16Type>(type.getElementType()))
    return;
  int64_t results = getTensorType(result).getNumElements();
  if (results == 0 || results > kMaxResults || type.getNumElements() / results < kMinTerms)
    return;
  int64_t axis = *llvm::max_element(
      op.getAxes(), [&](int64_t x, int64_t y) { return type.getDimSize(x) < type.getDimSize(y); });
  int64_t size = type.getDimSize(axis);
  int64_t length = llvm::divideCeil(size, type.getNumElements() / results / kTermsPerPart),
          parts = size / length;

  GraphBuilder b(op.getLoc(), op);
  Sizes shape = b.getSizes(input);
  shape[axis] = b.getIndexAttr(length);
  shape.insert(shape.begin() + axis, b.getIndexAttr(parts));
  auto inner =
      llvm::map_to_vector(op.getAxes(), [&](int64_t other) { return other + (other >= axis); });
  int64_t partAxis = axis - (llvm::find(op.getAxes(), axis) - op.getAxes().begin());
  auto take = [&](int64_t first, int64_t count) {
    return b.sliceAlong(input, axis, b.getIndexAttr(first), b.getIndexAttr(count));
  };
  Value partial = reduceLike(b, op, b.reshape(take(0, parts * length), shape), inner);
  Operation *first = partial.getDefiningOp();
  if (size > parts * length) {
    Sizes one = b.getSizes(partial);
    one[partAxis] = b.getIndexAttr(1);
    Value rest = reduceLike(b, op, take(parts * length, size - parts * length), op.getAxes());
    partial = b.make<ConcatOp>(ValueRange{partial, b.reshape(rest, one)}, partAxis);
  }
  Value total = reduceLike(b, op, partial, partAxis);
  result.replaceAllUsesWith(total);
  op->erase();
  isolate(first);
  // In a larger kernel, it would put all that follows from it in one block.
  isolate(total.getDefiningOp());
}

/// The first extreme is at the least position that holds it, or at 0 if a NaN is there.
template <typename Extreme, typename Op>
static void findByReductions(Op op) {
  constexpr int64_t kMinLength = 64;
  Value input = op.getInput();
  int64_t axis = op.getAxis(), length = getTensorType(input).getDimSize(axis);
  if (length < kMinLength)
    return;
  GraphBuilder b(op.getLoc(), op);
  SmallVector<int64_t> kept = getOtherAxes(getRank(input), axis);
  Value positions = b.make<IotaOp>(b.getSizes(input), axis, op.getIndexType());
  Value isExtreme = b.make<EqualOp>(input, b.spread(b.make<Extreme>(input, axis), input, kept));
  Value isLeadingNan = b.make<AndOp>(b.make<NotEqualOp>(input, input),
                                     b.make<EqualOp>(positions, b.splatLike(positions, 0)));
  Value candidates = b.make<SelectOp>(b.make<OrOp>(isExtreme, isLeadingNan), positions,
                                      b.splatLike(positions, length));
  op.replaceAllUsesWith(b.castTo(b.make<MinOp>(candidates, axis), op.getType()));
  op.erase();
}

/// The kernel of a top-k compares each element with all others, which suits only a short axis.
static void sortByMerging(TopKOp op) {
  constexpr int64_t kMaxShortLength = 1024, kFirstGroup = 32, kRunsPerGroup = 16;
  // The last step for a dynamic length merges runs of 8192, however many there are.
  constexpr int64_t kAssumedLength = 1 << 17;
  int64_t axis = op.getAxis(), k = op.getK(),
          length = getTensorType(op.getInput()).getDimSize(axis);
  if (ShapedType::isDynamic(length))
    length = kAssumedLength;
  if (length <= kMaxShortLength) {
    isolate(op);
    return;
  }
  GraphBuilder b(op.getLoc(), op);
  SmallVector<Value> sorted{b.make<IotaOp>(b.getSizes(op.getInput()), axis, op.getIndexType()),
                            op.getInput()};
  for (int64_t run = 1, group = kFirstGroup; run < length; run = group, group *= kRunsPerGroup)
    sorted =
        isolate(gen::MergeOp::create(b, sorted[0], sorted[1], axis, run, group < length ? group : 0,
                                     k, op.getLargest(), op.getTiesToLast()))
            .getResults();
  for (auto [result, whole] : llvm::zip_equal(op.getResults(), sorted))
    result.replaceAllUsesWith(
        b.castTo(k == 0 ? whole : b.sliceAlong(whole, axis, b.getIndexAttr(0), b.getIndexAttr(k)),
                 result.getType()));
  op.erase();
}

namespace {
struct GpuSplitReductionsPass final : ng::impl::GpuSplitReductionsPassBase<GpuSplitReductionsPass> {
  void runOnOperation() override {
    auto forEachOp = [&](function_ref<void(Operation *)> body) {
      getOperation().walk([&](Operation *op) {
        if (!op->getParentOfType<FusionOp>() && hasKnownRanks(op))
          body(op);
      });
    };
    forEachOp([](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case([](ArgMaxOp op) { findByReductions<MaxOp>(op); })
          .Case([](ArgMinOp op) { findByReductions<MinOp>(op); })
          .Case(sortByMerging)
          .Case<CumulateOp, ScatterOp>(isolate);
    });
    forEachOp([](Operation *op) {
      if (auto reduction = dyn_cast<ReductionOpInterface>(op))
        reduceInParts(reduction);
    });
  }
};
} // namespace
