//===- LinalgBuilder.cpp - What the lowerings to linalg share -------------===//

#include "LinalgBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// ScalarBuilder
//===----------------------------------------------------------------------===//

arith::AtomicRMWKind ScalarBuilder::getReductionKind(Combiner combiner) const {
  using Kind = arith::AtomicRMWKind;
  switch (combiner) {
  case Combiner::Sum:
    return isFloat() ? Kind::addf : Kind::addi;
  case Combiner::Product:
    return isFloat() ? Kind::mulf : Kind::muli;
  case Combiner::Max:
    return isFloat() ? Kind::maxnumf : isUnsigned() ? Kind::maxu : Kind::maxs;
  case Combiner::Min:
    return isFloat() ? Kind::minnumf : isUnsigned() ? Kind::minu : Kind::mins;
  }
  llvm_unreachable("unknown combiner");
}

Type ScalarBuilder::getComputeType() const {
  return isa<Float16Type, BFloat16Type>(elementType) ? Float32Type::get(getContext())
                                                     : getStorageType(elementType);
}

Value ScalarBuilder::toComputeType(Value stored) {
  Type type = getComputeType();
  return stored.getType() == type ? stored : make<arith::ExtFOp>(type, stored);
}

Value ScalarBuilder::toStorageType(Value computed) {
  Type type = getStorageType(elementType);
  if (computed.getType() == type)
    return computed;
  return isFloat() ? make<arith::TruncFOp>(type, computed) : make<arith::ExtUIOp>(type, computed);
}

Value ScalarBuilder::constant(double value) {
  Type type = getComputeType();
  return make<arith::ConstantOp>(isFloat() ? TypedAttr(getFloatAttr(type, value))
                                           : getIntegerAttr(type, int64_t(value)));
}

Value ScalarBuilder::select(Value condition, Value onTrue, Value onFalse) {
  return make<arith::SelectOp>(condition, onTrue, onFalse);
}

Value ScalarBuilder::isEqual(Value lhs, Value rhs) {
  return isFloat() ? make<arith::CmpFOp>(arith::CmpFPredicate::OEQ, lhs, rhs)
                   : make<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs);
}

Value ScalarBuilder::isLess(Value lhs, Value rhs) {
  if (isFloat())
    return make<arith::CmpFOp>(arith::CmpFPredicate::OLT, lhs, rhs);
  return make<arith::CmpIOp>(isUnsigned() ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt,
                             lhs, rhs);
}

/// Rounds toward zero and saturates, with 0 for NaN.
static Value convertFloatToInteger(ScalarBuilder &b, Value value, IntegerType type,
                                   bool isUnsigned) {
  unsigned width = type.getWidth();
  auto integer = [&](const APInt &bits) { return b.make<arith::ConstantIntOp>(type, bits); };
  Value lowest = integer(isUnsigned ? APInt::getZero(width) : APInt::getSignedMinValue(width));
  Value highest = integer(isUnsigned ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width));
  // Both limits are powers of two or zero, so the float holds them exactly.
  double limit = std::ldexp(1.0, isUnsigned ? width : width - 1);
  Value result =
      isUnsigned ? b.make<arith::FPToUIOp>(type, value) : b.make<arith::FPToSIOp>(type, value);
  result = b.select(b.isLess(b.constant(isUnsigned ? 0 : -limit), value), result, lowest);
  result = b.select(b.isLess(value, b.constant(limit)), result, highest);
  return b.select(b.isEqual(value, value), result, integer(APInt::getZero(width)));
}

Value ScalarBuilder::convert(Value value, Type target) {
  ScalarBuilder to(getLoc(), *this, target);
  Type type = to.getComputeType();
  if (target.isInteger(1))
    return select(isEqual(value, constant(0)), to.constant(0), to.constant(1));
  if (isFloat() && !to.isFloat())
    return convertFloatToInteger(*this, value, cast<IntegerType>(type), to.isUnsigned());
  return convertScalarToDtype(*this, getLoc(), value, type, isUnsigned());
}

//===----------------------------------------------------------------------===//
// LinalgBuilder
//===----------------------------------------------------------------------===//

Value LinalgBuilder::lookUp(Value operand) {
  return operands[llvm::find(op->getOperands(), operand) - op->operand_begin()];
}

RankedTensorType LinalgBuilder::getResultType(unsigned result) {
  return converter.convertType<RankedTensorType>(op->getResult(result).getType());
}

Sizes LinalgBuilder::getResultSizes(unsigned result) {
  ShapeRules rules(getContext());
  (void)rules.read(op);
  return llvm::map_to_vector(*rules.getResults()[result].shape, [&](AffineExpr size) {
    return buildSize(*this, getLoc(), size, [&](unsigned position) {
      auto [value, axis] = rules.getSources()[position];
      return axis ? asValue(getSize(lookUp(value), *axis)) : lookUp(value);
    });
  });
}

AffineMap LinalgBuilder::getProjection(int64_t loopCount, ArrayRef<int64_t> loops) {
  return getMultiDimIdentityMap(loopCount).getSubMap(SmallVector<unsigned>(loops));
}

