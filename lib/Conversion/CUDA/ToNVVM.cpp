//===- ToNVVM.cpp - Lowers kernels for NVIDIA's GPUs ----------------------===//
//
// Upstream's pass calls NVIDIA's libdevice, which is part of a toolkit that users need not have.
//
//===----------------------------------------------------------------------===//

#include "../GPU/MathFunctions.h"
#include "../GPU/ThreadBlock.h"

#include "ngdialect/Conversion/GpuPasses.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUTONVVMPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static void callMathFunction(Operation *op, gpu::GPUModuleOp module) {
  StringRef name = simt::getMathFunctionName(op);
  if (name.empty())
    return;
  IRRewriter rewriter(op);
  Type type = op->getResultTypes().front();
  LLVM::LLVMFuncOp function =
      *LLVM::lookupOrCreateFn(rewriter, module, (name + (type.isF32() ? "f" : "")).str(),
                              llvm::to_vector(op->getOperandTypes()), type);
  rewriter.replaceOpWithNewOp<LLVM::CallOp>(op, function, op->getOperands());
}

/// An exact division branches. A reciprocal and one step of Newton's method come close to it.
static void expandApproximateDivision(arith::DivFOp op) {
  if (!bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::afn))
    return;
  GraphBuilder b(op.getLoc(), op);
  auto constant = [&](float value) { return b.make<arith::ConstantOp>(b.getF32FloatAttr(value)); };
  Value inverse = b.make<arith::DivFOp>(constant(1), op.getRhs(), arith::FastMathFlags::afn);
  Value quotient = b.make<arith::MulFOp>(op.getLhs(), inverse);
  // An infinite divisor would make the rest NaN.
  Value divisor =
      b.make<arith::MinNumFOp>(op.getRhs(), constant(std::numeric_limits<float>::max()));
  Value rest = b.make<math::FmaOp>(b.make<arith::NegFOp>(divisor), quotient, op.getLhs());
  op.replaceAllUsesWith(b.make<math::FmaOp>(rest, inverse, quotient));
  op.erase();
}

/// LLVM takes its intrinsic to touch no memory, and so would be free to move loads before it.
static void keepAccessesBehind(NVVM::GriddepcontrolOp op) {
  if (op.getKind() != NVVM::GridDepActionKind::wait)
    return;
  IRRewriter(op).replaceOpWithNewOp<LLVM::InlineAsmOp>(
      op, Type(), ValueRange(), "griddepcontrol.wait;", "~{memory}", /*has_side_effects=*/true,
      /*is_align_stack=*/false, LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
      /*operand_attrs=*/nullptr);
}

static LogicalResult lower(gpu::GPUFuncOp kernel) {
  MLIRContext *context = kernel.getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  if (kernel->removeAttr(simt::kNarrowIndicesAttr)) {
    options.overrideIndexBitwidth(32);
    // A constant term can then become the offset of a load or a store.
    kernel.walk([](arith::AddIOp op) {
      if (op.getType().isIndex())
        op.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
    });
  }
  LLVMTypeConverter converter(context, options);
  configureGpuToNVVMTypeConverter(converter);
  converter.addConversion(
      [&](nvgpu::DeviceAsyncTokenType) { return IntegerType::get(context, 32); });

  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  // These take precedence over the calls of libdevice among the patterns for the gpu dialect.
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateNVGPUToNVVMConversionPatterns(converter, patterns);
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  target.addLegalOp<UnrealizedConversionCastOp>();
  return applyFullConversion(kernel, target, std::move(patterns));
}

namespace {
struct GpuToNVVMPass final : ng::impl::GpuToNVVMPassBase<GpuToNVVMPass> {
  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    for (auto kernel : llvm::to_vector(module.getOps<gpu::GPUFuncOp>())) {
      kernel.walk([&](Operation *op) { callMathFunction(op, module); });
      kernel.walk(expandApproximateDivision);
      kernel.walk(keepAccessesBehind);
      if (failed(lower(kernel)))
        return signalPassFailure();
    }
    // Upstream defines shared memory as an array of no bytes, whose elements LLVM takes for
    // distinct.
    for (auto shared : module.getOps<LLVM::GlobalOp>())
      shared.setLinkage(LLVM::Linkage::External);
    SmallVector<UnrealizedConversionCastOp> casts;
    module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
    reconcileUnrealizedCasts(casts);
  }
};
} // namespace
