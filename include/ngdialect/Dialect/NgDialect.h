//===- NgDialect.h - The ng dialect and its attributes --------------------===//

#ifndef NGDIALECT_DIALECT_NGDIALECT_H
#define NGDIALECT_DIALECT_NGDIALECT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"

#include "ngdialect/Dialect/NgDialect.h.inc"
#include "ngdialect/Dialect/NgEnums.h.inc"

namespace mlir::ng {

/// How a window moves along one axis; see WindowAttr.
struct WindowAxis {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t dataDilation = 1;
  int64_t padBelow = 0;
  int64_t padAbove = 0;

  bool operator==(const WindowAxis &) const = default;
};

/// The model's own name for the node that `loc` came from, or an empty string.
StringRef getNodeName(Location loc);

} // namespace mlir::ng

#define GET_ATTRDEF_CLASSES
#include "ngdialect/Dialect/NgAttrs.h.inc"

#endif // NGDIALECT_DIALECT_NGDIALECT_H
