//===- Elementwise.cpp - Lowers elementwise ops ---------------------------===//
//
// Each op supplies only a function on scalars of its compute type.
//
//===----------------------------------------------------------------------===//

#include "LinalgBuilder.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ng;

using ScalarFunction = Value (*)(ScalarBuilder &, ValueRange);

template <typename FloatOp, typename IntegerOp>
static Value byKind(ScalarBuilder &b, ValueRange x) {
  return b.isFloat() ? b.make<FloatOp>(x) : b.make<IntegerOp>(x);
}

template <typename Op>
static Value direct(ScalarBuilder &b, ValueRange x) {
  return b.make<Op>(x);
}

/// A function of real numbers, which takes integers by way of `f64`.
template <ScalarFunction function>
static Value real(ScalarBuilder &b, ValueRange x) {
  if (b.isFloat())
    return function(b, x);
  ScalarBuilder wide(b.getLoc(), b, b.getF64Type());
  auto reals =
      llvm::map_to_vector(x, [&](Value value) { return b.convert(value, b.getF64Type()); });
  return wide.convert(function(wide, reals), b.getElementType());
}

template <typename Op>
static Value rounding(ScalarBuilder &b, ValueRange x) {
  return b.isFloat() ? b.make<Op>(x) : x[0];
}

static Value negative(ScalarBuilder &b, ValueRange x) {
  return b.isFloat() ? b.make<arith::NegFOp>(x) : b.make<arith::SubIOp>(b.constant(0), x[0]);
}

static Value absolute(ScalarBuilder &b, ValueRange x) {
  return b.isUnsigned() ? x[0] : byKind<math::AbsFOp, math::AbsIOp>(b, x);
}

static Value sign(ScalarBuilder &b, ValueRange x) {
  Value zero = b.constant(0);
  Value notPositive = b.select(b.isLess(x[0], zero), b.constant(-1), zero);
  return b.select(b.isLess(zero, x[0]), b.constant(1), notPositive);
}

static Value maximum(ScalarBuilder &b, ValueRange x) {
  return b.select(b.isLess(x[1], x[0]), x[0], x[1]);
}

static Value minimum(ScalarBuilder &b, ValueRange x) {
  return b.select(b.isLess(x[0], x[1]), x[0], x[1]);
}

static Value relu(ScalarBuilder &b, ValueRange x) { return maximum(b, {x[0], b.constant(0)}); }

static Value logicalNot(ScalarBuilder &b, ValueRange x) {
  return b.select(b.isEqual(x[0], b.constant(0)), b.constant(1), b.constant(0));
}

static Value sigmoid(ScalarBuilder &b, ValueRange x) {
  Value one = b.constant(1);
  return b.make<arith::DivFOp>(one,
                               b.make<arith::AddFOp>(one, b.make<math::ExpOp>(negative(b, x))));
}

/// Replaces by 1 the divisors that can trap: 0, and -1 under the lowest integer.
static Value getSafeDivisor(ScalarBuilder &b, Value divisor) {
  Value traps = b.isEqual(divisor, b.constant(0));
  if (!b.isUnsigned())
    traps = b.make<arith::OrIOp>(traps, b.isEqual(divisor, b.constant(-1)));
  return b.select(traps, b.constant(1), divisor);
}

static Value divide(ScalarBuilder &b, ValueRange x) {
  if (b.isFloat())
    return b.make<arith::DivFOp>(x);
  Value divisor = getSafeDivisor(b, x[1]);
  Value quotient = b.isUnsigned() ? b.make<arith::DivUIOp>(x[0], divisor)
                                  : b.make<arith::DivSIOp>(x[0], divisor);
  // For 0 and -1, the product is the quotient.
  return b.select(b.isEqual(divisor, x[1]), quotient, b.make<arith::MulIOp>(x));
}

static Value remainder(ScalarBuilder &b, ValueRange x) {
  if (b.isFloat())
    return b.make<arith::RemFOp>(x);
  Value divisor = getSafeDivisor(b, x[1]);
  return b.isUnsigned() ? b.make<arith::RemUIOp>(x[0], divisor)
                        : b.make<arith::RemSIOp>(x[0], divisor);
}

template <arith::CmpFPredicate real, arith::CmpIPredicate withSign,
          arith::CmpIPredicate withoutSign>
static Value compare(ScalarBuilder &b, ValueRange x) {
  if (b.isFloat())
    return b.make<arith::CmpFOp>(real, x[0], x[1]);
  return b.make<arith::CmpIOp>(b.isUnsigned() ? withoutSign : withSign, x[0], x[1]);
}

/// Applies `function` to the stored elements of the op's operands.
static Value mapElements(Operation *op, LinalgBuilder &b,
                         function_ref<Value(OpBuilder &, ValueRange)> function) {
  auto inputs =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return b.lookUp(value); });
  SmallVector<AffineMap> maps(inputs.size(), b.getMultiDimIdentityMap(getRank(inputs[0])));
  return b.generate(inputs, maps, function);
}

