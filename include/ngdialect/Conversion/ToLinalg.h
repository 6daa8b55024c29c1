//===- ToLinalg.h - Patterns from ng to linalg ----------------------------===//

#ifndef NGDIALECT_CONVERSION_TOLINALG_H
#define NGDIALECT_CONVERSION_TOLINALG_H

#include "mlir/Transforms/DialectConversion.h"

namespace mlir::ng {

/// How an element is stored: as a signless integer, and a boolean as `i8`, because a vector load
/// from a `memref` of `i1` would read bits.
Type getStorageType(Type elementType);

/// Gives tensors their storage types.
class StorageTypeConverter : public TypeConverter {
public:
  StorageTypeConverter();
};

/// Lowers every primitive that makes a tensor.
void populateToLinalgPatterns(const StorageTypeConverter &converter, RewritePatternSet &patterns);

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_TOLINALG_H
