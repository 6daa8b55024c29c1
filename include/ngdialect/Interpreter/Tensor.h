//===- Tensor.h - The interpreter's tensors -------------------------------===//

#ifndef NGDIALECT_INTERPRETER_TENSOR_H
#define NGDIALECT_INTERPRETER_TENSOR_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/BuiltinTypes.h"

#include <memory>

namespace mlir::ng {

/// Dense, row-major elements with a shape. Copies share the elements, so only the code that
/// allocated a tensor may write to it.
class Tensor {
public:
  /// Allocates elements with undefined values. Throws `std::bad_alloc`.
  Tensor(Type elementType, ArrayRef<int64_t> shape);

  /// Refers to `data`, which must outlive the tensor and its copies.
  static Tensor borrow(Type elementType, ArrayRef<int64_t> shape, const void *data);
  /// Refers to a constant's data where that is stored plainly, and else expands it.
  static Tensor fromElements(ElementsAttr elements);
  /// Makes a constant, which takes a share in the elements unless they are borrowed.
  ElementsAttr toElements() const;

  Type getElementType() const { return elementType; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getRank() const { return shape.size(); }
  int64_t getElementCount() const { return ShapedType::getNumElements(shape); }
  ArrayRef<char> getBytes() const;

  template <typename T = char>
  T *getData() const {
    return reinterpret_cast<T *>(data.get());
  }

  /// Whether nothing else can see the elements, which may therefore be overwritten.
  bool isSoleOwner() const { return data.use_count() == 1; }

  /// The same elements in another shape.
  Tensor reshape(ArrayRef<int64_t> newShape) const { return {elementType, newShape, data}; }

private:
  Tensor(Type elementType, ArrayRef<int64_t> shape, std::shared_ptr<char> data)
      : elementType(elementType), shape(shape), data(std::move(data)) {}

  Type elementType;
  SmallVector<int64_t> shape;
  /// Owns nothing if the elements are borrowed.
  std::shared_ptr<char> data;
};

} // namespace mlir::ng

#endif // NGDIALECT_INTERPRETER_TENSOR_H
