//===- Accumulation.cpp - Lowers ops whose steps build on earlier ones ----===//
//
// No structured op can read its own result, so these become loops over elements. Back ends that
// have kernels for them use those instead.
//
//===----------------------------------------------------------------------===//

#include "LinalgBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ng;

/// Passes a copy of the op's first operand through `update`, for each position from `begins` up to
/// the shape of `domain`.
static Value updateInLoops(Operation *op, LinalgBuilder &b, Value domain, ArrayRef<int64_t> begins,
                           function_ref<Value(ScalarBuilder &, ValueRange, Value)> update) {
  Value input = b.lookUp(op->getOperand(0));
  Value copy = b.generate(input, b.getMultiDimIdentityMap(getRank(input)),
                          [](OpBuilder &, ValueRange elements) { return elements.front(); });
  auto toValues = [&](ArrayRef<OpFoldResult> list) {
    return llvm::map_to_vector(list, [&](OpFoldResult index) { return b.asValue(index); });
  };
  SmallVector<Value> lower = toValues(b.getSizes(begins)), upper = toValues(b.getSizes(domain));
  SmallVector<Value> steps(begins.size(), b.asValue(b.getIndexAttr(1)));
  auto body = [&](OpBuilder &builder, Location loc, ValueRange position, ValueRange carried) {
    ScalarBuilder s(loc, builder, getElementType(op->getOperand(0)));
    return scf::ValueVector{update(s, position, carried.front())};
  };
  return scf::buildLoopNest(b, b.getLoc(), lower, upper, steps, copy, body).results.front();
}

Value ScalarBuilder::combine(Combiner combiner, Value total, Value element) {
  if (combiner == Combiner::Max)
    return select(isLess(total, element), element, total);
  if (combiner == Combiner::Min)
    return select(isLess(element, total), element, total);
  return arith::getReductionOp(getReductionKind(combiner), *this, getLoc(), total, element);
}

static Value lowerScatter(ScatterOp op, LinalgBuilder &b) {
  Value indices = b.lookUp(op.getIndices()), updates = b.lookUp(op.getUpdates());
  Value rowCount = b.asValue(b.getSize(b.lookUp(op.getInput()), 0));
  auto update = [&](ScalarBuilder &s, ValueRange position, Value result) {
    Value row = s.make<arith::IndexCastOp>(s.getIndexType(),
                                           s.make<tensor::ExtractOp>(indices, position[0]));
    SmallVector<Value> target{row, position[1]};
    auto branch = scf::IfOp::create(s, result.getType(),
                                    s.make<arith::CmpIOp>(arith::CmpIPredicate::ult, row, rowCount),
                                    /*withElseRegion=*/true);
    s.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(s, result);
    s.setInsertionPointToStart(branch.thenBlock());
    Value element = s.make<tensor::ExtractOp>(updates, position);
    if (op.getCombiner())
      element = s.combine(*op.getCombiner(), s.make<tensor::ExtractOp>(result, target), element);
    scf::YieldOp::create(s, s.make<tensor::InsertOp>(element, result, target));
    return Value(branch.getResult(0));
  };
  return updateInLoops(op, b, updates, {0, 0}, update);
}

static Value lowerCumulate(CumulateOp op, LinalgBuilder &b) {
  auto update = [&](ScalarBuilder &s, ValueRange position, Value result) {
    SmallVector<Value> previous = position;
    previous[1] = s.make<arith::SubIOp>(position[1], s.make<arith::ConstantIndexOp>(1));
    Value total = s.make<tensor::ExtractOp>(result, previous);
    total = s.combine(op.getCombiner(), total, s.make<tensor::ExtractOp>(result, position));
    return s.make<tensor::InsertOp>(total, result, position);
  };
  return updateInLoops(op, b, b.lookUp(op.getInput()), {0, 1, 0}, update);
}

void ng::addAccumulationLowerings(LoweringTable &table) {
  table.add(lowerScatter);
  table.add(lowerCumulate);
}
