//===- PrepareContractions.cpp - Fast forms of contractions ---------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_PREPARECONTRACTIONSPASS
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

/// If all phases have as many taps, they read the same patches. One convolution then gives them all
/// as channels, at every position that a tap reaches, and they are interleaved and cropped.
static LogicalResult stackPhases(ConvolutionOp op) {
  constexpr double kMaxWaste = 1.3;
  RankedTensorType type = getTensorType(op.getFilters());
  int64_t rank = type.getRank(), spatialRank = rank - 2;
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(spatialRank), dense(spatialRank);
  if (!op.getChannelsLast() || op.getGroups() != 1 || !type.hasStaticShape() ||
      type.getNumElements() == 0)
    return failure();
  SmallVector<int64_t> periods, split(type.getShape().take_front(2)), stacked = split;
  SmallVector<int64_t> none(rank, 0), below = none, above = none;
  double waste = 1;
  for (auto [number, axis] : llvm::enumerate(axes)) {
    int64_t taps = type.getDimSize(2 + number), count = taps / axis.dataDilation;
    int64_t inputs = getTensorType(op.getInput()).getDimSize(1 + number);
    if (axis.stride != 1 || axis.dilation != 1 || taps % axis.dataDilation != 0 || inputs == 0)
      return failure();
    if (ShapedType::isStatic(inputs))
      waste *=
          double(inputs + count - 1) * axis.dataDilation / getTensorType(op).getDimSize(1 + number);
    periods.push_back(axis.dataDilation);
    split.append({count, axis.dataDilation});
    stacked.push_back(count);
    dense[number].padBelow = dense[number].padAbove = count - 1;
    below[1 + number] = axis.padBelow - taps + 1;
    above[1 + number] = axis.padAbove - taps + 1;
  }
  if (computeProduct(periods) == 1 || waste > kMaxWaste)
    return failure();

  GraphBuilder b(op.getLoc(), op);
  SmallVector<int64_t> phaseAxes, tapAxes{0, 1}, interleaving{0};
  for (int64_t number : llvm::seq(spatialRank)) {
    tapAxes.push_back(2 + 2 * number);
    phaseAxes.push_back(3 + 2 * number);
    interleaving.append({1 + number, 1 + spatialRank + number});
  }
  interleaving.push_back(interleaving.size());
  stacked.front() *= computeProduct(periods);
  Value filters = b.make<ReverseOp>(b.reshape(op.getFilters(), b.getSizes(split)), phaseAxes);
  filters = b.transpose(filters, llvm::to_vector(llvm::concat<int64_t>(phaseAxes, tapAxes)));
  Value phases = b.make<ConvolutionOp>(op.getInput(), b.reshape(filters, b.getSizes(stacked)),
                                       WindowAttr::get(op.getContext(), dense), /*groups=*/1,
                                       /*channels_last=*/true);

  Sizes merged = b.getSizes(phases), apart(ArrayRef<OpFoldResult>(merged).drop_back());
  for (auto [number, period] : llvm::enumerate(b.getSizes(periods))) {
    apart.push_back(period);
    merged[1 + number] = b.multiplySizes({merged[1 + number], period});
  }
  apart.push_back(merged.back() = b.getIndexAttr(type.getDimSize(0)));
  Value whole = b.reshape(b.transpose(b.reshape(phases, apart), interleaving), merged);
  op.replaceAllUsesWith(b.castTo(
      b.make<PadOp>(whole, b.scalar(getElementType(op), 0), below, above, none), op.getType()));
  op.erase();
  return success();
}

namespace {
struct PrepareContractionsPass final
    : ng::impl::PrepareContractionsPassBase<PrepareContractionsPass> {
  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      if (!isa<ConvolutionOp, DotOp>(op) || !hasKnownRanks(op) || op->getParentOfType<FusionOp>())
        return;
      widenNarrowFloats(op);
      if (auto convolution = dyn_cast<ConvolutionOp>(op);
          convolution && failed(stackPhases(convolution)) && failed(splitIntoPhases(convolution)))
        separatePadding(convolution);
    });
  }
};
} // namespace