ValueRange LinalgBuilder::generic(ValueRange inputs, ValueRange inits, ArrayRef<AffineMap> maps,
                                  Body body) {
  auto iterators = llvm::map_to_vector(llvm::seq(maps.back().getNumDims()), [&](unsigned loop) {
    return maps.back().isFunctionOfDim(loop) ? utils::IteratorType::parallel
                                             : utils::IteratorType::reduction;
  });
  return linalg::GenericOp::create(*this, inits.getTypes(), inputs, inits, maps, iterators,
                                   [&](OpBuilder &builder, Location loc, ValueRange arguments) {
                                     linalg::YieldOp::create(builder, loc,
                                                             body(builder, arguments));
                                   })
      .getResults();
}

Value LinalgBuilder::generate(ValueRange inputs, ArrayRef<AffineMap> inputMaps,
                              function_ref<Value(OpBuilder &, ValueRange)> body) {
  Value init = make<tensor::EmptyOp>(getResultSizes(), getResultType().getElementType());
  SmallVector<AffineMap> maps(inputMaps);
  maps.push_back(getMultiDimIdentityMap(getRank(init)));
  return generic(inputs, init, maps,
                 [&](OpBuilder &builder, ValueRange arguments) {
                   return SmallVector<Value>{body(builder, arguments.drop_back())};
                 })
      .front();
}

Value LinalgBuilder::fill(ArrayRef<OpFoldResult> shape, Value scalar) {
  return linalg::FillOp::create(*this, scalar, make<tensor::EmptyOp>(shape, scalar.getType()))
      .getResult(0);
}

static Value buildLoopIndex(OpBuilder &builder, Location loc, AffineExpr index,
                            ValueRange symbols) {
  if (auto loop = dyn_cast<AffineDimExpr>(index))
    return linalg::IndexOp::create(builder, loc, loop.getPosition());
  AffineMap map =
      AffineMap::inferFromExprList(ArrayRef<AffineExpr>(index), builder.getContext()).front();
  SmallVector<Value> loops;
  for (unsigned loop : llvm::seq(map.getNumDims()))
    if (map.isFunctionOfDim(loop))
      loops.push_back(linalg::IndexOp::create(builder, loc, loop));
  llvm::append_range(loops, symbols.take_front(map.getNumSymbols()));
  return affine::AffineApplyOp::create(builder, loc, compressUnusedDims(map), loops);
}

Value ng::buildPaddedRead(OpBuilder &builder, Location loc, Value tensor, ArrayRef<WindowAxis> axes,
                          const LoopIndices &where, Value absent,
                          function_ref<Value(OpBuilder &, Value)> present) {
  GraphBuilder b(loc, builder);
  Value isPresent;
  auto require = [&](arith::CmpIPredicate predicate, AffineExpr lhs, OpFoldResult rhs) {
    Value holds = b.make<arith::CmpIOp>(predicate, buildLoopIndex(b, loc, lhs, where.symbols),
                                        b.asValue(rhs));
    isPresent = isPresent ? b.make<arith::AndIOp>(isPresent, holds) : holds;
  };
  SmallVector<Value> indices;
  for (const auto &[number, axis, padded] : llvm::enumerate(axes, where.positions)) {
    AffineExpr position = padded - axis.padBelow, index = position.floorDiv(axis.dataDilation);
    if (axis.padBelow > 0)
      require(arith::CmpIPredicate::sge, position, b.getIndexAttr(0));
    if (axis.padAbove > 0)
      require(arith::CmpIPredicate::slt, index, b.getSize(tensor, number));
    if (axis.dataDilation > 1)
      require(arith::CmpIPredicate::eq, position % axis.dataDilation, b.getIndexAttr(0));
    indices.push_back(buildLoopIndex(b, loc, index, where.symbols));
  }
  auto read = [&](OpBuilder &builder) {
    return present(builder, tensor::ExtractOp::create(builder, loc, tensor, indices));
  };
  if (!isPresent)
    return read(b);
  return scf::IfOp::create(
             b, isPresent,
             [&](OpBuilder &builder, Location) {
               scf::YieldOp::create(builder, loc, read(builder));
             },
             [&](OpBuilder &builder, Location) { scf::YieldOp::create(builder, loc, absent); })
      .getResult(0);
}

//===----------------------------------------------------------------------===//
// LoweringTable
//===----------------------------------------------------------------------===//

namespace {
class TableLowering final : public ConversionPattern {
public:
  TableLowering(const TypeConverter &converter, MLIRContext *context, StringRef opName,
                LoweringTable::Lowering lowering)
      : ConversionPattern(converter, opName, /*benefit=*/1, context),
        lowering(std::move(lowering)) {}

  LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                ConversionPatternRewriter &rewriter) const override {
    if (!hasKnownRanks(op))
      return rewriter.notifyMatchFailure(op, "a rank is unknown");
    LinalgBuilder builder(op, operands, *getTypeConverter(), rewriter);
    SmallVector<Value> results = lowering(op, builder);
    for (auto [position, result] : llvm::enumerate(results))
      result = builder.castTo(result, builder.getResultType(position));
    rewriter.replaceOp(op, results);
    return success();
  }

private:
  LoweringTable::Lowering lowering;
};
} // namespace

void LoweringTable::add(StringRef opName, Lowering lowering) {
  patterns.add<TableLowering>(converter, patterns.getContext(), opName, std::move(lowering));
}
