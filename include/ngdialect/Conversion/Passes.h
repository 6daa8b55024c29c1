//===- Passes.h - Passes that lead out of ng ------------------------------===//

#ifndef NGDIALECT_CONVERSION_PASSES_H
#define NGDIALECT_CONVERSION_PASSES_H

#include "ngdialect/Dialect/Gen/GenDialect.h"
#include "ngdialect/Dialect/Host/HostDialect.h"
#include "ngdialect/Dialect/NgDialect.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Conversion/Passes.h.inc"

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_PASSES_H
