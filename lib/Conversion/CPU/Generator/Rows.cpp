//===- Rows.cpp - The rows that a contraction multiplies ------------------===//

#include "Rows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

Rows::Rows(KernelBuilder &b, Value input, ArrayRef<int64_t> sizes, WindowAttr window,
           int64_t groups, Value result)
    : b(b), input(input), sizes(sizes), axes(window.getAxes(sizes.size())),
      inputShape(b.getShape(input)), resultShape(b.getShape(result)),
      channels(getTensorType(input).getShape().back() / groups),
      depth(channels * computeProduct(sizes)) {}

std::optional<Address> Rows::find() const { return sizes.empty() ? b.find(input) : std::nullopt; }

std::optional<Address> Rows::findFrontier(Index row) const {
  std::optional<Address> start = b.find(input);
  if (!start || sizes.empty())
    return start ? std::optional(*start + row * depth) : std::nullopt;
  Indices position = b.delinearize(row, ArrayRef(resultShape).drop_back());
  Index pixel = position.front();
  for (auto [axis, size, index, extent] :
       llvm::zip(axes, sizes, llvm::drop_begin(position), llvm::drop_begin(inputShape)))
    pixel = pixel * extent + index * axis.stride + ((size - 1) * axis.dilation - axis.padBelow);
  return *start + pixel * inputShape.back();
}

int64_t Rows::getAdvance() const {
  return *inputShape.back().getConstant() * (axes.empty() ? 1 : axes.back().stride);
}

void Rows::copyPatch(size_t axis, ArrayRef<Index> corner, Address source, Address target,
                     Value isInside) const {
  // Each run's last vector spills over into the next run, which is written later.
  auto copyRun = [&](int64_t count) {
    b.unrollVectors(count, [&](Index offset, Index laneCount) {
      b.store(b.load(source + offset, laneCount), target + offset);
    });
  };
  auto clear = [&] {
    b.unrollVectors(channels, [&](Index offset, Index) { b.store(b.splat(0), target + offset); });
  };
  if (axis == sizes.size())
    return isInside ? b.when(isInside, [&] { copyRun(channels); }, clear) : copyRun(channels);
  if (!isInside && axis + 1 == sizes.size() && axes[axis].dilation == 1 &&
      inputShape.back().getConstant() == channels) {
    source = source + corner[axis] * channels;
    return copyRun(sizes[axis] * channels);
  }

  Index sourcePitch = multiplyAll(ArrayRef(inputShape).drop_front(axis + 2));
  int64_t targetPitch = computeProduct(ArrayRef(sizes).drop_front(axis + 1)) * channels;
  auto copyTap = [&](Index tap) {
    Index position = corner[axis] + tap * axes[axis].dilation;
    copyPatch(axis + 1, corner, source + position * sourcePitch, target + tap * targetPitch,
              isInside ? b.both(isInside, b.isWithin(position, inputShape[axis + 1])) : nullptr);
  };
  if (isInside || depth > KernelBuilder::kMaxUnrolledVectors * b.lanes)
    return b.loop(sizes[axis], copyTap);
  for (int64_t tap : llvm::seq(sizes[axis]))
    copyTap(tap);
}

void Rows::copy(Index group, Index row, Address target) const {
  if (sizes.empty())
    return b.unrollVectors(depth, [&](Index offset, Index laneCount) {
      b.store(b.read(input, row, offset, laneCount), target + offset);
    });

  Indices position = b.delinearize(row, ArrayRef(resultShape).drop_back()), corner;
  Value always = b.isEqual(0, 0), isInterior = always;
  for (auto [axis, size, index, extent] :
       llvm::zip(axes, sizes, llvm::drop_begin(position), llvm::drop_begin(inputShape))) {
    corner.push_back(index * axis.stride - axis.padBelow);
    if (axis.padBelow > 0)
      isInterior = b.both(isInterior, b.isLess(-1, corner.back()));
    if (axis.padAbove > 0)
      isInterior = b.both(isInterior, b.isLess(corner.back() + (size - 1) * axis.dilation, extent));
  }
  Address source = *b.find(input) +
                   position.front() * multiplyAll(ArrayRef(inputShape).drop_front()) +
                   group * channels;
  b.when(
      isInterior, [&] { copyPatch(0, corner, source, target, nullptr); },
      [&] { copyPatch(0, corner, source, target, always); });
}
