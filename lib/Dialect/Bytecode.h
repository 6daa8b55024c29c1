//===- Bytecode.h - The version of the dialect in bytecode ----------------===//

#ifndef NGDIALECT_LIB_DIALECT_BYTECODE_H
#define NGDIALECT_LIB_DIALECT_BYTECODE_H

#include "ngdialect/Dialect/NgDialect.h"

namespace mlir::ng {

/// Makes bytecode carry the dialect's version, and makes readers refuse a newer one.
void addBytecodeInterface(NgDialect &dialect);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_DIALECT_BYTECODE_H
