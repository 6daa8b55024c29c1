//===- EmitLoops.cpp - Turns a kernel's tensor ops into loops -------------===//

#include "../Generator/Loops.h"
#include "Anchors.h"

#include "ngdialect/Conversion/GpuPasses.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUEMITLOOPSPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

static bool hasNarrowIndices(func::FuncOp kernel) {
  // Threads and padding go somewhat beyond a tensor's end.
  constexpr int64_t kMaxElementCount = 1 << 30;
  auto isSmall = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return !tensor || (tensor.hasStaticShape() && tensor.getNumElements() <= kMaxElementCount);
  };
  auto check = [&](Operation *op) {
    // An index from data must not wrap around into the valid range.
    bool comesFromData = isa<arith::IndexCastOp>(op) && op->getResultTypes().front().isIndex();
    return WalkResult(success(!comesFromData && llvm::all_of(op->getOperandTypes(), isSmall)));
  };
  return !kernel.walk(check).wasInterrupted();
}

namespace {
struct GpuEmitLoopsPass final : ng::impl::GpuEmitLoopsPassBase<GpuEmitLoopsPass> {
  using Base::Base;
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    std::optional<GpuTarget> target = GpuTarget::parse(arch, kernel.getLoc());
    if (!target)
      return signalPassFailure();
    if (isScheduled(kernel))
      return;
    if (hasNarrowIndices(kernel))
      kernel->setAttr(kNarrowIndicesAttr, UnitAttr::get(&getContext()));
    Method method = Method::Direct;
    if (target->isCuda() && (allowsTf32 || fastMath))
      method = allowsTf32 ? Method::Tf32 : Method::Split;

    auto emit = [&](GraphBuilder &b, LoopEmitter &emitter, Operation *anchor) {
      if (!anchor)
        return emitter.storeAllResults();
      TypeSwitch<Operation *>(anchor)
          .Case<gen::AttentionOp, gen::ContractionOp, gen::DepthwiseOp, gen::LstmOp>(
              [&](auto op) { emitKernel({b, emitter, *target, method}, op); })
          .Default(
              [&](auto) { emitter.fail("the GPU's generator has no kernel for this anchor"); });
    };
    if (failed(emitKernelBody(kernel, gen::isAnchor, emit)))
      signalPassFailure();
  }
};
} // namespace
