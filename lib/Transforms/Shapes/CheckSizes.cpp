//===- CheckSizes.cpp - Inserts run-time size checks ----------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/SymbolicShapes.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CHECKSIZESPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
class SizeChecker {
public:
  void check(Operation *op);

private:
  bool isNeverNegative(AffineExpr size);
  bool dependsOnData(Value value);
  bool dependsOnData(AffineExpr size);
  void requireNoOverflow(Operation *op);
  void require(Operation *op, const SizeRequirement &requirement);
  void requireSameShape(Operation *op, Value expected, Value actual, StringRef message);

  SymbolicShapes shapes;
  /// The scalars so far that come from a tensor's elements, or from control flow.
  DenseSet<Value> dataScalars;
  /// The differences that each block has already checked, with whether they may be positive.
  DenseSet<std::tuple<Block *, AffineExpr, int>> checked;
};
} // namespace

bool SizeChecker::isNeverNegative(AffineExpr size) {
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size))
    return shapes.getSource(symbol.getPosition()).axis.has_value();
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(size))
    return isNeverNegative(binary.getLHS()) && isNeverNegative(binary.getRHS());
  return getStaticSize(size) >= 0;
}

bool SizeChecker::dependsOnData(Value value) {
  if (isa<RankedTensorType>(value.getType()))
    return llvm::any_of(shapes.getShape(value),
                        [&](AffineExpr size) { return dependsOnData(size); });
  return dataScalars.contains(value) ||
         (isa<BlockArgument>(value) && isa<scf::WhileOp>(value.getParentBlock()->getParentOp()));
}

bool SizeChecker::dependsOnData(AffineExpr size) {
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(size))
    return dependsOnData(binary.getLHS()) || dependsOnData(binary.getRHS());
  auto symbol = dyn_cast<AffineSymbolExpr>(size);
  if (!symbol)
    return false;
  auto [value, axis] = shapes.getSource(symbol.getPosition());
  if (!axis)
    return dependsOnData(value);
  return !isa<BlockArgument>(value) || !isa<func::FuncOp>(value.getParentBlock()->getParentOp());
}

/// Sizes from the inputs' shapes are bounded by the caller's memory. Those from data are not, and
/// a count of elements or bytes that wrapped around would pass the other checks.
void SizeChecker::requireNoOverflow(Operation *op) {
  AffineExpr limit = getAffineConstantExpr(kMaxElementCount, op->getContext());
  for (Value operand : op->getOperands())
    if (operand.getType().isIndex() && dependsOnData(operand))
      require(op, {shapes.getSize(operand), limit, /*atMost=*/true,
                   "a size or an offset of {} is above the limit of {}"});
  for (Value result : op->getResults()) {
    if (!getKnownRank(result) || !dependsOnData(result))
      continue;
    AffineExpr count = getAffineConstantExpr(1, op->getContext());
    SymbolicShape shape = shapes.getShape(result);
    llvm::partition(shape, llvm::IsaPred<AffineConstantExpr>);
    for (AffineExpr size : shape) {
      if (!getStaticSize(size) && count != 0)
        require(op, {size, limit.floorDiv(count), /*atMost=*/true,
                     "a size of {} makes the tensor too large: the limit is {}"});
      count = count * size;
    }
  }
}

void SizeChecker::require(Operation *op, const SizeRequirement &requirement) {
  AffineExpr slack = SymbolicShapes::normalize(requirement.rhs - requirement.lhs);
  if (requirement.atMost ? isNeverNegative(slack) : slack == 0)
    return;
  if (!checked.insert({op->getBlock(), slack, requirement.atMost}).second)
    return;
  GraphBuilder b(op->getLoc(), op);
  Value lhs = b.asValue(shapes.materialize(b, op->getLoc(), requirement.lhs));
  Value rhs = b.asValue(shapes.materialize(b, op->getLoc(), requirement.rhs));
  CheckSizeOp::create(b, lhs, rhs, requirement.message, requirement.atMost);
}

void SizeChecker::requireSameShape(Operation *op, Value expected, Value actual, StringRef message) {
  if (!getKnownRank(expected) || getKnownRank(expected) != getKnownRank(actual))
    return;
  for (auto [lhs, rhs] : llvm::zip_equal(shapes.getShape(expected), shapes.getShape(actual)))
    require(op, {lhs, rhs, /*atMost=*/false, message.str()});
}

void SizeChecker::check(Operation *op) {
  if (!hasRankedOperands(op))
    return;
  if (isa<ShapeRulesOpInterface, tensor::EmptyOp>(op))
    requireNoOverflow(op);
  else if (isa<tensor::ExtractOp>(op) || op->getNumRegions() > 0 ||
           llvm::any_of(op->getOperands(), [&](Value value) { return dependsOnData(value); }))
    dataScalars.insert_range(op->getResults());

  if (isa<ShapeRulesOpInterface>(op)) {
    ShapeRules rules(op->getContext());
    (void)rules.read(op);
    for (SizeRequirement requirement : rules.getRequirements()) {
      requirement.lhs = shapes.translate(requirement.lhs, rules);
      requirement.rhs = shapes.translate(requirement.rhs, rules);
      require(op, requirement);
    }
    return;
  }

  AffineExpr zero = getAffineConstantExpr(0, op->getContext());
  if (auto cast = dyn_cast<tensor::CastOp>(op)) {
    requireSameShape(op, cast.getSource(), cast.getResult(), "a size of {} cannot be cast to {}");
  } else if (auto empty = dyn_cast<tensor::EmptyOp>(op)) {
    for (AffineExpr size : shapes.getShape(empty))
      require(op, {zero, size, /*atMost=*/true, "a size must be at least {}, but is {}"});
  } else if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    for (auto [value, size] :
         llvm::zip_equal(extract.getIndices(), shapes.getShape(extract.getTensor()))) {
      AffineExpr index = shapes.getSize(value);
      require(op, {zero, index, /*atMost=*/true, "an index must be at least {}, but is {}"});
      require(op, {index, size - 1, /*atMost=*/true, "index {} is past the last, which is {}"});
    }
  } else if (auto loop = dyn_cast<scf::ForOp>(op->getParentOp()); loop && isa<scf::YieldOp>(op)) {
    for (auto [initial, next] : llvm::zip(loop.getInitArgs(), op->getOperands()))
      requireSameShape(op, initial, next,
                       "a loop must keep its tensors' shapes, but a size of {} became {}");
  }
}

namespace {
struct CheckSizesPass final : ng::impl::CheckSizesPassBase<CheckSizesPass> {
  void runOnOperation() override {
    SizeChecker checker;
    getOperation().getBody().walk([&](Operation *op) { checker.check(op); });
  }
};
} // namespace
