//===- Elements.h - The data of constant tensors --------------------------===//
//
// Outside attributes, tensor data is always dense and row-major, with one byte for each boolean.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_DIALECT_ELEMENTS_H
#define NGDIALECT_DIALECT_ELEMENTS_H

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace mlir::ng {

/// The bytes that one element takes.
int64_t getElementByteCount(Type elementType);

/// The bytes that a statically shaped tensor takes.
int64_t getByteCount(ShapedType type);

/// How users spell an element type: bool, i8, u8, f32 and so on.
std::string getElementTypeName(Type elementType);

/// Makes a constant from a copy of `data`. A large one becomes a resource, which keeps it out of
/// the context's uniquer.
ElementsAttr makeElements(RankedTensorType type, ArrayRef<char> data);

/// Makes a constant that takes over `blob`, and copies it only if it is small.
ElementsAttr makeElements(RankedTensorType type, AsmResourceBlob blob);

/// Makes a constant of which every element is `value`, converted as by `ng.convert`.
DenseElementsAttr makeSplat(RankedTensorType type, double value);

/// The data of a constant: in place where it is stored that way, and else expanded into `storage`.
ArrayRef<char> getElementData(ElementsAttr elements, SmallVectorImpl<char> &storage);

/// The one value in a splat constant, seen through ops that rearrange it.
std::optional<double> getSplatValue(Value tensor);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_ELEMENTS_H
