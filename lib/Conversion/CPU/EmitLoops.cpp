//===- EmitLoops.cpp - Turns a kernel's tensor ops into loops -------------===//

#include "Generator/Anchors.h"
#include "LoopEmitter.h"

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
    if (!kernel.getBody().hasOneBlock() || kernel.getNumResults() == 0 ||
        !llvm::all_of(kernel.getResultTypes(), llvm::IsaPred<RankedTensorType>) ||
        failed(verifyCompatibleShapes(kernel.getResultTypes()))) {
      kernel.emitOpError("must be one block that returns tensors of one shape");
      return signalPassFailure();
    }
    Block &source = kernel.front(), &loops = kernel.getBody().emplaceBlock();
    GraphBuilder b(kernel.getLoc(), &loops, loops.end());
    LoopEmitter emitter(source, b);

    auto reversed = llvm::make_pointer_range(llvm::reverse(source));
    if (auto anchor = llvm::find_if(reversed, cpu::isAnchor); anchor != reversed.end()) {
      cpu::KernelBuilder builder(b, emitter, *target, (*anchor)->getResult(0));
      TypeSwitch<Operation *>(*anchor)
          .Case<cpu::AttentionOp, cpu::ContractionOp, cpu::DepthwiseOp, cpu::WinogradOp>(
              [&](auto op) { cpu::emitKernel(builder, op); });
    } else {
      emitter.storeAllResults();
    }
    if (emitter.hasFailed())
      return signalPassFailure();
    func::ReturnOp::create(b);
    source.erase();
    kernel.setFunctionType(FunctionType::get(&getContext(), loops.getArgumentTypes(), {}));
  }
};
} // namespace
