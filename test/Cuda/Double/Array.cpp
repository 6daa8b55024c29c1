//===- Array.cpp - A tensor on the double's device, as numbers ------------===//

#include "Array.h"

#include "Machine.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

Array::Array(const List &sizes)
    : sizes(sizes), values(std::ranges::fold_left(sizes, int64_t(1), std::multiplies())) {}

bool advance(List &position, const List &sizes) {
  for (size_t axis = sizes.size(); axis-- > 0; position[axis] = 0)
    if (++position[axis] < sizes[axis])
      return true;
  return false;
}

DeviceTensor DeviceTensor::getDense(const void *address, Element element, const List &sizes) {
  List strides(sizes.size());
  std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), int64_t(1),
                      std::multiplies());
  return {address, element, sizes, strides};
}

size_t DeviceTensor::countBytes() const {
  int64_t last = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    last += (sizes[axis] - 1) * strides.at(axis);
  return (last + 1) * getSize(element);
}

namespace {
struct BFloat {
  explicit BFloat(double value) {
    auto wide = std::bit_cast<uint32_t>(float(value));
    bits = std::isnan(value) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t(bits) << 16); }

  uint16_t bits;
};
} // namespace

/// Calls `visit` with each element, in its own type, and its index.
static void forEach(const DeviceTensor &tensor, CUstream_st &stream, bool isWrite, auto visit) {
  char *bytes = machine.access(stream, reinterpret_cast<CUdeviceptr>(tensor.address),
                               tensor.countBytes(), isWrite);
  auto walk = [&](auto *elements) {
    List position(tensor.sizes.size());
    int64_t index = 0;
    do {
      visit(elements[std::inner_product(position.begin(), position.end(), tensor.strides.begin(),
                                        int64_t(0))],
            index++);
    } while (advance(position, tensor.sizes));
  };
  switch (tensor.element) {
  case Element::F16:
    return walk(reinterpret_cast<_Float16 *>(bytes));
  case Element::BF16:
    return walk(reinterpret_cast<BFloat *>(bytes));
  case Element::F32:
    return walk(reinterpret_cast<float *>(bytes));
  case Element::F64:
    return walk(reinterpret_cast<double *>(bytes));
  }
}

Array DeviceTensor::load(CUstream_st &stream) const {
  Array array(sizes);
  forEach(*this, stream, false,
          [&](auto element, int64_t index) { array[index] = double(element); });
  return array;
}

void DeviceTensor::store(CUstream_st &stream, const Array &array) const {
  forEach(*this, stream, true,
          [&]<typename Real>(Real &element, int64_t index) { element = Real(array[index]); });
}
