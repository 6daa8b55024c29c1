//===- SplitTaps.cpp - Takes awkward convolutions apart -------------------===//
//
// A convolution is a sum over the taps along any one axis. Taking that sum outside, or into the
// channels, leaves a form that wastes less of the generator's work.
//
//===----------------------------------------------------------------------===//

#include "../../Generator/Weights.h"
#include "Winograd.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUSPLITTAPSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A convolution with static sizes, but for its batch, seen along one of its spatial axes.
class Taps {
public:
  Taps(ConvolutionOp op, int64_t axis)
      : b(op.getLoc(), op), op(op), axis(axis), filters(getTensorType(op.getFilters()).getShape()),
        axes(op.getWindow().getAxes(filters.size() - 2)),
        window(std::exchange(axes[axis], WindowAxis())), count(filters[2 + axis]),
        inputSize(getTensorType(op.getInput()).getDimSize(1 + axis)),
        resultSize(getTensorType(op).getDimSize(1 + axis)) {}

  // Each gives the convolution's result, or null if it does not apply.

  /// A convolution for each tap, over just the results for which it is not in the padding.
  Value skipPadding();
  /// If there are too few result channels to fill a vector, one convolution gives each tap's.
  Value moveIntoResultChannels(int64_t lanes);
  /// The taps of a volume's first axis become input channels, which leaves one for Winograd's
  /// method.
  Value moveIntoInputChannels();

private:
  /// The results `[begin, end)`, for which a tap reads the input, from `source` on.
  struct Reach {
    int64_t begin, end, source;
  };
  Reach getReach(int64_t tap) const;
  /// The elements along the axis that a tap reads.
  Value select(Value tensor, Reach reach);
  /// Pads what a tap gives to the size of the result.
  Value place(Value part, Reach reach);
  /// The sum of what `getPart` gives for each tap that reads anything, or null if none does.
  Value addUp(function_ref<Value(int64_t tap, Reach)> getPart);
  Value convolve(Value input, Value weights, ArrayRef<WindowAxis> axes) {
    return b.make<ConvolutionOp>(input, weights, WindowAttr::get(b.getContext(), axes),
                                 /*groups=*/1, /*channels_last=*/true);
  }

  GraphBuilder b;
  ConvolutionOp op;
  int64_t axis;
  ArrayRef<int64_t> filters;
  /// The op's window, without any movement along the axis, and that movement.
  SmallVector<WindowAxis> axes;
  WindowAxis window;
  int64_t count, inputSize, resultSize;
};
} // namespace

Taps::Reach Taps::getReach(int64_t tap) const {
  int64_t offset = tap * window.dilation - window.padBelow;
  auto findResult = [&](int64_t position) {
    return std::clamp<int64_t>(llvm::divideCeilSigned(position - offset, window.stride), 0,
                               resultSize);
  };
  return {findResult(0), findResult(inputSize), findResult(0) * window.stride + offset};
}

Value Taps::select(Value tensor, Reach reach) {
  Sizes offsets(filters.size(), b.getIndexAttr(0)), sizes = b.getSizes(tensor);
  SmallVector<int64_t> strides(filters.size(), 1);
  offsets[1 + axis] = b.getIndexAttr(reach.begin == reach.end ? 0 : reach.source);
  sizes[1 + axis] = b.getIndexAttr(reach.end - reach.begin);
  strides[1 + axis] = window.stride;
  return b.make<SliceOp>(tensor, offsets, sizes, strides);
}

Value Taps::place(Value part, Reach reach) {
  SmallVector<int64_t> none(filters.size(), 0), below = none, above = none;
  below[1 + axis] = reach.begin;
  above[1 + axis] = resultSize - reach.end;
  return b.make<PadOp>(part, b.scalar(getElementType(part), 0), below, above, none);
}

Value Taps::addUp(function_ref<Value(int64_t, Reach)> getPart) {
  Value sum;
  for (int64_t tap : llvm::seq(count)) {
    Reach reach = getReach(tap);
    if (reach.begin == reach.end)
      continue;
    Value part = place(getPart(tap, reach), reach);
    sum = sum ? b.add(sum, part) : part;
  }
  return sum;
}

Value Taps::skipPadding() {
  // Adding up the parts must cost little beside the products.
  constexpr int64_t kMinPartDepth = 128, kMaxTapCount = 3;
  int64_t useful = 0;
  for (int64_t tap : llvm::seq(count))
    useful += getReach(tap).end - getReach(tap).begin;
  // Winograd's method saves more on a dense window, unless most of it is padding.
  double mostUseful = (window.dilation > 1 ? 0.8 : 0.5) * count * resultSize;
  if (count == 1 || count > kMaxTapCount || useful > mostUseful ||
      computeProduct(filters.drop_front()) / count < kMinPartDepth)
    return nullptr;
  return addUp([&](int64_t tap, Reach reach) {
    return convolve(select(op.getInput(), reach),
                    b.sliceAlong(op.getFilters(), 2 + axis, b.getIndexAttr(tap), b.getIndexAttr(1)),
                    axes);
  });
}

