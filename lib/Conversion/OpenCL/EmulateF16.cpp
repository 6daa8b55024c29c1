//===- EmulateF16.cpp - Halves on devices that lack them ------------------===//

#include "../Generator/FloatsAsBits.h"

#include "ngdialect/Conversion/GpuTarget.h"
#include "ngdialect/Conversion/OpenCLPasses.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_EMULATEF16PASS
#include "ngdialect/Conversion/OpenCLPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

constexpr int64_t kHalfMantissaWidth = 10, kHalfBias = 15;
constexpr int64_t kHalfSign = 0x8000, kHalfInfinity = 0x7c00, kHalfNaN = 0x7e00;
/// The exponent of the least subnormal.
constexpr int kHalfLeastExponent = -24;

namespace {
/// Converts between halves and `f32` or `f64`, or vectors of them, before an op.
class HalfConverter {
public:
  HalfConverter(Operation *op, Type real)
      : b(op->getLoc(), op), real(real), element(cast<FloatType>(getElementTypeOrSelf(real))),
        width(element.getWidth()), mantissaWidth(element.getFPMantissaWidth() - 1),
        shift(mantissaWidth - kHalfMantissaWidth),
        bias(APFloat::semanticsMaxExponent(element.getFloatSemantics())),
        integer(with(b.getIntegerType(width))) {}

  Value extend(Value half) {
    Value bits = b.make<arith::ExtUIOp>(integer, b.make<arith::BitcastOp>(getHalfBits(), half));
    Value magnitude = apply<arith::AndIOp>(bits, kHalfSign - 1);
    Value moved = apply<arith::ShLIOp>(magnitude, shift);
    Value subnormal = b.make<arith::MulFOp>(b.make<arith::UIToFPOp>(real, magnitude),
                                            getPowerOfTwo(kHalfLeastExponent));
    Value result = chooseBelow(magnitude, 1 << kHalfMantissaWidth, getBits(subnormal),
                               apply<arith::AddIOp>(moved, getBiasChange()));
    result =
        chooseBelow(magnitude, kHalfInfinity, result, apply<arith::OrIOp>(moved, getInfinity()));
    Value sign = apply<arith::ShLIOp>(apply<arith::AndIOp>(bits, kHalfSign), width - 16);
    return b.make<arith::BitcastOp>(real, b.make<arith::OrIOp>(result, sign));
  }

  Value truncate(Value value) {
    Value bits = getBits(value), magnitude = apply<arith::AndIOp>(bits, llvm::maxIntN(width));
    // A tie carries only into an odd mantissa.
    Value isOdd = apply<arith::AndIOp>(apply<arith::ShRUIOp>(magnitude, shift), 1);
    Value rounded = apply<arith::AddIOp>(b.make<arith::AddIOp>(magnitude, isOdd),
                                         llvm::maxIntN(shift) - getBiasChange());
    Value normal = apply<arith::ShRUIOp>(rounded, shift);
    // The last bit of this number is worth the least subnormal, so adding it rounds.
    Value shifter = getPowerOfTwo(mantissaWidth + kHalfLeastExponent);
    Value shifted = b.make<arith::AddFOp>(b.make<arith::BitcastOp>(real, magnitude), shifter);
    Value result = chooseBelow(magnitude, getBiasChange() + (int64_t(1) << mantissaWidth),
                               b.make<arith::SubIOp>(getBits(shifted), getBits(shifter)), normal);
    result = chooseBelow(result, kHalfInfinity, result, getInteger(kHalfInfinity));
    result = chooseBelow(magnitude, getInfinity() + 1, result, getInteger(kHalfNaN));
    Value sign = apply<arith::AndIOp>(apply<arith::ShRUIOp>(bits, width - 16), kHalfSign);
    result = b.make<arith::TruncIOp>(getHalfBits(), b.make<arith::OrIOp>(result, sign));
    return b.make<arith::BitcastOp>(with(b.getF16Type()), result);
  }

private:
  Type with(Type other) const {
    auto vector = dyn_cast<VectorType>(real);
    return vector ? vector.clone(other) : other;
  }
  Type getHalfBits() { return with(b.getI16Type()); }
  int64_t getBiasChange() const { return (bias - kHalfBias) << mantissaWidth; }
  int64_t getInfinity() const { return (2 * bias + 1) << mantissaWidth; }

  Value getInteger(int64_t value) {
    return createScalarOrSplatConstant(b, b.getLoc(), integer,
                                       APInt(width, value, /*isSigned=*/true));
  }
  Value getPowerOfTwo(int exponent) {
    return createScalarOrSplatConstant(b, b.getLoc(), real,
                                       b.getFloatAttr(element, std::ldexp(1, exponent)).getValue());
  }
  Value getBits(Value value) { return b.make<arith::BitcastOp>(integer, value); }

  template <typename Op>
  Value apply(Value value, int64_t constant) {
    return b.make<Op>(value, getInteger(constant));
  }
  Value chooseBelow(Value value, int64_t bound, Value below, Value otherwise) {
    return b.make<arith::SelectOp>(
        b.make<arith::CmpIOp>(arith::CmpIPredicate::ult, value, getInteger(bound)), below,
        otherwise);
  }

  GraphBuilder b;
  Type real;
  FloatType element;
  int64_t width, mantissaWidth, shift, bias;
  Type integer;
};

struct EmulateF16Pass final : ng::impl::EmulateF16PassBase<EmulateF16Pass> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<GpuTarget> target = GpuTarget::parse(arch, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    if (target->hasF16)
      return;
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](arith::ExtFOp op) {
      if (getElementTypeOrSelf(op.getIn()).isF16())
        rewriter.replaceOp(op, HalfConverter(op, op.getType()).extend(op.getIn()));
    });
    getOperation().walk([&](arith::TruncFOp op) {
      if (getElementTypeOrSelf(op.getOut()).isF16())
        rewriter.replaceOp(op, HalfConverter(op, op.getIn().getType()).truncate(op.getIn()));
    });
    replaceFloatsWithBits(getOperation(), rewriter.getF16Type());
  }
};
} // namespace
