//===- Array.h - A tensor on the double's device, as numbers --------------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_ARRAY_H
#define NGDIALECT_TEST_CUDA_DOUBLE_ARRAY_H

#include <cstddef>
#include <cstdint>
#include <vector>

struct CUstream_st;

using List = std::vector<int64_t>;

enum class Element { F16, BF16, F32, F64 };

inline size_t getSize(Element element) {
  return element == Element::F64 ? 8 : element == Element::F32 ? 4 : 2;
}

/// The elements of a tensor in row-major order.
struct Array {
  explicit Array(const List &sizes);

  double &operator[](int64_t index) { return values[index]; }
  double operator[](int64_t index) const { return values[index]; }

  List sizes;
  std::vector<double> values;
};

/// Where a tensor lies. Its strides count elements.
struct DeviceTensor {
  static DeviceTensor getDense(const void *address, Element element, const List &sizes);

  size_t countBytes() const;
  Array load(CUstream_st &stream) const;
  void store(CUstream_st &stream, const Array &array) const;

  const void *address;
  Element element;
  List sizes, strides;
};

/// Steps to the next position in row-major order, or returns false after the last.
bool advance(List &position, const List &sizes);

#endif // NGDIALECT_TEST_CUDA_DOUBLE_ARRAY_H
