//===- ChannelsLast.cpp - Puts the channels last --------------------------===//
//
// One sweep in program order. An op that reads a tensor which is only a transposed view of a
// channels-last one is rebuilt to work on that one, and its result becomes such a view in turn.
// Views that nothing reads any more, and those that cancel, are left to canonicalization.
//
//===----------------------------------------------------------------------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CHANNELSLASTPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// Rebuilds one op in the layout that has axis 1 last.
class Rebuilder {
public:
  Rebuilder(Operation *op, int64_t rank) : b(op->getLoc(), op), order(getOtherAxes(rank, 1)) {
    order.push_back(1);
    position = invertPermutationVector(order);
  }

  /// The op's result in its usual layout, or null if it cannot be rebuilt.
  Value rebuild(Operation *op);

private:
  Value toLast(Value tensor) { return b.createOrFold<TransposeOp>(tensor, order); }
  Value fromLast(Value tensor) { return b.make<TransposeOp>(tensor, position); }

  template <typename List>
  auto permute(const List &list) {
    return applyPermutation(ArrayRef(list), order);
  }

  /// A copy of `op` that takes `operands`, and whose result has its axes in `resultOrder`.
  Operation *copy(Operation *op, ValueRange operands, ArrayRef<int64_t> resultOrder) {
    Operation *copy = b.clone(*op);
    copy->setOperands(operands);
    RankedTensorType type = getTensorType(op->getResult(0));
    copy->getResult(0).setType(type.clone(applyPermutation(type.getShape(), resultOrder)));
    return copy;
  }

  SmallVector<Value> operandsToLast(Operation *op) {
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) { return toLast(operand); });
  }

  Value rebuildPool(PoolOpInterface op);
  Value rebuildReduction(ReductionOpInterface op);

  GraphBuilder b;
  /// The old axis at each new position, and the inverse.
  SmallVector<int64_t> order, position;
};
} // namespace

Value Rebuilder::rebuildPool(PoolOpInterface op) {
  Operation *pool = copy(op, operandsToLast(op), order);
  pool->setAttr("sizes", b.getDenseI64ArrayAttr(permute(op.getSizes())));
  pool->setAttr("window",
                WindowAttr::get(b.getContext(), permute(op.getWindow().getAxes(order.size()))));
  return fromLast(pool->getResult(0));
}

Value Rebuilder::rebuildReduction(ReductionOpInterface op) {
  SmallVector<int64_t> keptAxes = getOtherAxes(order.size(), op.getAxes());
  SmallVector<int64_t> axes, resultOrder;
  for (auto [axis, old] : llvm::enumerate(order)) {
    if (const auto *kept = llvm::find(keptAxes, old); kept != keptAxes.end())
      resultOrder.push_back(kept - keptAxes.begin());
    else
      axes.push_back(axis);
  }
  Operation *reduction = copy(op, operandsToLast(op), resultOrder);
  reduction->setAttr("axes", b.getDenseI64ArrayAttr(axes));
  return b.transpose(reduction->getResult(0), invertPermutationVector(resultOrder));
}

Value Rebuilder::rebuild(Operation *op) {
  if (op->hasTrait<Elementwise>())
    return fromLast(copy(op, operandsToLast(op), order)->getResult(0));
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ConvolutionOp op) {
        return fromLast(b.make<ConvolutionOp>(toLast(op.getInput()), op.getFilters(),
                                              op.getWindow(), op.getGroups(),
                                              /*channels_last=*/true));
      })
      .Case([&](PoolOpInterface op) { return rebuildPool(op); })
      .Case([&](ReductionOpInterface op) { return rebuildReduction(op); })
      .Case([&](ConcatOp op) {
        return fromLast(b.make<ConcatOp>(operandsToLast(op), position[op.getAxis()]));
      })
      .Case([&](PadOp op) {
        return fromLast(b.make<PadOp>(toLast(op.getInput()), op.getValue(), permute(op.getBelow()),
                                      permute(op.getAbove()), permute(op.getInterior())));
      })
      .Case([&](SliceOp op) {
        return fromLast(b.make<SliceOp>(toLast(op.getInput()), permute(op.getMixedOffsets()),
                                        permute(op.getMixedSizes()), permute(op.getStrides())));
      })
      .Case([&](GatherOp op) -> Value {
        if (getRank(op.getIndices()) != 1)
          return nullptr;
        return fromLast(
            b.make<GatherOp>(toLast(op.getInput()), op.getIndices(), position[op.getAxis()]));
      })
      .Default(Value());
}

namespace {
struct ChannelsLastPass final : ng::impl::ChannelsLastPassBase<ChannelsLastPass> {
  void runOnOperation() override {
    DenseSet<Value> views;
    getOperation().walk([&](ShapeRulesOpInterface op) {
      auto convolution = dyn_cast<ConvolutionOp>(op.getOperation());
      bool wanted = convolution ? !convolution.getChannelsLast()
                                : llvm::any_of(op->getOperands(),
                                               [&](Value value) { return views.contains(value); });
      if (!wanted ||
          llvm::any_of(llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
                       llvm::IsaPred<UnrankedTensorType>) ||
          getRank(op->getOperand(0)) < 3)
        return;
      Value result = Rebuilder(op, getRank(op->getOperand(0))).rebuild(op);
      if (!result)
        return;
      if (!isa<ReductionOpInterface>(op.getOperation()))
        views.insert(result);
      op->getResult(0).replaceAllUsesWith(
          GraphBuilder(op.getLoc(), op.getOperation()).castTo(result, op->getResultTypes()[0]));
      op.erase();
    });
  }
};
} // namespace
