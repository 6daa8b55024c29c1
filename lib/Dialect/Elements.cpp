//===- Elements.cpp - The data of constant tensors ------------------------===//

#include "ngdialect/Dialect/Elements.h"

#include "ngdialect/Dialect/NgOps.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"

#include <atomic>

using namespace mlir;
using namespace mlir::ng;

/// Up to this size a constant is a plain attribute, which prints in place and compares by value.
constexpr size_t kMaxInlineByteCount = 256;
constexpr size_t kBlobAlignment = 64;

int64_t ng::getElementByteCount(Type elementType) {
  return llvm::divideCeil(elementType.getIntOrFloatBitWidth(), 8);
}

int64_t ng::getByteCount(ShapedType type) {
  return type.getNumElements() * getElementByteCount(type.getElementType());
}

std::string ng::getElementTypeName(Type elementType) {
  if (elementType.isInteger(1))
    return "bool";
  if (elementType.isBF16())
    return "bf16";
  char kind = isa<FloatType>(elementType) ? 'f' : elementType.isUnsignedInteger() ? 'u' : 'i';
  return kind + std::to_string(elementType.getIntOrFloatBitWidth());
}

static ElementsAttr makeInlineElements(RankedTensorType type, ArrayRef<char> data) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, ArrayRef<bool>(SmallVector<bool>(data)));
  return DenseElementsAttr::getFromRawBuffer(type, data);
}

ElementsAttr ng::makeElements(RankedTensorType type, ArrayRef<char> data) {
  if (data.size() <= kMaxInlineByteCount)
    return makeInlineElements(type, data);
  return makeElements(type, HeapAsmResourceBlob::allocateAndCopyWithAlign(data, kBlobAlignment));
}

ElementsAttr ng::makeElements(RankedTensorType type, AsmResourceBlob blob) {
  if (blob.getData().size() <= kMaxInlineByteCount)
    return makeInlineElements(type, blob.getData());
  // The blob manager searches linearly for a free name, so give it one that is free.
  static std::atomic<uint64_t> count;
  return DenseResourceElementsAttr::get(type, "weights" + std::to_string(count++), std::move(blob));
}

DenseElementsAttr ng::makeSplat(RankedTensorType type, double value) {
  Type elementType = type.getElementType();
  if (elementType.isInteger(1))
    return DenseElementsAttr::get(type, value != 0);
  if (isa<FloatType>(elementType))
    return DenseElementsAttr::get(type, FloatAttr::get(elementType, value));
  llvm::APSInt integer(elementType.getIntOrFloatBitWidth(), elementType.isUnsignedInteger());
  bool isExact = false;
  APFloat(value).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return DenseElementsAttr::get(type, ArrayRef<APInt>(integer));
}

ArrayRef<char> ng::getElementData(ElementsAttr elements, SmallVectorImpl<char> &storage) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    return resource.getData();
  auto dense = cast<DenseElementsAttr>(elements);
  storage.clear();
  if (dense.getElementType().isInteger(1)) {
    llvm::append_range(storage, dense.getValues<bool>());
    return storage;
  }
  if (!dense.isSplat())
    return dense.getRawData();
  for (int64_t count = dense.getNumElements(); count > 0; --count)
    llvm::append_range(storage, dense.getRawData());
  return storage;
}

std::optional<double> ng::getSplatValue(Value tensor) {
  while (tensor.getDefiningOp() && tensor.getDefiningOp()->hasTrait<Rearranges>())
    tensor = tensor.getDefiningOp()->getOperand(0);
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)))
    return std::nullopt;
  if (isa<FloatType>(splat.getElementType()))
    return splat.getSplatValue<FloatAttr>().getValueAsDouble();
  Type type = splat.getElementType();
  return splat.getSplatValue<APInt>().roundToDouble(!type.isUnsignedInteger() &&
                                                    !type.isInteger(1));
}
