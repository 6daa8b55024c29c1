//===- EmitLoops.cpp - Turns a kernel's tensor ops into loops -------------===//

#include "Generator/Anchors.h"

#include "ngdialect/Conversion/Passes.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUEMITLOOPSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct CpuEmitLoopsPass final : ng::impl::CpuEmitLoopsPassBase<CpuEmitLoopsPass> {
  using Base::Base;
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    const CpuTarget *target = CpuTarget::find(cpu, kernel.getLoc());
    if (!target)
      return signalPassFailure();
    auto emit = [&](GraphBuilder &b, LoopEmitter &emitter, Operation *anchor) {
      if (!anchor)
        return emitter.storeAllResults();
      cpu::KernelBuilder builder(b, emitter, *target, anchor->getResult(0));
      TypeSwitch<Operation *>(anchor)
          .Case<gen::AttentionOp, gen::ContractionOp, gen::DepthwiseOp, gen::WinogradOp>(
              [&](auto op) { cpu::emitKernel(builder, op); })
          .Default(
              [&](auto) { emitter.fail("the CPU's generator has no kernel for this anchor"); });
    };
    if (failed(emitKernelBody(kernel, gen::isAnchor, emit)))
      signalPassFailure();
  }
};
} // namespace