Value Taps::moveIntoResultChannels(int64_t lanes) {
  constexpr int64_t kMinPartDepth = 16, kMaxTapCount = 11;
  int64_t columns = filters.front(), rank = filters.size();
  if (count == 1 || count > kMaxTapCount || window.stride != 1 || 4 * columns > lanes ||
      computeProduct(filters.drop_front()) / count < kMinPartDepth)
    return nullptr;
  SmallVector<int64_t> order = getAxisRange(0, rank), shape(filters);
  std::rotate(order.begin(), order.begin() + 2 + axis, order.begin() + 3 + axis);
  shape.front() *= std::exchange(shape[2 + axis], 1);
  Value parts = convolve(op.getInput(),
                         b.reshape(b.transpose(op.getFilters(), order), b.getSizes(shape)), axes);
  return addUp([&](int64_t tap, Reach reach) {
    return b.sliceAlong(select(parts, reach), rank - 1, b.getIndexAttr(tap * columns),
                        b.getIndexAttr(columns));
  });
}

Value Taps::moveIntoInputChannels() {
  if (axis != 0 || axes.size() != 3)
    return nullptr;
  ArrayRef<WindowAxis> planeAxes = ArrayRef(axes).drop_front();
  SmallVector<int64_t> shape(getTensorType(op).getShape().drop_front());
  if (getTensorType(op).isDynamicDim(0))
    shape.front() = ShapedType::kDynamic;
  else
    shape.front() *= getTensorType(op).getDimSize(0);
  if (!cpu::WinogradTiling::choose(count * filters[1], filters.take_back(2), planeAxes,
                                   getTensorType(op).clone(shape)))
    return nullptr;

  auto shifted = llvm::map_to_vector(llvm::seq(count), [&](int64_t tap) {
    return place(select(op.getInput(), getReach(tap)), getReach(tap));
  });
  Value stacked = b.make<ConcatOp>(shifted, /*axis=*/4);
  Sizes sizes = b.getSizes(stacked), result = b.getSizes(getTensorType(op).getShape());
  result.front() = b.getSize(op.getInput(), 0);
  sizes[1] = b.multiplySizes({result.front(), sizes[1]});
  Value weights = b.reshape(b.transpose(op.getFilters(), {0, 2, 1, 3, 4}),
                            b.getSizes({filters[0], count * filters[1], filters[3], filters[4]}));
  return b.reshape(convolve(b.reshape(stacked, ArrayRef(sizes).drop_front()), weights, planeAxes),
                   result);
}

static bool isCandidate(ConvolutionOp op) {
  auto isPositive = [](int64_t size) { return size > 0; };
  return hasKnownRanks(op) && op.getChannelsLast() && op.getGroups() == 1 &&
         getElementType(op).isF32() && gen::isKnownWhenFolded(op.getFilters()) &&
         llvm::all_of(getTensorType(op.getFilters()).getShape(), isPositive) &&
         llvm::all_of(getTensorType(op.getInput()).getShape().drop_front(), isPositive) &&
         llvm::all_of(getTensorType(op).getShape().drop_front(), isPositive) &&
         llvm::all_of(op.getWindow().getAxes(getRank(op) - 2),
                      [](const WindowAxis &axis) { return axis.dataDilation == 1; });
}

namespace {
struct CpuSplitTapsPass final : ng::impl::CpuSplitTapsPassBase<CpuSplitTapsPass> {
  using Base::Base;

  Value split(ConvolutionOp op, int64_t lanes) const {
    // The last axis first, since its taps are neighbours in memory.
    for (int64_t axis : llvm::reverse(llvm::seq(getRank(op) - 2))) {
      Taps taps(op, axis);
      Value result = taps.moveIntoResultChannels(lanes);
      result = result ? result : taps.skipPadding();
      result = result || !fastMath ? result : taps.moveIntoInputChannels();
      if (result)
        return result;
    }
    return nullptr;
  }

  void runOnOperation() override {
    const CpuTarget *target = CpuTarget::find(cpu, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    // Each sweep takes apart one more axis.
    for (bool changed = true; std::exchange(changed, false);)
      getOperation().walk([&](ConvolutionOp op) {
        Value result =
            isCandidate(op) ? split(op, target->getLaneCount(getElementType(op))) : nullptr;
        if (!result)
          return;
        op.replaceAllUsesWith(GraphBuilder(op.getLoc(), op).castTo(result, op.getType()));
        op.erase();
        changed = true;
      });
  }
};
} // namespace
