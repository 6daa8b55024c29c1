//===- Reductions.cpp - Lowers ops with reduction loops -------------------===//

#include "LinalgBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;

/// The result over no elements.
static Value buildIdentity(ScalarBuilder &b, Combiner combiner) {
  if (b.isFloat() && combiner == Combiner::Max)
    return b.constant(-INFINITY);
  if (b.isFloat() && combiner == Combiner::Min)
    return b.constant(INFINITY);
  if (b.getElementType().isInteger(1))
    return b.constant(combiner == Combiner::Min);
  return arith::getIdentityValue(b.getReductionKind(combiner), b.getComputeType(), b, b.getLoc());
}

/// Lets a product and the sum that it is added to become one fused operation. This is allowed only
/// within a reduction: elsewhere, a value that is computed twice must come out the same.
static Value allowContraction(Value value) {
  if (auto op = value.getDefiningOp<arith::ArithFastMathInterface>();
      isa<FloatType>(value.getType()))
    op->setAttr(op.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(value.getContext(), arith::FastMathFlags::contract));
  return value;
}

static Value buildProduct(ScalarBuilder &b, Value lhs, Value rhs) {
  return allowContraction(arith::getReductionOp(b.getReductionKind(Combiner::Product), b,
                                                b.getLoc(), b.toComputeType(lhs),
                                                b.toComputeType(rhs)));
}

/// Combines `initial` with a `term` for each position of the loops that the last map leaves out.
static Value reduce(LinalgBuilder &b, ScalarBuilder &scalars, Combiner combiner, Value initial,
                    ValueRange inputs, ArrayRef<AffineMap> maps,
                    function_ref<Value(ScalarBuilder &, ValueRange)> term) {
  Type type = scalars.getElementType();
  auto accumulate = [&](OpBuilder &builder, ValueRange arguments) {
    ScalarBuilder s(b.getLoc(), builder, type);
    Value total = arith::getReductionOp(s.getReductionKind(combiner), s, s.getLoc(),
                                        arguments.back(), term(s, arguments.drop_back()));
    return SmallVector<Value>{combiner == Combiner::Sum ? allowContraction(total) : total};
  };
  Value result = b.generic(inputs, b.fill(b.getResultSizes(), initial), maps, accumulate).front();
  if (scalars.getComputeType() == getStorageType(type))
    return result;
  return b.generate(result, b.getMultiDimIdentityMap(getRank(result)),
                    [&](OpBuilder &builder, ValueRange totals) {
                      return ScalarBuilder(b.getLoc(), builder, type).toStorageType(totals[0]);
                    });
}

static ScalarBuilder getScalarBuilder(Operation *op, LinalgBuilder &b) {
  return {op->getLoc(), b, getElementType(op->getOperand(0))};
}

/// The maps of an input, and of a result that lacks its `axes`.
static SmallVector<AffineMap> getReductionMaps(LinalgBuilder &b, Value input,
                                               ArrayRef<int64_t> axes) {
  int64_t rank = getRank(input);
  return {b.getMultiDimIdentityMap(rank), b.getProjection(rank, getOtherAxes(rank, axes))};
}

static Value lowerReduction(ReductionOpInterface op, LinalgBuilder &b) {
  Value input = b.lookUp(op->getOperand(0));
  ScalarBuilder scalars = getScalarBuilder(op, b);
  return reduce(b, scalars, op.getCombiner(), buildIdentity(scalars, op.getCombiner()), input,
                getReductionMaps(b, input, op.getAxes()),
                [](ScalarBuilder &s, ValueRange x) { return s.toComputeType(x[0]); });
}

