//===- SplitConcats.cpp - Computes a concat's inputs in their places ------===//

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Transforms/Fusion.h"
#include "ngdialect/Transforms/Passes.h"
#include "ngdialect/Transforms/TieStates.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;

bool ng::isAppend(ConcatOp op) {
  auto first = dyn_cast<BlockArgument>(op.getInputs().front());
  if (!first || op.getAxis() != 0)
    return false;
  Operation *owner = first.getOwner()->getParentOp();
  auto function = dyn_cast<func::FuncOp>(owner);
  return function
             ? getGrowingAxis(function.getArgAttr(first.getArgNumber(), kStateAttr)).has_value()
             : isa<scf::WhileOp>(owner);
}

/// Whether each input has a range of the result's buffer to itself, and so can be a view of it.
static bool hasContiguousInputs(ConcatOp op) {
  RankedTensorType type = getTensorType(op);
  return type.hasStaticShape() && computeProduct(type.getShape().take_front(op.getAxis())) == 1;
}

/// If `next` starts with all of `last`, as one input or as several, the inputs that it adds.
static std::optional<OperandRange> getAddedInputs(ConcatOp last, ConcatOp next) {
  OperandRange inputs = next.getInputs();
  size_t count = last.getInputs().size();
  if (last->getBlock() != next->getBlock() || last.getAxis() != next.getAxis() ||
      getTensorType(next).isDynamicDim(next.getAxis()))
    return std::nullopt;
  if (inputs.front() == last)
    return inputs.drop_front();
  if (llvm::equal(inputs.take_front(count), last.getInputs()))
    return inputs.drop_front(count);
  return std::nullopt;
}

namespace {
/// A concat, and the inputs that it adds to the one before it.
struct Link {
  ConcatOp op;
  OperandRange added;
};
} // namespace

/// Builds the last concat input by input. The earlier ones, as in a densely connected network, are
/// slices of it on the way.
static void splitChain(MutableArrayRef<Link> chain) {
  ConcatOp first = chain.front().op;
  GraphBuilder b(first.getLoc(), first);
  int64_t axis = first.getAxis(), rank = getRank(first);
  OpFoldResult zero = b.getIndexAttr(0), end = zero;
  SmallVector<OpFoldResult> starts;
  auto addSize = [&](OpFoldResult size) {
    starts.push_back(end);
    end = b.computeSize(b.getAffineSymbolExpr(0) + b.getAffineSymbolExpr(1), {end, size});
  };
  for (Value input : first.getInputs())
    addSize(b.getSize(input, axis));
  Sizes shape = b.getSizes(first.getInputs().front()), offsets(rank, zero);
  shape[axis] = chain.size() == 1 ? end : b.getSize(chain.back().op, axis);

  Value whole = b.make<tensor::EmptyOp>(shape, getElementType(first));
  size_t placed = 0;
  for (auto &[op, added] : chain) {
    b.setLoc(op.getLoc());
    b.setInsertionPoint(op);
    for (Value input : added) {
      if (op != first)
        addSize(b.getSize(input, axis));
      offsets[axis] = starts[placed++];
      whole = b.make<ReplaceSliceOp>(whole, input, offsets, SmallVector<int64_t>(rank, 1));
    }
    op.replaceAllUsesWith(b.castTo(
        op == chain.back().op ? whole : b.sliceAlong(whole, axis, zero, end), op.getType()));
    op.erase();
  }
}

void ng::splitConcats(Operation *root) {
  SmallVector<SmallVector<Link>> chains;
  // A chain is found by its last concat's result, or by that one's first input.
  DenseMap<Value, size_t> chainNumbers;
  root->walk([&](ConcatOp op) {
    if (isa<FusionOp>(op->getParentOp()) || !hasKnownRanks(op) || hasContiguousInputs(op) ||
        isAppend(op))
      return;
    size_t number = chainNumbers.lookup_or(op.getInputs().front(), chains.size());
    auto added =
        number < chains.size() ? getAddedInputs(chains[number].back().op, op) : std::nullopt;
    if (!added) {
      number = chains.size();
      chains.emplace_back();
    }
    chains[number].push_back({op, added.value_or(op.getInputs())});
    chainNumbers[op.getInputs().front()] = chainNumbers[op] = number;
  });
  for (MutableArrayRef<Link> chain : chains)
    splitChain(chain);
  resolveSizes(root);
}
