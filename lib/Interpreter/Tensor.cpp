//===- Tensor.cpp - The interpreter's tensors -----------------------------===//

#include "ngdialect/Interpreter/Tensor.h"

#include "Views.h"

#include "ngdialect/Dialect/Elements.h"

#include <cstdlib>

using namespace mlir;
using namespace mlir::ng;

constexpr uint64_t kAlignment = 64;

/// Avoids `new`, whose failure LLVM's tools turn into an abort.
static std::shared_ptr<char> allocate(Type elementType, ArrayRef<int64_t> shape) {
  uint64_t byteCount = getElementByteCount(elementType);
  for (uint64_t size : shape)
    byteCount = llvm::SaturatingMultiply(byteCount, size);
  void *data = byteCount < uint64_t(PTRDIFF_MAX)
                   ? std::aligned_alloc(kAlignment, llvm::alignTo(byteCount + 1, kAlignment))
                   : nullptr;
  if (!data)
    throw std::bad_alloc();
  return {static_cast<char *>(data), std::free};
}

Tensor::Tensor(Type elementType, ArrayRef<int64_t> shape)
    : Tensor(elementType, shape, allocate(elementType, shape)) {}

Tensor Tensor::borrow(Type elementType, ArrayRef<int64_t> shape, const void *data) {
  char *bytes = static_cast<char *>(const_cast<void *>(data));
  return {elementType, shape, std::shared_ptr<char>(std::shared_ptr<char>(), bytes)};
}

Tensor Tensor::fromElements(ElementsAttr elements) {
  ShapedType type = elements.getShapedType();
  if (auto splat = dyn_cast<SplatElementsAttr>(elements); splat && type.getNumElements() > 1) {
    Tensor result(type.getElementType(), type.getShape());
    fill(result, fromElements(splat.resizeSplat(type.clone(ArrayRef<int64_t>()))));
    return result;
  }
  SmallVector<char> expanded;
  ArrayRef<char> bytes = getElementData(elements, expanded);
  if (bytes.data() != expanded.data())
    return borrow(type.getElementType(), type.getShape(), bytes.data());
  Tensor result(type.getElementType(), type.getShape());
  llvm::copy(bytes, result.getData());
  return result;
}

ElementsAttr Tensor::toElements() const {
  auto type = RankedTensorType::get(shape, elementType);
  if (data.use_count() == 0)
    return makeElements(type, getBytes());
  auto release = [share = data](void *, size_t, size_t) mutable { share.reset(); };
  return makeElements(type,
                      UnmanagedAsmResourceBlob::allocateWithAlign(getBytes(), kAlignment, release));
}

ArrayRef<char> Tensor::getBytes() const {
  return ArrayRef(data.get(), getElementCount() * getElementByteCount(elementType));
}
