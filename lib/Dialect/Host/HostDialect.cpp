//===- HostDialect.cpp - The host program ---------------------------------===//

#include "ngdialect/Dialect/Host/HostDialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ng::host;

#include "ngdialect/Dialect/Host/HostDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "ngdialect/Dialect/Host/HostTypes.cpp.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/Host/HostOps.cpp.inc"

void HostDialect::initialize() {
  addTypes<BufferType>();
  addOperations<
#define GET_OP_LIST
#include "ngdialect/Dialect/Host/HostOps.cpp.inc"
      >();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!symbols.lookupNearestSymbolFrom<FunctionOpInterface>(*this, getKernel()))
    return emitOpError() << "cannot find the kernel " << getKernel();
  return success();
}
