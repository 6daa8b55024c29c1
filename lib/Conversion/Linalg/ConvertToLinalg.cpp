//===- ConvertToLinalg.cpp - The pass from ng to linalg -------------------===//

#include "LinalgBuilder.h"

#include "ngdialect/Conversion/Passes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CONVERTTOLINALGPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

Type ng::getStorageType(Type elementType) {
  if (auto integer = dyn_cast<IntegerType>(elementType))
    return IntegerType::get(integer.getContext(), std::max(8u, integer.getWidth()));
  return elementType;
}

StorageTypeConverter::StorageTypeConverter() {
  addConversion([](Type type) { return type.isUnsignedInteger() ? getStorageType(type) : type; });
  addConversion([](TensorType type) { return type.clone(getStorageType(type.getElementType())); });
  // Ops of other dialects keep the types that they had.
  auto castElements = [](OpBuilder &builder, Type type, ValueRange inputs, Location loc) -> Value {
    auto from = dyn_cast<RankedTensorType>(inputs.front().getType());
    if (!from)
      return nullptr;
    Type elementType = cast<TensorType>(type).getElementType();
    if (elementType.isInteger(1))
      return arith::TruncIOp::create(builder, loc, type, inputs.front());
    if (from.getElementType().isInteger(1))
      return arith::ExtUIOp::create(builder, loc, type, inputs.front());
    return tensor::BitcastOp::create(builder, loc, type, inputs.front());
  };
  addSourceMaterialization(castElements);
  addTargetMaterialization(castElements);
}

void ng::populateToLinalgPatterns(const StorageTypeConverter &converter,
                                  RewritePatternSet &patterns) {
  LoweringTable table(converter, patterns);
  addAccumulationLowerings(table);
  addElementwiseLowerings(table);
  addMovementLowerings(table);
  addReductionLowerings(table);
}

namespace {
/// Gives a tensor op that does not look at the elements its storage types.
template <typename Op>
struct RetypeTensorOp final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;
  LogicalResult matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Type type = this->getTypeConverter()->convertType(op.getType());
    SmallVector<Value> operands = adaptor.getOperands();
    // A boolean scalar stays `i1`.
    if constexpr (std::is_same_v<Op, tensor::FromElementsOp>)
      for (Value &element : operands)
        if (element.getType().isInteger(1))
          element = arith::ExtUIOp::create(rewriter, op.getLoc(), rewriter.getI8Type(), element);
    if (type.isInteger(1)) {
      Value byte = Op::create(rewriter, op.getLoc(), TypeRange(rewriter.getI8Type()), operands);
      rewriter.replaceOpWithNewOp<arith::TruncIOp>(op, type, byte);
    } else {
      rewriter.replaceOpWithNewOp<Op>(op, TypeRange(type), operands);
    }
    return success();
  }
};

struct LowerCheckSize final : OpConversionPattern<CheckSizeOp> {
  using Base::Base;
  LogicalResult matchAndRewrite(CheckSizeOp op, OpAdaptor adaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Value holds =
        arith::CmpIOp::create(rewriter, op.getLoc(),
                              op.getAtMost() ? arith::CmpIPredicate::sle : arith::CmpIPredicate::eq,
                              adaptor.getLhs(), adaptor.getRhs());
    rewriter.replaceOpWithNewOp<cf::AssertOp>(op, holds, op.getMessage());
    return success();
  }
};
} // namespace

/// With no context to ask, a function counts its own calls in a global.
static void countCalls(func::FuncOp function, RewriterBase &rewriter) {
  SmallVector<CallIndexOp> reads;
  function.walk([&](CallIndexOp op) { reads.push_back(op); });
  if (reads.empty())
    return;
  GraphBuilder b(function.getLoc(), function);
  auto type = MemRefType::get({}, b.getI64Type());
  auto global = memref::GlobalOp::create(
      b, (function.getName() + ".calls").str(), b.getStringAttr("private"), type,
      b.getZeroAttr(RankedTensorType::get({}, b.getI64Type())), /*constant=*/false, nullptr);
  b.setInsertionPointToStart(&function.front());
  Value counter = b.make<memref::GetGlobalOp>(type, global.getName());
  Value count = b.make<memref::LoadOp>(counter);
  memref::StoreOp::create(b, b.make<arith::AddIOp>(count, b.make<arith::ConstantIntOp>(1, 64)),
                          counter);
  for (CallIndexOp read : reads)
    rewriter.replaceOp(read, count);
}

namespace {
struct ConvertToLinalgPass final : ng::impl::ConvertToLinalgPassBase<ConvertToLinalgPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    IRRewriter rewriter(context);
    getOperation()->walk([&](FusionOp fusion) { fusion.dissolve(rewriter); });
    getOperation()->walk([&](func::FuncOp function) { countCalls(function, rewriter); });

    StorageTypeConverter converter;
    ConversionTarget target(*context);
    target.addIllegalDialect<NgDialect>();
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addDynamicallyLegalOp<arith::SelectOp>([&](arith::SelectOp op) {
      return isa<TensorType>(op.getCondition().getType()) || converter.isLegal(op.getType());
    });
    target.addDynamicallyLegalOp<func::CallOp, func::ReturnOp, tensor::CastOp, tensor::DimOp,
                                 tensor::EmptyOp, tensor::ExtractOp, tensor::FromElementsOp>(
        [&](Operation *op) { return converter.isLegal(op); });
    target.addDynamicallyLegalOp<func::FuncOp>(
        [&](func::FuncOp op) { return converter.isSignatureLegal(op.getFunctionType()); });

    RewritePatternSet patterns(context);
    populateToLinalgPatterns(converter, patterns);
    patterns.add<LowerCheckSize, RetypeTensorOp<arith::SelectOp>, RetypeTensorOp<tensor::CastOp>,
                 RetypeTensorOp<tensor::DimOp>, RetypeTensorOp<tensor::EmptyOp>,
                 RetypeTensorOp<tensor::ExtractOp>, RetypeTensorOp<tensor::FromElementsOp>>(
        converter, context);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, converter);
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns, target);

    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyPartialConversion(getOperation(), target, std::move(patterns), config)))
      return signalPassFailure();

    // Upstream's tools do not know our attributes.
    getOperation()->walk([&](func::FuncOp function) {
      for (StringRef name : {NgDialect::kNameAttr, NgDialect::kDimsAttr}) {
        for (unsigned position : llvm::seq(function.getNumArguments()))
          function.removeArgAttr(position, name);
        for (unsigned position : llvm::seq(function.getNumResults()))
          function.removeResultAttr(position, rewriter.getStringAttr(name));
      }
    });
  }
};
} // namespace
