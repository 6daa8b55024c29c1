//===- Jam.cpp - Runs several iterations of a loop in step ----------------===//
//
// Upstream's unroll-and-jam shares only loops. A padded read is a branch, which must be shared too.
//
//===----------------------------------------------------------------------===//

#include "Jam.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ng;

namespace {
class Jammer {
public:
  Jammer(OpBuilder &builder, int64_t count) : b(builder), lanes(count) {}

  void copy(Operation &op);
  /// The copies of `values`, lane by lane.
  SmallVector<Value> lookUp(ValueRange values);
  /// The inverse of that.
  void define(ValueRange values, ValueRange copies);

private:
  bool areUniform(ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return llvm::all_equal(lookUp(value)); });
  }
  Value getUniform(Value value) { return lanes.front().lookupOrDefault(value); }
  void defineUniform(ValueRange values, ValueRange copies) {
    for (IRMapping &lane : lanes)
      lane.map(values, copies);
  }
  void copyBody(Block *from, Block *to);

  OpBuilder &b;
  SmallVector<IRMapping, 4> lanes;
};
} // namespace

SmallVector<Value> Jammer::lookUp(ValueRange values) {
  SmallVector<Value> copies;
  for (IRMapping &lane : lanes)
    for (Value value : values)
      copies.push_back(lane.lookupOrDefault(value));
  return copies;
}

void Jammer::define(ValueRange values, ValueRange copies) {
  for (auto [number, lane] : llvm::enumerate(lanes))
    lane.map(values, copies.slice(number * values.size(), values.size()));
}

void Jammer::copyBody(Block *from, Block *to) {
  OpBuilder::InsertionGuard guard(b);
  to->clear();
  b.setInsertionPointToEnd(to);
  for (Operation &op : from->without_terminator())
    copy(op);
  Operation *yield = from->getTerminator();
  scf::YieldOp::create(b, yield->getLoc(), lookUp(yield->getOperands()));
}

void Jammer::copy(Operation &op) {
  if (auto loop = dyn_cast<scf::ForOp>(op);
      loop && areUniform({loop.getLowerBound(), loop.getUpperBound(), loop.getStep()})) {
    auto shared = scf::ForOp::create(b, op.getLoc(), getUniform(loop.getLowerBound()),
                                     getUniform(loop.getUpperBound()), getUniform(loop.getStep()),
                                     lookUp(loop.getInitArgs()));
    shared->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    defineUniform(loop.getInductionVar(), shared.getInductionVar());
    define(loop.getRegionIterArgs(), shared.getRegionIterArgs());
    copyBody(loop.getBody(), shared.getBody());
    return define(loop.getResults(), shared.getResults());
  }
  if (auto branch = dyn_cast<scf::IfOp>(op); branch && areUniform(branch.getCondition())) {
    SmallVector<Type> types;
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      llvm::append_range(types, branch.getResultTypes());
    auto shared = scf::IfOp::create(b, op.getLoc(), types, getUniform(branch.getCondition()),
                                    /*withElseRegion=*/branch.elseBlock() != nullptr);
    copyBody(branch.thenBlock(), shared.thenBlock());
    if (branch.elseBlock())
      copyBody(branch.elseBlock(), shared.elseBlock());
    return define(branch.getResults(), shared.getResults());
  }
  if (op.getNumRegions() == 0 && areUniform(op.getOperands()))
    return defineUniform(op.getResults(), b.clone(op, lanes.front())->getResults());
  for (IRMapping &lane : lanes)
    b.clone(op, lane);
}

SmallVector<Value> simt::jam(OpBuilder &builder, ArrayRef<Operation *> ops, Value variable,
                             Value first, int64_t step, int64_t count, Value result) {
  Jammer jammer(builder, count);
  jammer.define(variable, llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) -> Value {
                  return affine::AffineApplyOp::create(
                      builder, first.getLoc(), builder.getSingleDimShiftAffineMap(lane * step),
                      first);
                }));
  for (Operation *op : ops)
    jammer.copy(*op);
  return result ? jammer.lookUp(result) : SmallVector<Value>();
}
