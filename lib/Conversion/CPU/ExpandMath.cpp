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

namespace {
/// Builds arithmetic before an op, at first on the floats or vectors that it gives.
class RealBuilder : public GraphBuilder {
public:
  explicit RealBuilder(Operation *op)
      : GraphBuilder(op->getLoc(), op), type(op->getResultTypes()[0]) {}

  /// The working type, with other elements.
  Type with(Type element) const {
    auto vector = dyn_cast<VectorType>(type);
    return vector ? vector.clone(element) : element;
  }
  void workIn(Type element) { type = with(element); }

  Value constant(double value) {
    return createScalarOrSplatConstant(*this, getLoc(), type,
                                       getFloatAttr(getElementTypeOrSelf(type), value).getValue());
  }

  /// The coefficients go from the highest power down.
  Value polynomial(Value x, ArrayRef<double> coefficients) {
    Value sum = constant(coefficients.front());
    for (double coefficient : coefficients.drop_front())
      sum = make<math::FmaOp>(sum, x, constant(coefficient));
    return sum;
  }

private:
  Type type;
};
} // namespace

/// `2^n e^r`. Upstream's form converts `n` to an integer, which is undefined for a NaN.
static void expandExp(math::ExpOp op) {
  if (!getElementTypeOrSelf(op).isF32())
    return;
  // Fitted from -ln(2) / 2 to ln(2), since `n` stops at 127.
  constexpr double kCoefficients[] = {
      0.00159066706, 0.00834704004, 0.0416271128, 0.166667297, 0.500001788, 1, 1};
  // Adding this rounds to an integer, and leaves its biased exponent in the lowest bits.
  constexpr float kShifter = 0x1.8p23 + 127;
  constexpr float kLn2High = std::numbers::ln2, kLn2Low = std::numbers::ln2 - kLn2High;
  RealBuilder b(op);
  auto limit = [&](arith::CmpFPredicate isBeyond, float bound, Value x) {
    return b.make<arith::SelectOp>(b.make<arith::CmpFOp>(isBeyond, b.constant(bound), x),
                                   b.constant(bound), x);
  };
  // At the lower limit the biased exponent is 0, so the result is 0 and never a slow subnormal.
  Value x =
      limit(arith::CmpFPredicate::OLT, 89, limit(arith::CmpFPredicate::OGT, -88, op.getOperand()));
  Value shifted =
      limit(arith::CmpFPredicate::OLT, kShifter + 127,
            b.make<math::FmaOp>(x, b.constant(std::numbers::log2e), b.constant(kShifter)));
  Value n = b.make<arith::SubFOp>(shifted, b.constant(kShifter));
  Value r = b.make<math::FmaOp>(n, b.constant(-kLn2Low),
                                b.make<math::FmaOp>(n, b.constant(-kLn2High), x));

  Type bits = b.with(b.getI32Type());
  Value exponent = b.make<arith::ShLIOp>(b.make<arith::BitcastOp>(bits, shifted),
                                         createScalarOrSplatConstant(b, b.getLoc(), bits, 23));
  op.replaceAllUsesWith(b.make<arith::MulFOp>(b.polynomial(r, kCoefficients),
                                              b.make<arith::BitcastOp>(op.getType(), exponent)));
  op.erase();
}

/// `x P(x^2) / Q(x^2)`, fitted for the least relative error, which takes a third of the
/// instructions of upstream's piecewise form.
static void expandErf(math::ErfOp op) {
  if (!getElementTypeOrSelf(op).isF32())
    return;
  constexpr double kNumerator[] = {2.0500861e-6, 2.84883572e-4, 3.76564311e-3,
                                   0.052748803,  0.190407038,   1.12837911};
  constexpr double kDenominator[] = {3.80917445e-5, 1.16254226e-3, 0.0149692688,
                                     0.114109352,   0.502076566,   1};
  // From here on, the nearest `f32` is 1.
  constexpr float kLimit = 3.92;
  RealBuilder b(op);
  Value x = op.getOperand(), square = b.make<arith::MulFOp>(x, x);
  Value ratio = b.make<arith::DivFOp>(b.make<arith::MulFOp>(x, b.polynomial(square, kNumerator)),
                                      b.polynomial(square, kDenominator));
  Value isSaturated =
      b.make<arith::CmpFOp>(arith::CmpFPredicate::OGT, square, b.constant(kLimit * kLimit));
  op.replaceAllUsesWith(
      b.make<arith::SelectOp>(isSaturated, b.make<math::CopySignOp>(b.constant(1), x), ratio));
  op.erase();
}

