//===- Anchors.h - The kernel of each anchor ------------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H

#include "KernelBuilder.h"

#include "ngdialect/Dialect/Gen/GenDialect.h"

namespace mlir::ng::cpu {

void emitKernel(KernelBuilder &b, gen::AttentionOp op);
void emitKernel(KernelBuilder &b, gen::ContractionOp op);
void emitKernel(KernelBuilder &b, gen::DepthwiseOp op);
void emitKernel(KernelBuilder &b, gen::WinogradOp op);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ANCHORS_H
