//===- KernelAbi.cpp - Gives a kernel its calling convention --------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUKERNELABIPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static Value toBuffer(GraphBuilder &b, Value address, Type type) {
  // Nothing reads the descriptor's other fields.
  auto descriptor =
      MemRefDescriptor::poison(b, b.getLoc(), LLVMTypeConverter(b.getContext()).convertType(type));
  descriptor.setAlignedPtr(b, b.getLoc(), address);
  return UnrealizedConversionCastOp::create(b, type, Value(descriptor)).getResult(0);
}

/// Loads an index or a flat buffer from an array of NgWord.
static Value loadArgument(GraphBuilder &b, Value words, int32_t position, Type type) {
  Value address =
      b.make<LLVM::GEPOp>(words.getType(), b.getI64Type(), words, LLVM::GEPArg(position));
  if (type.isIndex())
    return b.make<arith::IndexCastOp>(type, b.make<LLVM::LoadOp>(b.getI64Type(), address));
  return toBuffer(b, b.make<LLVM::LoadOp>(words.getType(), address), type);
}

namespace {
struct CpuKernelAbiPass final : ng::impl::CpuKernelAbiPassBase<CpuKernelAbiPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    auto foralls = llvm::to_vector(kernel.getOps<scf::ForallOp>());
    if (foralls.size() != 1) {
      kernel.emitOpError("must have one scf.forall over its work items");
      return signalPassFailure();
    }

    Block &body = kernel.front();
    GraphBuilder b(kernel.getLoc(), &body.front());
    unsigned argumentCount = body.getNumArguments();
    Value words = body.addArgument(b.getType<LLVM::LLVMPointerType>(), b.getLoc());
    Value begin = body.addArgument(b.getIndexType(), b.getLoc());
    Value end = body.addArgument(b.getIndexType(), b.getLoc());
    Value scratch = body.addArgument(words.getType(), b.getLoc());
    Value start = body.addArgument(b.getIndexType(), b.getLoc());
    for (BlockArgument argument : body.getArguments().take_front(argumentCount))
      if (!argument.use_empty())
        argument.replaceAllUsesWith(
            loadArgument(b, words, argument.getArgNumber(), argument.getType()));
    body.eraseArguments(0, argumentCount);

    scf::ForallOp forall = foralls.front();
    Sizes counts = forall.getMixedUpperBound();
    b.setInsertionPoint(forall);
    auto items = scf::ForOp::create(b, begin, end, b.make<arith::ConstantIndexOp>(1));
    b.setInsertionPointToStart(items.getBody());
    SmallVector<Value> tiles(counts.size());
    Value rest = items.getInductionVar();
    for (size_t axis = counts.size() - 1; axis > 0; --axis) {
      tiles[axis] = b.make<arith::RemUIOp>(rest, b.asValue(counts[axis]));
      rest = b.make<arith::DivUIOp>(rest, b.asValue(counts[axis]));
    }
    tiles.front() = rest;
    IRRewriter rewriter(&getContext());
    rewriter.eraseOp(forall.getTerminator());
    rewriter.inlineBlockBefore(forall.getBody(), items.getBody()->getTerminator(), tiles);
    rewriter.eraseOp(forall);

    kernel.walk([&](gen::ScratchOp op) {
      b.setInsertionPoint(op);
      Value address = b.make<LLVM::GEPOp>(scratch.getType(), b.getI8Type(), scratch,
                                          LLVM::GEPArg(op.getOffset()));
      rewriter.replaceOp(op, toBuffer(b, address, op.getType()));
    });
    kernel.walk([&](gen::StartsRangeOp op) {
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<arith::CmpIOp>(op, arith::CmpIPredicate::eq,
                                                 items.getInductionVar(), start);
    });

    b.setInsertionPoint(body.getTerminator());
    body.getTerminator()->setOperands(b.asValue(b.multiplySizes(counts)));
    kernel.setFunctionType(b.getFunctionType(body.getArgumentTypes(), b.getIndexType()));
  }
};
} // namespace
