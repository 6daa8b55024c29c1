//===- OpenCLPasses.h - Passes that lead from the gpu dialect to SPIR-V ---===//

#ifndef NGDIALECT_CONVERSION_OPENCLPASSES_H
#define NGDIALECT_CONVERSION_OPENCLPASSES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Conversion/OpenCLPasses.h.inc"

/// The symbol of one of OpenCL's math functions, all of whose arguments are `f32`, or all `f64`.
std::string mangleOpenCLMath(StringRef name, unsigned argumentCount, bool isF64);

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_OPENCLPASSES_H
