//===- Product.h - A matrix product in cuBLASLt's terms -------------------===//
//
// The op `matmul` has the operands `source`, `weights` and `result`, each with the dimensions
// batch, rows and columns. cuBLASLt's matrices are column-major, so it computes the transpose:
// D = op(A) op(B), where A is the weights and B the source.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUBLAS_PRODUCT_H
#define NGDIALECT_LIB_RUNTIME_CUBLAS_PRODUCT_H

#include "../StepOperand.h"

namespace ngdialect::cuda {

/// A batch of column-major matrices.
struct Matrices {
  bool operator==(const Matrices &) const = default;

  int64_t rows, columns, leadingDimension, count, stride;
  /// Whether op() transposes.
  bool isTransposed;
};

/// The matrices of which op() gives the transposes of those in `layout`.
inline Matrices toColumnMajor(const StridedLayout &layout) {
  int64_t count = layout.extents[0], rows = layout.extents[1], columns = layout.extents[2];
  // The stride of a single matrix, row or column means nothing, but cuBLASLt still checks it.
  int64_t stride = count > 1 ? layout.strides[0] : 0;
  if (columns == 1 || layout.strides[2] == 1)
    return {columns, rows, rows > 1 ? layout.strides[1] : columns, count, stride, false};
  return {rows, columns, layout.strides[2], count, stride, true};
}

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUBLAS_PRODUCT_H
