//===- ToOpenCL.cpp - From the gpu dialect to LLVM IR for SPIR-V ----------===//

#include "../GPU/MathFunctions.h"
#include "../GPU/ThreadBlock.h"

#include "ngdialect/Conversion/OpenCLPasses.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToLLVMSPV/GPUToLLVMSPVPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Transforms/DialectConversion.h"

#include <format>

namespace mlir::ng {
#define GEN_PASS_DEF_GPUTOOPENCLPASS
#include "ngdialect/Conversion/OpenCLPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

std::string ng::mangleOpenCLMath(StringRef name, unsigned argumentCount, bool isF64) {
  return std::format("_Z{}{}{}", name.size(), name.str(),
                     std::string(argumentCount, isF64 ? 'd' : 'f'));
}

static Value callBuiltin(OpBuilder &b, Operation *replaced, StringRef symbol, ValueRange operands,
                         Type type) {
  LLVM::LLVMFuncOp function =
      *LLVM::lookupOrCreateFn(b, replaced->getParentOfType<gpu::GPUModuleOp>(), symbol,
                              llvm::to_vector(operands.getTypes()), type);
  function.setCConv(LLVM::CConv::SPIR_FUNC);
  auto call = LLVM::CallOp::create(b, replaced->getLoc(), function, operands);
  call.setCConv(LLVM::CConv::SPIR_FUNC);
  return call.getResult();
}

static void lowerMath(Operation *op) {
  // LLVM has no SPIR-V for this one intrinsic.
  StringRef name = isa<math::RoundEvenOp>(op) ? "rint" : simt::getMathFunctionName(op);
  if (name.empty())
    return;
  IRRewriter rewriter(op);
  Type type = op->getResult(0).getType();
  std::string symbol = mangleOpenCLMath(name, op->getNumOperands(), type.isF64());
  rewriter.replaceOp(op, callBuiltin(rewriter, op, symbol, op->getOperands(), type));
}

/// Upstream's pattern would have these return an index, which is not as wide in all kernels.
static void lowerId(Operation *op, StringRef symbol, gpu::Dimension dimension) {
  IRRewriter rewriter(op);
  Value axis = arith::ConstantIntOp::create(rewriter, op->getLoc(), int64_t(dimension), 32);
  rewriter.replaceOpWithNewOp<arith::IndexCastUIOp>(
      op, rewriter.getIndexType(), callBuiltin(rewriter, op, symbol, axis, rewriter.getI64Type()));
}

static void passSharedMemoryAsArgument(gpu::GPUFuncOp kernel) {
  IRRewriter rewriter(kernel);
  BlockArgument memory;
  kernel.walk([&](gpu::DynamicSharedMemoryOp op) {
    if (!memory) {
      // Only a static size makes a bare pointer.
      Type type = op.getType().clone({INT32_MAX});
      (void)kernel.insertArgument(kernel.getNumArguments(), type, nullptr, op.getLoc());
      memory = kernel.getArguments().back();
    }
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<memref::CastOp>(op, op.getType(), memory);
  });
}

static void requireSubgroupWidth(gpu::GPUFuncOp kernel) {
  kernel.walk([&](gpu::ShuffleOp op) {
    if (IntegerAttr width; matchPattern(op.getWidth(), m_Constant(&width)))
      kernel->setAttr(LLVM::LLVMFuncOp::getIntelReqdSubGroupSizeAttrName(
                          OperationName(LLVM::LLVMFuncOp::getOperationName(), kernel.getContext())),
                      width);
  });
}

static LogicalResult convertToLLVM(ArrayRef<Operation *> kernels, unsigned indexWidth) {
  if (kernels.empty())
    return success();
  MLIRContext *context = kernels.front()->getContext();
  LowerToLLVMOptions options(context);
  options.useBarePtrCallConv = true;
  options.overrideIndexBitwidth(indexWidth);
  LLVMTypeConverter converter(context, options);
  populateGpuMemorySpaceAttributeConversions(converter);

  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateGpuToLLVMSPVConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  return applyFullConversion(kernels, LLVMConversionTarget(*context), std::move(patterns));
}

namespace {
struct GpuToOpenCLPass final : ng::impl::GpuToOpenCLPassBase<GpuToOpenCLPass> {
  void runOnOperation() override {
    getOperation().walk(lowerMath);
    getOperation().walk(
        [](gpu::ThreadIdOp op) { lowerId(op, "_Z12get_local_idj", op.getDimension()); });
    getOperation().walk(
        [](gpu::BlockIdOp op) { lowerId(op, "_Z12get_group_idj", op.getDimension()); });
    SmallVector<Operation *> narrow, wide;
    for (gpu::GPUFuncOp kernel : getOperation().getOps<gpu::GPUFuncOp>()) {
      passSharedMemoryAsArgument(kernel);
      requireSubgroupWidth(kernel);
      (kernel->removeAttr(simt::kNarrowIndicesAttr) ? narrow : wide).push_back(kernel);
    }
    if (failed(convertToLLVM(narrow, 32)) || failed(convertToLLVM(wide, 64)))
      signalPassFailure();
  }
};
} // namespace
