//===- ExpandMath.cpp - Polynomials for common functions ------------------===//

#include "ngdialect/Conversion/Passes.h"

#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct CpuExpandMathPass final : ng::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    // Upstream's other approximations lose accuracy on large or subnormal arguments.
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return llvm::is_contained({math::ErfOp::getOperationName(), math::ExpOp::getOperationName(),
                                 math::TanhOp::getOperationName()},
                                name);
    });
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
