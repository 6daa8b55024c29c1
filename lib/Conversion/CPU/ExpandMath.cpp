//===- ExpandMath.cpp - Polynomials for common functions ------------------===//

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <numbers>

namespace mlir::ng {
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// Upstream's polynomial takes a subnormal for the least normal number, so scale those up first.
static void scaleSubnormals(math::LogOp op) {
  Type type = op.getType();
  if (!getElementTypeOrSelf(type).isF32())
    return;
  GraphBuilder b(op.getLoc(), op);
  auto constant = [&](float value) {
    return createScalarOrSplatConstant(b, b.getLoc(), type, APFloat(value));
  };
  Value x = op.getOperand();
  Value isTiny = b.make<arith::CmpFOp>(arith::CmpFPredicate::OLT, x, constant(0x1p-126));
  op.setOperand(b.make<arith::SelectOp>(isTiny, b.make<arith::MulFOp>(x, constant(0x1p32)), x));
  Value excess = b.make<arith::SelectOp>(isTiny, constant(32 * std::numbers::ln2), constant(0));
  b.setInsertionPointAfter(op);
  Value result = b.make<arith::SubFOp>(op, excess);
  op.getResult().replaceAllUsesExcept(result, result.getDefiningOp());
}

namespace {
struct CpuExpandMathPass final : ng::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  void runOnOperation() override {
    getOperation().walk(scaleSubnormals);
    RewritePatternSet patterns(&getContext());
    // Upstream's other approximations lose accuracy on large arguments.
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return llvm::is_contained({math::ErfOp::getOperationName(), math::ExpOp::getOperationName(),
                                 math::LogOp::getOperationName(), math::TanhOp::getOperationName()},
                                name);
    });
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
