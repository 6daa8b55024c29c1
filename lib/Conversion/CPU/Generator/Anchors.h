//===- Anchors.h - The kernel of each anchor ------------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H

#include "KernelBuilder.h"

#include "ngdialect/Dialect/CPU/CpuDialect.h"

namespace mlir::ng::cpu {

void emitKernel(KernelBuilder &b, AttentionOp op);
void emitKernel(KernelBuilder &b, ContractionOp op);
void emitKernel(KernelBuilder &b, DepthwiseOp op);
void emitKernel(KernelBuilder &b, WinogradOp op);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H
