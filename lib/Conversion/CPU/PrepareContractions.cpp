//===- PrepareContractions.cpp - Fast forms of contractions ---------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUPREPARECONTRACTIONSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static void widenNarrowFloats(Operation *op) {
  Value result = op->getResult(0);
  Type type = getElementType(result);
  if (!isa<Float16Type, BFloat16Type>(type))
    return;
  GraphBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(b.convert(operand.get(), b.getF32Type()));
  result.setType(getTensorType(result).clone(b.getF32Type()));
  b.setInsertionPointAfter(op);
  Value narrow = b.convert(result, type);
  result.replaceAllUsesExcept(narrow, narrow.getDefiningOp());
}

static void separatePadding(ConvolutionOp op) {
  int64_t rank = getRank(op), firstSpatial = op.getChannelsLast() ? 1 : 2;
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank - 2);
  if (llvm::all_of(axes, [](const WindowAxis &axis) {
        return axis.dataDilation == 1 && axis.padBelow >= 0 && axis.padAbove >= 0;
      }))
    return;
  SmallVector<int64_t> below(rank, 0), above(rank, 0), interior(rank, 0);
  for (auto [number, axis] : llvm::enumerate(axes)) {
    below[firstSpatial + number] = std::exchange(axis.padBelow, 0);
    above[firstSpatial + number] = std::exchange(axis.padAbove, 0);
    interior[firstSpatial + number] = std::exchange(axis.dataDilation, 1) - 1;
  }
  GraphBuilder b(op.getLoc(), op);
  op.getInputMutable().assign(
      b.make<PadOp>(op.getInput(), b.scalar(getElementType(op), 0), below, above, interior));
  op.setWindowAttr(WindowAttr::get(op.getContext(), axes));
}

/// With data dilation `d`, every d-th result meets real elements under the same taps of the
/// filters. So each of those phases is a convolution of its own, without holes.
static LogicalResult splitIntoPhases(ConvolutionOp op) {
  constexpr int64_t kMaxPhaseCount = 64;
  RankedTensorType filters = getTensorType(op.getFilters());
  int64_t rank = filters.getRank(), firstSpatial = op.getChannelsLast() ? 1 : 2;
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank - 2);
  auto periods =
      llvm::map_to_vector(axes, [](const WindowAxis &axis) { return axis.dataDilation; });
  if (!filters.hasStaticShape() || computeProduct(periods) == 1 ||
      computeProduct(periods) > kMaxPhaseCount)
    return failure();
  for (auto [number, axis] : llvm::enumerate(axes)) {
    // Each phase must have a tap and a result. A dynamic input has at least one element.
    int64_t taps = filters.getDimSize(2 + number),
            results = getTensorType(op).getDimSize(firstSpatial + number);
    if (ShapedType::isDynamic(results))
      results = axis.padBelow + axis.padAbove - taps + 2;
    if (axis.dataDilation > 1 &&
        (axis.stride != 1 || axis.dilation != 1 || std::min(taps, results) < axis.dataDilation))
      return failure();
  }

  GraphBuilder b(op.getLoc(), op);
  ReifiedRankedShapedTypeDims shapes;
  (void)op.reifyResultShapes(b, shapes);
  Value result = b.make<tensor::EmptyOp>(shapes.front(), getElementType(op));
  for (int64_t index : llvm::seq(computeProduct(periods))) {
    SmallVector<int64_t> firstTaps(rank, 0), tapCounts(filters.getShape()), tapStrides(rank, 1);
    SmallVector<int64_t> offsets(rank, 0), strides(rank, 1);
    SmallVector<WindowAxis> dense = axes;
    for (auto [number, axis, phase] :
         llvm::enumerate(dense, delinearize(index, computeStrides(periods)))) {
      int64_t period = std::exchange(axis.dataDilation, 1), taps = tapCounts[2 + number];
      int64_t first = firstTaps[2 + number] = llvm::mod(axis.padBelow - phase, period);
      int64_t count = tapCounts[2 + number] = llvm::divideCeil(taps - first, period);
      // The phase has this many more results than the input has elements.
      int64_t growth =
          llvm::divideCeilSigned(axis.padBelow + axis.padAbove - taps + 2 - phase, period) - 1;
      axis.padBelow = (axis.padBelow - phase - first) / period;
      axis.padAbove = growth + count - 1 - axis.padBelow;
      tapStrides[2 + number] = strides[firstSpatial + number] = period;
      offsets[firstSpatial + number] = phase;
    }
    Value taps =
        b.make<SliceOp>(op.getFilters(), b.getSizes(firstTaps), b.getSizes(tapCounts), tapStrides);
    auto part =
        ConvolutionOp::create(b, op.getInput(), taps, WindowAttr::get(op.getContext(), dense),
                              op.getGroups(), op.getChannelsLast());
    separatePadding(part);
    result = b.make<ReplaceSliceOp>(result, part, b.getSizes(offsets), strides);
  }
  op.replaceAllUsesWith(b.castTo(result, op.getType()));
  op.erase();
  return success();
}

namespace {
struct CpuPrepareContractionsPass final
    : ng::impl::CpuPrepareContractionsPassBase<CpuPrepareContractionsPass> {
  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      if (!isa<ConvolutionOp, DotOp>(op) || !hasKnownRanks(op))
        return;
      widenNarrowFloats(op);
      if (auto convolution = dyn_cast<ConvolutionOp>(op);
          convolution && failed(splitIntoPhases(convolution)))
        separatePadding(convolution);
    });
  }
};
} // namespace
