//===- Views.h - Strided copies, which all data movement comes down to ----===//

#ifndef NGDIALECT_LIB_INTERPRETER_VIEWS_H
#define NGDIALECT_LIB_INTERPRETER_VIEWS_H

#include "ngdialect/Interpreter/Tensor.h"

namespace mlir::ng {

/// Evenly spaced elements of a tensor, which must outlive the view.
struct View {
  /// All of `tensor`.
  View(const Tensor &tensor);

  /// Along each axis, `sizes` elements that start at `offsets` and lie `steps` apart.
  View slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) const;
  View transpose(ArrayRef<int64_t> permutation) const;
  View broadcast(ArrayRef<int64_t> newShape, ArrayRef<int64_t> newAxes) const;

  char *data;
  Type elementType;
  SmallVector<int64_t> shape;
  /// In bytes. A stride may be zero or negative.
  SmallVector<int64_t> strides;
};

/// Copies between views of one shape that do not overlap.
void copyElements(const View &source, const View &target);

/// Sets every element to the only one of `scalar`.
void fill(const Tensor &target, const Tensor &scalar);

/// The tensor with its axes reordered, which is a copy unless the order is unchanged.
Tensor transpose(const Tensor &tensor, ArrayRef<int64_t> permutation);

/// Fills `target` with `value`, and then puts element `i` of `source` at `below + i * spacing`
/// along each axis, if that lies inside.
void pad(const Tensor &source, const Tensor &value, ArrayRef<int64_t> below,
         ArrayRef<int64_t> spacing, const Tensor &target);

/// Visits the indices of `shape` in row-major order.
void forEachIndex(ArrayRef<int64_t> shape, function_ref<void(ArrayRef<int64_t>)> visit);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_INTERPRETER_VIEWS_H
