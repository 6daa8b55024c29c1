//===- ExpandMath.cpp - Polynomials for common functions ------------------===//

#include "Loops.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <numbers>

namespace mlir::ng {
#define GEN_PASS_DEF_EXPANDMATHPASS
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

  /// Keeps NaN.
  Value clamp(Value x, double low, double high) {
    return limit(arith::CmpFPredicate::OLT, high, limit(arith::CmpFPredicate::OGT, low, x));
  }
  Value limit(arith::CmpFPredicate isBeyond, double bound, Value x) {
    return make<arith::SelectOp>(make<arith::CmpFOp>(isBeyond, constant(bound), x), constant(bound),
                                 x);
  }

  /// Splits `e^(sign x)` into `2^n` and `sign r`, where `|r|` is at most `ln(2) / 2` unless `n` is
  /// cut at 127, which `staysFinite` asks for. An `n` of -127 gives 0, never a slow subnormal.
  /// Upstream's form converts `n` to an integer, which is undefined for a NaN.
  std::pair<Value, Value> reduceExponent(Value x, double sign, bool staysFinite) {
    // Adding this rounds to an integer, and leaves its biased exponent in the lowest bits.
    constexpr float kShifter = 0x1.8p23 + 127;
    constexpr float kLn2High = std::numbers::ln2, kLn2Low = std::numbers::ln2 - kLn2High;
    Value shifted = make<math::FmaOp>(x, constant(sign * std::numbers::log2e), constant(kShifter));
    if (staysFinite)
      shifted = limit(arith::CmpFPredicate::OLT, kShifter + 127, shifted);
    Value n = make<arith::SubFOp>(shifted, constant(kShifter));
    Value r = make<math::FmaOp>(n, constant(-sign * kLn2Low),
                                make<math::FmaOp>(n, constant(-sign * kLn2High), x));
    Type bits = with(getI32Type());
    Value exponent = make<arith::ShLIOp>(make<arith::BitcastOp>(bits, shifted),
                                         createScalarOrSplatConstant(*this, getLoc(), bits, 23));
    return {make<arith::BitcastOp>(type, exponent), r};
  }

private:
  Type type;
};
} // namespace

static bool isOne(Value value) {
  if (auto splat = value.getDefiningOp<vector::BroadcastOp>())
    value = splat.getSource();
  return matchPattern(value, m_OneFloat());
}

/// `1 / (1 + e^-x)`. As `e^-r` is about `(E(r^2) - r) / (E(r^2) + r)`, one division serves both.
static void expandSigmoid(arith::DivFOp op) {
  auto sum = op.getRhs().getDefiningOp<arith::AddFOp>();
  if (!getElementTypeOrSelf(op).isF32() || !isOne(op.getLhs()) || !sum)
    return;
  bool isOneFirst = isOne(sum.getLhs());
  auto power = sum->getOperand(isOneFirst).getDefiningOp<math::ExpOp>();
  auto negated = power ? power.getOperand().getDefiningOp<arith::NegFOp>() : nullptr;
  if (!negated || !isOne(sum->getOperand(!isOneFirst)))
    return;
  // `r coth(r / 2)`, with the last term fitted to the range.
  constexpr double kEven[] = {-2.77016e-3, 1.0 / 6, 2};
  RealBuilder b(op);
  auto [scale, r] =
      b.reduceExponent(b.clamp(negated.getOperand(), -89, 88), -1, /*staysFinite=*/false);
  Value even = b.polynomial(b.make<arith::MulFOp>(r, r), kEven);
  Value plus = b.make<arith::AddFOp>(even, r), minus = b.make<arith::SubFOp>(even, r);
  op->setOperands({plus, b.make<math::FmaOp>(scale, minus, plus)});
  op.setFastmath(arith::FastMathFlags::afn);
}

static void expandExp(math::ExpOp op) {
  if (!getElementTypeOrSelf(op).isF32())
    return;
  // Fitted from -ln(2) / 2 to ln(2), since `n` stops at 127.
  constexpr double kCoefficients[] = {
      0.00159066706, 0.00834704004, 0.0416271128, 0.166667297, 0.500001788, 1, 1};
  RealBuilder b(op);
  bool canOverflow = !op->hasAttr(kAtMostZeroAttr);
  Value x = canOverflow ? b.clamp(op.getOperand(), -88, 89)
                        : b.limit(arith::CmpFPredicate::OGT, -88, op.getOperand());
  auto [scale, r] = b.reduceExponent(x, 1, /*staysFinite=*/canOverflow);
  op.replaceAllUsesWith(b.make<arith::MulFOp>(b.polynomial(r, kCoefficients), scale));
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
struct ExpandMathPass final : ng::impl::ExpandMathPassBase<ExpandMathPass> {
  void runOnOperation() override {
    DenseSet<Operation *> ownDivisions;
    getOperation().walk([&](arith::DivFOp op) { ownDivisions.insert(op); });
    getOperation().walk(expandErf);
    getOperation().walk(expandSigmoid);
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
    // A GPU's exact division branches, for operands that an approximation never has.
    getOperation().walk([&](arith::DivFOp op) {
      if (!ownDivisions.contains(op))
        op.setFastmath(arith::FastMathFlags::afn);
    });
  }
};
} // namespace
