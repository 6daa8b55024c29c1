//===- BlockSums.cpp - Keeps long sums accurate ---------------------------===//

#include "Loops.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {
#define GEN_PASS_DEF_BLOCKSUMSPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

constexpr int64_t kBlockLength = 128;

/// Makes `loop` sum one block, within a new loop that adds up the blocks, which it returns.
static scf::ForOp sumInBlocks(scf::ForOp loop, int64_t blockSpan) {
  GraphBuilder b(loop.getLoc(), loop);
  Value span = b.make<arith::ConstantIndexOp>(blockSpan);
  auto blocks =
      scf::ForOp::create(b, loop.getLowerBound(), loop.getUpperBound(), span, loop.getInitArgs());
  loop.replaceAllUsesWith(blocks);

  b.setInsertionPointToStart(blocks.getBody());
  Value start = blocks.getInductionVar();
  loop.setLowerBound(start);
  loop.setUpperBound(
      b.make<arith::MinSIOp>(b.make<arith::AddIOp>(start, span), blocks.getUpperBound()));
  loop.getInitArgsMutable().assign(b.make<arith::ConstantOp>(b.getZeroAttr(loop.getType(0))));
  loop->moveBefore(blocks.getBody(), blocks.getBody()->end());
  scf::YieldOp::create(b, b.make<arith::AddFOp>(blocks.getRegionIterArg(0), loop.getResult(0)));
  return blocks;
}

namespace {
struct BlockSumsPass final : ng::impl::BlockSumsPassBase<BlockSumsPass> {
  void runOnOperation() override {
    if (isScheduled(getOperation()))
      return;
    getOperation().walk([](scf::ForOp loop) {
      if (getReductionKind(loop) != vector::CombiningKind::ADD ||
          !isa<FloatType>(getElementTypeOrSelf(loop.getType(0))))
        return;
      // With two levels of blocks, each of three accumulators takes few terms up to some millions.
      for (int level = 0; level < 2; ++level) {
        std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound());
        std::optional<int64_t> step = getConstantIntValue(loop.getStep());
        if (!step || (end && *end - getConstantIntValue(loop.getLowerBound()).value_or(0) <=
                                 2 * kBlockLength * *step))
          return;
        loop = sumInBlocks(loop, kBlockLength * *step);
      }
    });
  }
};
} // namespace