static Value lowerElementwise(Operation *op, LinalgBuilder &b,
                              function_ref<Value(ScalarBuilder &, ValueRange)> function) {
  return mapElements(op, b, [&](OpBuilder &builder, ValueRange stored) {
    ScalarBuilder in(op->getLoc(), builder, getElementType(op->getOperand(0)));
    ScalarBuilder out(op->getLoc(), builder, getElementType(op->getResult(0)));
    auto computed =
        llvm::map_to_vector(stored, [&](Value value) { return in.toComputeType(value); });
    return out.toStorageType(function(in, computed));
  });
}

static Value lowerConvert(ConvertOp op, LinalgBuilder &b) {
  return lowerElementwise(
      op, b, [&](ScalarBuilder &b, ValueRange x) { return b.convert(x[0], op.getElementType()); });
}

static Value lowerBitcast(BitcastOp op, LinalgBuilder &b) {
  Type type = getStorageType(op.getElementType());
  return mapElements(op, b, [&](OpBuilder &builder, ValueRange x) {
    return builder.createOrFold<arith::BitcastOp>(op.getLoc(), type, x[0]);
  });
}

static Value lowerSelect(SelectOp op, LinalgBuilder &b) {
  return mapElements(op, b, [&](OpBuilder &builder, ValueRange x) {
    ScalarBuilder b(op.getLoc(), builder, builder.getI1Type());
    return b.select(b.isEqual(x[0], b.constant(0)), x[2], x[1]);
  });
}

void ng::addElementwiseLowerings(LoweringTable &table) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  static constexpr std::pair<StringLiteral, ScalarFunction> kFunctions[] = {
      {AbsOp::getOperationName(), absolute},
      {AcosOp::getOperationName(), real<direct<math::AcosOp>>},
      {AddOp::getOperationName(), byKind<arith::AddFOp, arith::AddIOp>},
      {AndOp::getOperationName(), direct<arith::AndIOp>},
      {AsinOp::getOperationName(), real<direct<math::AsinOp>>},
      {AtanOp::getOperationName(), real<direct<math::AtanOp>>},
      {CeilingOp::getOperationName(), rounding<math::CeilOp>},
      {CosOp::getOperationName(), real<direct<math::CosOp>>},
      {CoshOp::getOperationName(), real<direct<math::CoshOp>>},
      {DivideOp::getOperationName(), divide},
      {EqualOp::getOperationName(), compare<F::OEQ, I::eq, I::eq>},
      {ErfOp::getOperationName(), real<direct<math::ErfOp>>},
      {ExpOp::getOperationName(), real<direct<math::ExpOp>>},
      {FloorOp::getOperationName(), rounding<math::FloorOp>},
      {GreaterEqOp::getOperationName(), compare<F::OGE, I::sge, I::uge>},
      {GreaterOp::getOperationName(), compare<F::OGT, I::sgt, I::ugt>},
      {LessEqOp::getOperationName(), compare<F::OLE, I::sle, I::ule>},
      {LessOp::getOperationName(), compare<F::OLT, I::slt, I::ult>},
      {LogOp::getOperationName(), real<direct<math::LogOp>>},
      {MaximumOp::getOperationName(), maximum},
      {MinimumOp::getOperationName(), minimum},
      {MultiplyOp::getOperationName(), byKind<arith::MulFOp, arith::MulIOp>},
      {NegativeOp::getOperationName(), negative},
      {NotEqualOp::getOperationName(), compare<F::UNE, I::ne, I::ne>},
      {NotOp::getOperationName(), logicalNot},
      {OrOp::getOperationName(), direct<arith::OrIOp>},
      {PowerOp::getOperationName(), real<direct<math::PowFOp>>},
      {ReluOp::getOperationName(), relu},
      {RemainderOp::getOperationName(), remainder},
      {RoundOp::getOperationName(), rounding<math::RoundEvenOp>},
      {SigmoidOp::getOperationName(), real<sigmoid>},
      {SignOp::getOperationName(), sign},
      {SinOp::getOperationName(), real<direct<math::SinOp>>},
      {SinhOp::getOperationName(), real<direct<math::SinhOp>>},
      {SqrtOp::getOperationName(), real<direct<math::SqrtOp>>},
      {SubtractOp::getOperationName(), byKind<arith::SubFOp, arith::SubIOp>},
      {TanOp::getOperationName(), real<direct<math::TanOp>>},
      {TanhOp::getOperationName(), real<direct<math::TanhOp>>},
      {XorOp::getOperationName(), direct<arith::XOrIOp>},
  };
  for (auto [name, function] : kFunctions)
    table.add(name, [function](Operation *op, LinalgBuilder &b) {
      return SmallVector<Value>{lowerElementwise(op, b, function)};
    });
  table.add(lowerBitcast);
  table.add(lowerConvert);
  table.add(lowerSelect);
}
