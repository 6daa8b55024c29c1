//===- WindowKernels.cpp - Convolution and pooling ------------------------===//
//
// Both visit one *tap*, an element of the window, at a time. What a tap covers in all positions of
// the window is a strided slice of the padded input.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"
#include "Numbers.h"
#include "Views.h"

#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ng;

/// Calls `visit(tap, elements)` for the taps of a window over all axes, in row-major order. The
/// elements have a wide type, and the shape `positions`.
static void forEachTap(const Tensor &input, double padding, ArrayRef<int64_t> sizes,
                       ArrayRef<WindowAxis> axes, ArrayRef<int64_t> positions,
                       function_ref<void(int64_t, const Tensor &)> visit) {
  SmallVector<int64_t> paddedShape, below, spacing, strides, dilations;
  for (auto [size, axis, count] : llvm::zip_equal(sizes, axes, positions)) {
    paddedShape.push_back((count - 1) * axis.stride + (size - 1) * axis.dilation + 1);
    below.push_back(axis.padBelow);
    spacing.push_back(axis.dataDilation);
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
  }
  Tensor value = makeWideSplat(input.getElementType(), {}, padding);
  Tensor padded(value.getElementType(), paddedShape), elements(value.getElementType(), positions);
  pad(widen(input), value, below, spacing, padded);
  int64_t tap = 0;
  forEachIndex(sizes, [&](ArrayRef<int64_t> index) {
    copyElements(View(padded).slice(computeElementwiseMul(index, dilations), positions, strides),
                 elements);
    visit(tap++, elements);
  });
}

static void runConvolution(ConvolutionOp op, KernelCall &call) {
  const Tensor &filters = call.tensors[1], &result = call.getResult();
  int64_t rank = result.getRank(), groups = op.getGroups();
  SmallVector<int64_t> channelsFirst = getAxisRange(0, rank), tapsFirst = channelsFirst;
  if (op.getChannelsLast())
    std::rotate(channelsFirst.begin() + 1, channelsFirst.end() - 1, channelsFirst.end());
  std::rotate(tapsFirst.begin(), tapsFirst.begin() + 2, tapsFirst.end());
  Tensor input = transpose(call.tensors[0], channelsFirst);
  Tensor weights = widen(transpose(filters, tapsFirst));
  Tensor sums =
      makeWideSplat(result.getElementType(), applyPermutation(result.getShape(), channelsFirst), 0);

  // The window passes through the batch and the channels unchanged.
  SmallVector<int64_t> sizes(filters.getShape()), positions(sums.getShape());
  sizes[0] = sizes[1] = 1;
  positions[1] = input.getShape()[1];
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank - 2);
  axes.insert(axes.begin(), 2, WindowAxis());

  MatrixProduct product{.rows = filters.getShape()[0] / groups,
                        .depth = filters.getShape()[1],
                        .columns = ShapedType::getNumElements(sums.getShape().drop_front(2))};
  forEachTap(input, 0, sizes, axes, positions, [&](int64_t tap, const Tensor &elements) {
    for (int64_t block : llvm::seq(positions[0] * groups))
      product.accumulate(weights, tap * groups + block % groups, elements, block, sums, block);
  });
  convert(transpose(sums, invertPermutationVector(channelsFirst)), result);
}

static void runPool(PoolOpInterface op, Combiner combiner, double start, KernelCall &call) {
  const Tensor &result = call.getResult();
  Tensor totals = makeWideSplat(result.getElementType(), result.getShape(), start);
  auto combineTap = [&](int64_t, const Tensor &elements) {
    visitWideType(totals.getElementType(), [&]<typename T>() {
      T *total = totals.getData<T>();
      std::transform(total, total + totals.getElementCount(), elements.getData<T>(), total,
                     [&](T soFar, T element) { return combine(combiner, soFar, element); });
    });
  };
  forEachTap(call.tensors[0], start, op.getSizes(), op.getWindow().getAxes(result.getRank()),
             result.getShape(), combineTap);
  convert(totals, result);
}

static void runMaxPool(MaxPoolOp op, KernelCall &call) {
  // Minus infinity saturates to the lowest integer.
  double lowest = -INFINITY;
  if (auto type = dyn_cast<FloatType>(call.getResult().getElementType()))
    lowest = APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true).convertToDouble();
  runPool(op, Combiner::Max, lowest, call);
}

static void runSumPool(SumPoolOp op, KernelCall &call) { runPool(op, Combiner::Sum, 0, call); }

void ng::addWindowKernels(KernelTable &table) {
  table.add(runConvolution);
  table.add(runMaxPool);
  table.add(runSumPool);
}
