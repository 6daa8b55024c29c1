//===- ChannelsLast.cpp - Puts the channels last --------------------------===//
//
// One sweep in program order. An op that reads a tensor which is only a transposed view of a
// channels-last one is changed to work on that one, and its result becomes such a view in turn.
//
//===----------------------------------------------------------------------===//

#include "../Sinking/Permutation.h"

#include "ngdialect/Transforms/Passes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CHANNELSLASTPASS
#include "ngdialect/Transforms/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
struct ChannelsLastPass final : ng::impl::ChannelsLastPassBase<ChannelsLastPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    DenseSet<Operation *> haveChannelsLast;
    for (Operation *op : getPermutationCandidates(getOperation())) {
      int64_t rank = getRank(op->getOperand(0));
      if (rank < 3)
        continue;
      AxisOrder order = getChannelsLastOrder(rank);
      auto isView = [&](Value operand) {
        auto transpose = operand.getDefiningOp<TransposeOp>();
        return transpose && haveChannelsLast.contains(transpose.getInput().getDefiningOp()) &&
               llvm::equal(transpose.getPermutation(), invertPermutationVector(order));
      };
      if (isa<ConvolutionOp>(op))
        haveChannelsLast.insert(op);
      else if (llvm::none_of(op->getOperands(), isView))
        continue;
      if (std::optional<Permutation> permutation = Permutation::plan(op, order)) {
        permutation->apply(rewriter);
        if (permutation->resultOrder == order)
          haveChannelsLast.insert(op);
      }
    }
  }
};
} // namespace
