//===- Tensor.h - A tensor that owns its elements -------------------------===//

#ifndef NGDIALECT_DRIVER_TENSOR_H
#define NGDIALECT_DRIVER_TENSOR_H

#include "ngdialect/Runtime/TensorTypes.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ngdialect {

class Tensor {
public:
  /// Leaves the elements uninitialized.
  static llvm::Expected<Tensor> allocate(NgElementType type, Shape shape);

  llvm::MutableArrayRef<char> getBytes() { return storage->getBuffer(); }
  NgTensor getView() const { return {type, shape.size(), shape.data(), storage->getBufferStart()}; }

private:
  Tensor() = default;

  NgElementType type;
  llvm::SmallVector<int64_t> shape;
  std::unique_ptr<llvm::WritableMemoryBuffer> storage;
};

inline llvm::StringRef getBytes(const NgTensor &tensor) {
  return {static_cast<const char *>(tensor.data), *getByteCount(tensor.type, getShape(tensor))};
}

inline size_t getElementCount(const NgTensor &tensor) {
  return getBytes(tensor).size() / kElementTraits[tensor.type].size;
}

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_TENSOR_H
