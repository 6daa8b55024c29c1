//===- Numbers.h - The three types that all arithmetic is done in ---------===//
//
// Kernels load elements as `double`, `int64_t` or `uint64_t`, and store their results back, so each
// exists three times and not thirteen. Narrow integers wrap when they are stored. For `f32`, the
// basic operations round to the same value by way of `double` as they do directly.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_INTERPRETER_NUMBERS_H
#define NGDIALECT_LIB_INTERPRETER_NUMBERS_H

#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Interpreter/Tensor.h"

#include <concepts>

namespace mlir::ng {

/// Calls `visit.operator()<T>()` with the wide type that holds every value of `elementType`.
template <typename Visitor>
void visitWideType(Type elementType, Visitor visit) {
  if (isa<FloatType>(elementType))
    visit.template operator()<double>();
  else if (elementType.isUnsignedInteger())
    visit.template operator()<uint64_t>();
  else
    visit.template operator()<int64_t>();
}

/// Reads the elements from `begin` on, converted as by `ng.convert`.
template <typename T>
void load(const Tensor &tensor, int64_t begin, MutableArrayRef<T> values);

/// Writes the elements from `begin` on, converted as by `ng.convert`.
template <typename T>
void store(const Tensor &tensor, int64_t begin, ArrayRef<T> values);

/// Few enough elements to stay in the cache between loading and storing.
constexpr int64_t kChunkSize = 1024;

/// Visits the elements of `tensor` as ranges of at most kChunkSize.
inline void forEachChunk(const Tensor &tensor,
                         function_ref<void(int64_t begin, int64_t count)> visit) {
  for (int64_t begin = 0, end = tensor.getElementCount(); begin < end; begin += kChunkSize)
    visit(begin, std::min(kChunkSize, end - begin));
}

/// A range of a tensor's elements in a wide type.
template <typename T>
struct Chunk : SmallVector<T, kChunkSize> {
  Chunk(const Tensor &tensor, int64_t begin, int64_t count) {
    this->resize_for_overwrite(count);
    load<T>(tensor, begin, *this);
  }
};

/// Copies between tensors with as many elements, as `ng.convert` does.
void convert(const Tensor &source, const Tensor &target);

/// The tensor in its wide type, which is a copy unless it has that type already.
Tensor widen(const Tensor &tensor);

/// A tensor of the wide type of `elementType`, all of whose elements are `value` as converted to
/// `elementType`.
Tensor makeWideSplat(Type elementType, ArrayRef<int64_t> shape, double value);

/// The type in which arithmetic on `T` wraps.
template <typename T>
using Wrapping = std::conditional_t<std::integral<T>, uint64_t, T>;

template <typename T>
T combine(Combiner combiner, T total, T element) {
  switch (combiner) {
  case Combiner::Sum:
    return Wrapping<T>(total) + Wrapping<T>(element);
  case Combiner::Product:
    return Wrapping<T>(total) * Wrapping<T>(element);
  case Combiner::Max:
    return element > total ? element : total;
  case Combiner::Min:
    return element < total ? element : total;
  }
  llvm_unreachable("unknown combiner");
}

/// The sizes of `result[rows, columns] += lhs[rows, depth] * rhs[depth, columns]`.
struct MatrixProduct {
  int64_t rows, depth, columns;

  /// Multiplies one matrix of `lhs` by one of `rhs`, and adds that to one of `result`. Each tensor
  /// has a wide type, and is taken as a list of matrices that the number after it indexes.
  void accumulate(const Tensor &lhs, int64_t lhsMatrix, const Tensor &rhs, int64_t rhsMatrix,
                  const Tensor &result, int64_t resultMatrix) const;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_INTERPRETER_NUMBERS_H
