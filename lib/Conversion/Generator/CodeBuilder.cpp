//===- CodeBuilder.cpp - What generated kernels are written in ------------===//

#include "CodeBuilder.h"

#include "Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::gen;

CodeBuilder::CodeBuilder(GraphBuilder &builder, LoopEmitter &emitter, Type elementType)
    : elementType(elementType), b(builder), emitter(emitter) {
  b.getBlock()->getParentOp()->setAttr(kScheduledAttr, b.getUnitAttr());
}

Value CodeBuilder::getValue(Index index) {
  // Unrolled code then shares the variable part, and the rest goes into the instructions.
  Value offset = make<arith::ConstantIndexOp>(index.getOffset());
  if (!index.getVariable())
    return offset;
  Value variable = emitter.getScopes().materialize(index.getVariable());
  return index.getOffset() == 0 ? variable : make<arith::AddIOp>(variable, offset);
}

Indices CodeBuilder::getShape(Value tensor) {
  return llvm::to_vector_of<Index>(emitter.getShape(tensor));
}

Index CodeBuilder::divide(Index x, Index y) {
  if (y.getConstant() == 1)
    return x;
  // A dynamic size may be 0, and nothing then uses the quotient.
  return combine<arith::DivUIOp>(x, maximum(y, 1));
}

Indices CodeBuilder::delinearize(Index offset, ArrayRef<Index> shape) {
  Indices position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    bool isOutermost = multiplyAll(shape.take_front(axis)).getConstant() == 1;
    Index outer = isOutermost ? 0 : divide(offset, shape[axis]);
    // In this form, the quotients cancel when the position is linearized again.
    position[axis] = offset - outer * shape[axis];
    offset = outer;
  }
  return position;
}

Position CodeBuilder::locate(ArrayRef<AffineExpr> shape, Index row, Index column) {
  Indices position = delinearize(row, llvm::to_vector_of<Index>(shape.drop_back()));
  position.push_back(column);
  return llvm::map_to_vector(position, [&](Index index) { return index.getExpr(b.getContext()); });
}

Values CodeBuilder::loop(Index count, ValueRange initial,
                         function_ref<Values(Index, ValueRange)> body) {
  if (std::optional<int64_t> constant = count.getConstant(); constant && *constant <= 1)
    return *constant == 1 ? body(0, initial) : Values(initial);
  auto loop = scf::ForOp::create(b, getValue(0), getValue(count), getValue(1), initial,
                                 [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(b, body(getIndex(loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop.getResults();
}

void CodeBuilder::loop(Index count, function_ref<void(Index)> body) {
  loop(count, {}, [&](Index index, ValueRange) { return body(index), Values(); });
}

Values CodeBuilder::choose(Value condition, function_ref<Values()> onTrue,
                           function_ref<Values()> onFalse) {
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    return *constant ? onTrue() : onFalse();
  auto buildSide = [&](function_ref<Values()> side) {
    return [this, side](OpBuilder &, Location) { scf::YieldOp::create(b, side()); };
  };
  return scf::IfOp::create(b, condition, buildSide(onTrue), buildSide(onFalse)).getResults();
}

void CodeBuilder::when(Value condition, function_ref<void()> onTrue, function_ref<void()> onFalse) {
  auto run = [](function_ref<void()> side) {
    if (side)
      side();
    return Values();
  };
  choose(condition, [&] { return run(onTrue); }, [&] { return run(onFalse); });
}

std::optional<Address> CodeBuilder::find(Value tensor) {
  Value buffer = emitter.findBuffer(tensor);
  return buffer ? std::optional(Address{buffer}) : std::nullopt;
}

Value CodeBuilder::loadScalar(Address address) {
  return make<memref::LoadOp>(address.buffer, getValue(address.index));
}

Value CodeBuilder::scalar(double value) {
  return make<arith::ConstantOp>(b.getFloatAttr(elementType, value));
}
