//===- CpuDialect.cpp - Kernels that the CPU's generator builds -----------===//

#include "ngdialect/Dialect/CPU/CpuDialect.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::ng::cpu;

#include "ngdialect/Dialect/CPU/CpuDialect.cpp.inc"

#define GET_OP_CLASSES
#include "ngdialect/Dialect/CPU/CpuOps.cpp.inc"

void CpuDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ngdialect/Dialect/CPU/CpuOps.cpp.inc"
      >();
}

std::optional<int64_t> mlir::ng::cpu::countRows(Value tensor, int64_t outerRank) {
  auto shape = cast<ShapedType>(tensor.getType()).getShape().drop_front(outerRank).drop_back();
  return ShapedType::isStaticShape(shape) ? std::optional(computeProduct(shape)) : std::nullopt;
}
