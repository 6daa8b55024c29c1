//===- HostDialect.h - The host program -----------------------------------===//

#ifndef NGDIALECT_DIALECT_HOST_HOSTDIALECT_H
#define NGDIALECT_DIALECT_HOST_HOSTDIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "ngdialect/Dialect/Host/HostDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "ngdialect/Dialect/Host/HostTypes.h.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/Host/HostOps.h.inc"

#endif // NGDIALECT_DIALECT_HOST_HOSTDIALECT_H