static Value lowerDot(DotOp op, LinalgBuilder &b) {
  // The loops are the result's axes, and then the contracted ones.
  int64_t rank = getRank(op), loopCount = rank + op.getContract();
  int64_t lhsOwn = getRank(op.getLhs()) - op.getContract();
  SmallVector<int64_t> lhs = getAxisRange(0, lhsOwn), rhs = getAxisRange(0, op.getBatch());
  llvm::append_range(lhs, llvm::seq(rank, loopCount));
  llvm::append_range(rhs, llvm::seq(rank, loopCount));
  llvm::append_range(rhs, llvm::seq(lhsOwn, rank));
  ScalarBuilder scalars = getScalarBuilder(op, b);
  return reduce(b, scalars, Combiner::Sum, scalars.constant(0),
                {b.lookUp(op.getLhs()), b.lookUp(op.getRhs())},
                {b.getProjection(loopCount, lhs), b.getProjection(loopCount, rhs),
                 b.getProjection(loopCount, getAxisRange(0, rank))},
                [](ScalarBuilder &s, ValueRange x) { return buildProduct(s, x[0], x[1]); });
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

static Value lowerPool(PoolOpInterface op, LinalgBuilder &b) {
  Value input = b.lookUp(op->getOperand(0));
  int64_t rank = getRank(input), loopCount = rank;
  SmallVector<WindowAxis> axes = op.getWindow().getAxes(rank);
  SmallVector<AffineExpr> positions;
  SmallVector<int64_t> windowSizes;
  for (const auto &[number, axis, size] : llvm::enumerate(axes, op.getSizes())) {
    positions.push_back(b.getAffineDimExpr(number) * axis.stride);
    if (size == 1)
      continue;
    positions.back() = positions.back() + b.getAffineDimExpr(loopCount++) * axis.dilation;
    windowSizes.push_back(size);
  }

  ScalarBuilder scalars = getScalarBuilder(op, b);
  Combiner combiner = isa<MaxPoolOp>(op) ? Combiner::Max : Combiner::Sum;
  Value initial = buildIdentity(scalars, combiner);
  if (auto type = dyn_cast<FloatType>(scalars.getElementType()); type && combiner == Combiner::Max)
    initial = scalars.constant(-APFloat::getLargest(type.getFloatSemantics()).convertToDouble());
  // As in upstream's pools, an operand that is never read gives the window's loops their sizes.
  Value window = b.make<tensor::EmptyOp>(windowSizes, initial.getType());
  return reduce(
      b, scalars, combiner, initial, window,
      {b.getProjection(loopCount, getAxisRange(rank, loopCount)),
       b.getProjection(loopCount, getAxisRange(0, rank))},
      [&](ScalarBuilder &s, ValueRange) {
        return buildPaddedRead(
            s, s.getLoc(), input, axes, {positions}, initial,
            [&](OpBuilder &builder, Value element) {
              return ScalarBuilder(s.getLoc(), builder, s.getElementType()).toComputeType(element);
            });
      });
}

static Value lowerConvolution(ConvolutionOp op, LinalgBuilder &b) {
  // The loops are the result's axes, and then the filters' axes after the first.
  Value input = b.lookUp(op.getInput()), filters = b.lookUp(op.getFilters());
  int64_t rank = getRank(input), loopCount = 2 * rank - 1;
  int64_t channelAxis = op.getChannelsLast() ? rank - 1 : 1,
          firstSpatial = op.getChannelsLast() ? 1 : 2;
  SmallVector<WindowAxis> axes(rank);
  SmallVector<AffineExpr> positions(rank, b.getAffineDimExpr(0));
  for (auto [number, axis] : llvm::enumerate(op.getWindow().getAxes(rank - 2))) {
    axes[firstSpatial + number] = axis;
    positions[firstSpatial + number] = b.getAffineDimExpr(firstSpatial + number) * axis.stride +
                                       b.getAffineDimExpr(rank + 1 + number) * axis.dilation;
  }
  positions[channelAxis] = b.getAffineDimExpr(rank);
  SmallVector<Value> symbols;
  auto toExpr = [&](OpFoldResult size) {
    if (std::optional<int64_t> constant = getConstantIntValue(size))
      return b.getAffineConstantExpr(std::max<int64_t>(*constant, 1));
    symbols.push_back(cast<Value>(size));
    return b.getAffineSymbolExpr(symbols.size() - 1);
  };
  if (op.getGroups() > 1) {
    AffineExpr filtersPerGroup = toExpr(
        b.computeSize(b.getAffineSymbolExpr(0).floorDiv(op.getGroups()), b.getSize(filters, 0)));
    AffineExpr group = b.getAffineDimExpr(channelAxis).floorDiv(filtersPerGroup);
    positions[channelAxis] = positions[channelAxis] + group * toExpr(b.getSize(filters, 1));
  }

  SmallVector<int64_t> filterLoops{channelAxis};
  llvm::append_range(filterLoops, llvm::seq(rank, loopCount));
  ScalarBuilder scalars = getScalarBuilder(op, b);
  Value zero = scalars.constant(0), storedZero = scalars.toStorageType(zero);
  return reduce(
      b, scalars, Combiner::Sum, zero, filters,
      {b.getProjection(loopCount, filterLoops), b.getProjection(loopCount, getAxisRange(0, rank))},
      [&](ScalarBuilder &s, ValueRange weight) {
        Value element =
            buildPaddedRead(s, s.getLoc(), input, axes, {positions, symbols}, storedZero,
                            [](OpBuilder &, Value element) { return element; });
        return buildProduct(s, element, weight[0]);
      });
}

//===----------------------------------------------------------------------===//
// Ranking
//===----------------------------------------------------------------------===//

static Value buildPosition(ScalarBuilder &s, int64_t loop, Type type) {
  return s.make<arith::IndexCastOp>(type, s.make<linalg::IndexOp>(loop));
}

template <typename Op>
static Value lowerArgReduction(Op op, LinalgBuilder &b) {
  Value input = b.lookUp(op.getInput());
  ScalarBuilder scalars = getScalarBuilder(op, b);
  Value zero = b.make<arith::ConstantIntOp>(op.getIndexType(), 0);
  Sizes sizes = b.getResultSizes();
  SmallVector<AffineMap> maps = getReductionMaps(b, input, op.getAxis());
  maps.push_back(maps.back());
  auto keepBetter = [&](OpBuilder &builder, ValueRange x) {
    ScalarBuilder s(op.getLoc(), builder, scalars.getElementType());
    Value value = s.toComputeType(x[0]), bestPosition = x[1], best = x[2];
    Value position = buildPosition(s, op.getAxis(), op.getIndexType());
    Value wins = s.make<arith::OrIOp>(
        std::is_same_v<Op, ArgMaxOp> ? s.isLess(best, value) : s.isLess(value, best),
        s.make<arith::CmpIOp>(arith::CmpIPredicate::eq, position, zero));
    return SmallVector<Value>{s.select(wins, position, bestPosition), s.select(wins, value, best)};
  };
  return b
      .generic(input, {b.fill(sizes, zero), b.fill(sizes, scalars.constant(0))}, maps, keepBetter)
      .front();
}

/// Whether `lhs` sorts before `rhs` in ascending order, with NaN last.
static Value sortsBefore(ScalarBuilder &s, Value lhs, Value rhs) {
  if (!s.isFloat())
    return s.isLess(lhs, rhs);
  return s.make<arith::AndIOp>(s.make<arith::CmpFOp>(arith::CmpFPredicate::ULT, lhs, rhs),
                               s.isEqual(lhs, lhs));
}

Value ScalarBuilder::precedes(bool largest, bool tiesToLast, Value element, Value position,
                              Value other, Value otherPosition) {
  if (largest)
    std::swap(element, other);
  Value winsTie = make<arith::CmpIOp>(
      tiesToLast ? arith::CmpIPredicate::sgt : arith::CmpIPredicate::slt, position, otherPosition);
  return make<arith::OrIOp>(
      sortsBefore(*this, element, other),
      select(sortsBefore(*this, other, element), make<arith::ConstantIntOp>(0, 1), winsTie));
}

/// Counts each element's predecessors, which is quadratic but needs no control flow. Back ends that
/// have a sort use that instead.
static SmallVector<Value> lowerTopK(TopKOp op, LinalgBuilder &b) {
  Value input = b.lookUp(op.getInput());
  int64_t rank = getRank(input), axis = op.getAxis();
  Type type = getElementType(op.getInput()), indexType = op.getIndexType();
  // One more loop runs along the axis again, over the other elements.
  SmallVector<int64_t> loops = getAxisRange(0, rank);
  AffineMap own = b.getProjection(rank + 1, loops);
  loops[axis] = rank;
  AffineMap other = b.getProjection(rank + 1, loops);

  auto countPredecessors = [&](OpBuilder &builder, ValueRange x) {
    ScalarBuilder s(op.getLoc(), builder, type);
    Value precedes = s.precedes(op.getLargest(), op.getTiesToLast(), s.toComputeType(x[1]),
                                s.make<linalg::IndexOp>(rank), s.toComputeType(x[0]),
                                s.make<linalg::IndexOp>(axis));
    return SmallVector<Value>{
        s.make<arith::AddIOp>(x[2], s.make<arith::ExtUIOp>(indexType, precedes))};
  };
  Value zero = b.make<arith::ConstantIntOp>(indexType, 0);
  Value places = b.generic({input, input}, b.fill(b.getSizes(input), zero), {own, other, own},
                           countPredecessors)
                     .front();

  auto takePlace = [&](OpBuilder &builder, ValueRange x) {
    ScalarBuilder s(op.getLoc(), builder, indexType);
    Value isHere = s.isEqual(x[0], buildPosition(s, axis, indexType));
    return SmallVector<Value>{s.select(isHere, buildPosition(s, rank, indexType), x[2]),
                              s.select(isHere, x[1], x[3])};
  };
  Sizes sizes = b.getResultSizes();
  Value blank = b.make<arith::ConstantOp>(b.getZeroAttr(getStorageType(type)));
  return b.generic({places, input}, {b.fill(sizes, zero), b.fill(sizes, blank)},
                   {other, other, own, own}, takePlace);
}

void ng::addReductionLowerings(LoweringTable &table) {
  table.add<AllOp, AnyOp, MaxOp, MinOp, ProductOp, SumOp>(lowerReduction);
  table.add<MaxPoolOp, SumPoolOp>(lowerPool);
  table.add(lowerArgReduction<ArgMaxOp>);
  table.add(lowerArgReduction<ArgMinOp>);
  table.add(lowerConvolution);
  table.add(lowerDot);
  table.add(lowerTopK);
}
