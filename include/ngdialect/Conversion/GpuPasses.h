//===- GpuPasses.h - Passes that lead to GPU kernels ----------------------===//

#ifndef NGDIALECT_CONVERSION_GPUPASSES_H
#define NGDIALECT_CONVERSION_GPUPASSES_H

#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Dialect/Gen/GenDialect.h"
#include "ngdialect/Dialect/Host/HostDialect.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ng {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ngdialect/Conversion/GpuPasses.h.inc"

} // namespace mlir::ng

#endif // NGDIALECT_CONVERSION_GPUPASSES_H
