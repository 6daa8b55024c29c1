//===- KeptTensor.cpp - A state that a context keeps between calls --------===//

#include "KeptTensor.h"

#include "Failure.h"

#include <cstring>

using namespace ngdialect;

/// Copies `byteCount` bytes, with the axes `[0, middle)` and `[middle, end)` of `shape` swapped.
static void copySwapped(const void *source, char *target, size_t byteCount,
                        std::vector<int64_t> &shape, size_t middle, size_t end) {
  size_t rows = 1, columns = 1;
  for (size_t axis = 0; axis < end; ++axis)
    (axis < middle ? rows : columns) *= shape[axis];
  std::rotate(shape.begin(), shape.begin() + middle, shape.begin() + end);
  if (byteCount == 0)
    return;
  size_t cell = byteCount / (rows * columns);
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      std::memcpy(target + (column * rows + row) * cell,
                  static_cast<const char *>(source) + (row * columns + column) * cell, cell);
}

KeptTensor::KeptTensor(const NgTensorInfo &info, std::optional<size_t> growingAxis,
                       MemorySpace &space)
    : info(info), growingAxis(growingAxis), space(space), current(space), spare(space) {
  reset();
}

size_t KeptTensor::countBytes(Shape sizes) const {
  if (std::optional<size_t> byteCount = getByteCount(info.type, sizes))
    return *byteCount;
  throw Failure(NG_OUT_OF_MEMORY, "state '", info.name, "' cannot be ",
                formatType(info.type, sizes));
}

const char *KeptTensor::download(const void *memory, size_t byteCount) {
  space.read(downloaded.reserve(byteCount), memory, byteCount);
  return downloaded.getData();
}

void KeptTensor::set(const NgTensor &value) {
  size_t byteCount = countBytes(getShape(value));
  char *memory = spare.reserve(byteCount);
  std::vector<int64_t> storedShape(value.shape, value.shape + value.rank);
  Buffer staged;
  copySwapped(value.isOnDevice ? download(value.data, byteCount) : value.data,
              space.isHost() ? memory : staged.reserve(byteCount), byteCount, storedShape,
              growingAxis.value_or(0), growingAxis ? *growingAxis + 1 : 0);
  if (!space.isHost())
    space.write(memory, staged.getData(), byteCount);
  shape = std::move(storedShape);
  std::swap(current, spare);
  isZeros = false;
}

NgTensor KeptTensor::get() {
  size_t byteCount = countBytes(shape);
  char *memory = copy.reserve(byteCount);
  copyShape = shape;
  copySwapped(space.isHost() ? current.getData() : download(current.getData(), byteCount), memory,
              byteCount, copyShape, growingAxis ? 1 : 0, growingAxis ? *growingAxis + 1 : 0);
  return {info.type, copyShape.size(), copyShape.data(), memory};
}

void KeptTensor::fillWithZeros() {
  size_t byteCount = countBytes(shape);
  space.fill(current.reserve(byteCount), 0, byteCount);
  isZeros = true;
}

void KeptTensor::reset() {
  shape.assign(info.shape, info.shape + info.rank);
  std::ranges::replace(shape, NG_DYNAMIC, 1);
  if (growingAxis) {
    shape.erase(shape.begin() + *growingAxis);
    shape.insert(shape.begin(), 0);
  }
  fillWithZeros();
}

void KeptTensor::adoptSize(size_t axis, int64_t size) {
  if (!isZeros || shape[axis] == size || (growingAxis && axis == 0))
    return;
  shape[axis] = size;
  try {
    fillWithZeros();
  } catch (const Failure &) {
    reset();
    throw;
  }
}

std::pair<char *, size_t> KeptTensor::provideNext(size_t byteCount) {
  if (growingAxis && byteCount <= current.getCapacity())
    return {current.getData(), std::min(byteCount, countBytes(shape))};
  // Doubling keeps the total of all copies linear.
  return {spare.reserve(growingAxis ? 2 * byteCount : byteCount), 0};
}

void KeptTensor::advance(const NgTensor &next) {
  shape.assign(next.shape, next.shape + next.rank);
  isZeros = false;
  if (next.data == current.getData())
    return;
  std::swap(current, spare);
  // What a growing state has outgrown is of no more use.
  if (growingAxis)
    spare.clear();
}
