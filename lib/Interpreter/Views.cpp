//===- Views.cpp - Strided copies, which all data movement comes down to --===//

#include "Views.h"

#include "ngdialect/Dialect/Elements.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cstring>

using namespace mlir;
using namespace mlir::ng;

View::View(const Tensor &tensor)
    : data(tensor.getData()), elementType(tensor.getElementType()), shape(tensor.getShape()),
      strides(shape.size()) {
  int64_t stride = getElementByteCount(elementType);
  for (int64_t axis : llvm::reverse(llvm::seq(tensor.getRank()))) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
}

View View::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                 ArrayRef<int64_t> steps) const {
  View result = *this;
  result.shape.assign(sizes);
  // The offsets of an empty slice, and the step along an axis of one element, may be any size.
  if (llvm::is_contained(sizes, 0))
    return result;
  for (auto [stride, offset, size, step] : llvm::zip_equal(result.strides, offsets, sizes, steps)) {
    result.data += offset * stride;
    stride *= size > 1 ? step : 1;
  }
  return result;
}

View View::transpose(ArrayRef<int64_t> permutation) const {
  View result = *this;
  result.shape = applyPermutation(shape, permutation);
  result.strides = applyPermutation(strides, permutation);
  return result;
}

View View::broadcast(ArrayRef<int64_t> newShape, ArrayRef<int64_t> newAxes) const {
  View result = *this;
  result.shape.assign(newShape);
  for (int64_t axis : newAxes)
    result.strides.insert(result.strides.begin() + axis, 0);
  return result;
}

namespace {
/// One loop of a copy.
struct CopyLoop {
  int64_t count, sourceStride, targetStride;
};
} // namespace

template <int64_t ElementSize>
static void runLoops(ArrayRef<CopyLoop> loops, const char *source, char *target) {
  auto [count, sourceStride, targetStride] = loops.front();
  if (loops.size() > 1) {
    for (int64_t i : llvm::seq(count))
      runLoops<ElementSize>(loops.drop_front(), source + i * sourceStride,
                            target + i * targetStride);
  } else if (sourceStride == ElementSize && targetStride == ElementSize) {
    std::memcpy(target, source, count * ElementSize);
  } else {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(target + i * targetStride, source + i * sourceStride, ElementSize);
  }
}

/// The loops over the axes, with neighbours merged where they can be. There is at least one.
static SmallVector<CopyLoop> planLoops(const View &source, const View &target) {
  SmallVector<CopyLoop> loops{{1, 0, 0}};
  for (auto [count, from, to] : llvm::zip_equal(target.shape, source.strides, target.strides)) {
    CopyLoop &outer = loops.back();
    if (count == 1)
      continue;
    if (outer.count == 1 ||
        (outer.sourceStride == count * from && outer.targetStride == count * to))
      outer = {outer.count * count, from, to};
    else
      loops.push_back({count, from, to});
  }
  return loops;
}

void ng::copyElements(const View &source, const View &target) {
  if (llvm::is_contained(target.shape, 0))
    return;
  constexpr std::array kRunners{runLoops<1>, runLoops<2>, runLoops<4>, runLoops<8>};
  auto run = kRunners[llvm::Log2_64(getElementByteCount(target.elementType))];

  // When each element of a row comes from another cache line, copy a narrow band of all rows at a
  // time, so that the next row finds those lines still in the cache.
  constexpr int64_t kCacheLineSize = 64, kBandWidth = 32;
  SmallVector<CopyLoop> loops = planLoops(source, target);
  CopyLoop row = loops.back();
  int64_t width = row.sourceStride >= kCacheLineSize ? kBandWidth : row.count;
  for (int64_t start = 0; start < row.count; start += width) {
    loops.back().count = std::min(width, row.count - start);
    run(loops, source.data + start * row.sourceStride, target.data + start * row.targetStride);
  }
}

void ng::fill(const Tensor &target, const Tensor &scalar) {
  copyElements(
      View(scalar).broadcast(target.getShape(), llvm::to_vector(llvm::seq(target.getRank()))),
      target);
}

Tensor ng::transpose(const Tensor &tensor, ArrayRef<int64_t> permutation) {
  if (isIdentityPermutation(permutation))
    return tensor;
  View source = View(tensor).transpose(permutation);
  Tensor result(source.elementType, source.shape);
  copyElements(source, result);
  return result;
}

void ng::pad(const Tensor &source, const Tensor &value, ArrayRef<int64_t> below,
             ArrayRef<int64_t> spacing, const Tensor &target) {
  fill(target, value);
  SmallVector<int64_t> firsts, counts, landings;
  for (auto [size, start, step, limit] :
       llvm::zip_equal(source.getShape(), below, spacing, target.getShape())) {
    int64_t first = std::max<int64_t>(0, llvm::divideCeilSigned(-start, step));
    int64_t end = std::min<int64_t>(size, llvm::divideCeilSigned(limit - start, step));
    firsts.push_back(first);
    counts.push_back(std::max<int64_t>(0, end - first));
    landings.push_back(start + first * step);
  }
  copyElements(View(source).slice(firsts, counts, SmallVector<int64_t>(counts.size(), 1)),
               View(target).slice(landings, counts, spacing));
}

void ng::forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> index(shape.size(), 0);
  for (int64_t count = ShapedType::getNumElements(shape); count > 0; --count) {
    visit(index);
    for (int64_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];)
      index[axis] = 0;
  }
}
