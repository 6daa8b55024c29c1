//===- Tensor.cpp - A tensor that owns its elements -----------------------===//

#include "ngdialect/Driver/Tensor.h"

#include "llvm/Support/Alignment.h"

using namespace llvm;
using namespace ngdialect;

Expected<Tensor> Tensor::allocate(NgElementType type, Shape shape) {
  Tensor tensor;
  tensor.type = type;
  tensor.shape.assign(shape.begin(), shape.end());
  if (std::optional<size_t> size = getByteCount(type, shape))
    tensor.storage = WritableMemoryBuffer::getNewUninitMemBuffer(*size, "", Align(NG_ALIGNMENT));
  if (!tensor.storage)
    return createStringError("cannot allocate " + formatType(type, shape));
  return tensor;
}
