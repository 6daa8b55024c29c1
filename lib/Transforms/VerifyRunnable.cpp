//===- VerifyRunnable.cpp - Rejects what cannot be run --------------------===//

#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ng {
#define GEN_PASS_DEF_VERIFYRUNNABLEPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

static bool isRunnableTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding())
    return false;
  auto integer = dyn_cast<IntegerType>(tensor.getElementType());
  if (!integer)
    return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(tensor.getElementType());
  return integer.isSignlessInteger(1) ||
         (!integer.isSigned() && llvm::is_contained({8u, 16u, 32u, 64u}, integer.getWidth()));
}

static LogicalResult verifySignature(func::FuncOp function) {
  for (BlockArgument input : function.getArguments()) {
    std::string name = getInputName(function, input.getArgNumber());
    if (isa<UnrankedTensorType>(input.getType()))
      return emitError(function.getLoc())
             << "input '" << name << "' has an unknown rank; give its shape with --input-shape";
    if (!isRunnableTensor(input.getType()))
      return emitError(function.getLoc())
             << "input '" << name << "' must be a tensor of ng's types, not " << input.getType();
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
    if (!isa<TensorType>(type))
      return emitError(function.getLoc()) << "output '" << getOutputName(function, position)
                                          << "' must be a tensor, not " << type;
  return success();
}

static LogicalResult verifyOp(Operation *op) {
  bool isScalarArithmetic = isa_and_present<arith::ArithDialect>(op->getDialect()) &&
                            llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>);
  // Canonicalization makes this of a branch that only passes tensors on.
  bool isChoice = isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger(1);
  if (!isScalarArithmetic && !isChoice && !isa_and_present<NgDialect>(op->getDialect()) &&
      !isa<func::ReturnOp, scf::ConditionOp, scf::ForOp, scf::IfOp, scf::WhileOp, scf::YieldOp,
           tensor::CastOp, tensor::DimOp, tensor::EmptyOp, tensor::ExtractOp,
           tensor::FromElementsOp>(op))
    return emitError(op->getLoc()) << "'" << op->getName() << "' cannot be run: a model is made of "
                                   << "ng ops, scf control flow and arith ops on scalars";
  for (Type type : op->getResultTypes())
    if (isa<ShapedType>(type) && !isRunnableTensor(type))
      return emitError(op->getLoc())
             << "a result must be a ranked tensor of ng's types, not " << type;
  return success();
}

namespace {
struct VerifyRunnablePass final : ng::impl::VerifyRunnablePassBase<VerifyRunnablePass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> function = getEntryFunction(getOperation());
    if (failed(function) || failed(verifySignature(*function)) ||
        function->getBody()
            .walk<WalkOrder::PreOrder>([](Operation *op) { return WalkResult(verifyOp(op)); })
            .wasInterrupted())
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