/// Subtracts a multiple of pi in `f64`, which stays accurate far beyond any real angle, and sums
/// the sine's series. A vector that holds an even larger number is left to the C library.
static void expandSineOrCosine(Operation *op) {
  if (!isa<math::CosOp, math::SinOp>(op) || !isa<VectorType>(op->getResultTypes()[0]) ||
      !getElementTypeOrSelf(op->getResult(0)).isF32())
    return;
  constexpr double kSeries[] = {
      1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1};
  constexpr double kPiLow = 1.2246467991473532e-16, kShifter = 0x1.8p52;
  RealBuilder b(op);
  Value angle = op->getOperand(0);
  Value isHuge = b.make<arith::CmpFOp>(arith::CmpFPredicate::OGT, b.make<math::AbsFOp>(angle),
                                       b.constant(0x1p40));
  auto branch = scf::IfOp::create(b, angle.getType(),
                                  b.make<vector::ReductionOp>(vector::CombiningKind::OR, isHuge),
                                  /*withElseRegion=*/true);
  op->replaceAllUsesWith(branch);
  op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, op->getResults());

  // cos(x) is sin(x + pi / 2), and each half turn flips the sign.
  b.setInsertionPointToEnd(branch.elseBlock());
  b.workIn(b.getF64Type());
  Value x = b.make<arith::ExtFOp>(b.with(b.getF64Type()), angle);
  Value phase = b.constant(isa<math::CosOp>(op) ? 0.5 : 0);
  Value shifted = b.make<arith::AddFOp>(
      b.make<math::FmaOp>(x, b.constant(std::numbers::inv_pi), phase), b.constant(kShifter));
  Value turns = b.make<arith::SubFOp>(b.make<arith::SubFOp>(shifted, b.constant(kShifter)), phase);
  Value r = b.make<math::FmaOp>(turns, b.constant(-kPiLow),
                                b.make<math::FmaOp>(turns, b.constant(-std::numbers::pi), x));
  Value sine = b.make<arith::MulFOp>(r, b.polynomial(b.make<arith::MulFOp>(r, r), kSeries));
  Value isOdd = b.make<arith::TruncIOp>(b.with(b.getI1Type()),
                                        b.make<arith::BitcastOp>(b.with(b.getI64Type()), shifted));
  Value result = b.make<arith::SelectOp>(isOdd, b.make<arith::NegFOp>(sine), sine);
  scf::YieldOp::create(b, b.make<arith::TruncFOp>(angle.getType(), result));
}

/// Upstream's polynomial takes a subnormal for the least normal number, so scale those up first.
static void scaleSubnormals(math::LogOp op) {
  if (!getElementTypeOrSelf(op).isF32())
    return;
  RealBuilder b(op);
  Value x = op.getOperand();
  Value isTiny = b.make<arith::CmpFOp>(arith::CmpFPredicate::OLT, x, b.constant(0x1p-126));
  op.setOperand(b.make<arith::SelectOp>(isTiny, b.make<arith::MulFOp>(x, b.constant(0x1p32)), x));
  Value excess = b.make<arith::SelectOp>(isTiny, b.constant(32 * std::numbers::ln2), b.constant(0));
  b.setInsertionPointAfter(op);
  Value result = b.make<arith::SubFOp>(op, excess);
  op.getResult().replaceAllUsesExcept(result, result.getDefiningOp());
}

namespace {
struct CpuExpandMathPass final : ng::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  void runOnOperation() override {
    getOperation().walk(expandErf);
    getOperation().walk(expandExp);
    getOperation().walk(expandSineOrCosine);
    getOperation().walk(scaleSubnormals);
    RewritePatternSet patterns(&getContext());
    // Upstream's other approximations are slower or less accurate.
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return llvm::is_contained({math::LogOp::getOperationName(), math::TanhOp::getOperationName()},
                                name);
    });
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
