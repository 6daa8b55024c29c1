//===- Anchors.h - The kernel of each anchor on a GPU ---------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_ANCHORS_H
#define NGDIALECT_LIB_CONVERSION_GPU_ANCHORS_H

#include "WarpProduct.h"

#include "ngdialect/Dialect/Gen/GenDialect.h"

namespace mlir::ng::simt {

/// What an anchor needs to make its KernelBuilder, once it has chosen a number of threads.
struct KernelSite {
  GraphBuilder &builder;
  LoopEmitter &emitter;
  const GpuTarget &target;
  /// For `f32` products that may use tensor cores.
  Method method;

  KernelBuilder start(Value anchor, int64_t threadCount) const {
    return {builder, emitter, target, anchor, threadCount};
  }
};

/// A size, or a guess at it.
inline int64_t estimateSize(ArrayRef<int64_t> shape) {
  constexpr int64_t kTypicalFactor = 16;
  return llvm::accumulate(shape, int64_t(1), [](int64_t product, int64_t size) {
    return product * (ShapedType::isDynamic(size) ? kTypicalFactor : size);
  });
}

void emitKernel(const KernelSite &site, gen::AttentionOp op);
void emitKernel(const KernelSite &site, gen::ContractionOp op);
void emitKernel(const KernelSite &site, gen::DepthwiseOp op);
void emitKernel(const KernelSite &site, gen::LstmOp op);

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_ANCHORS_H
