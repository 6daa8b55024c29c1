//===- Tile.cpp - Cuts a kernel into work items ---------------------------===//

#include "VectorPlan.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUTILEPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

/// In the units of VectorPlan, about a microsecond: long enough to hide an item's overhead, and for
/// two items to be worth sharing.
constexpr double kItemCost = 8192;

/// The parallel loop of `block`, unless every work item would have to repeat another loop there.
static scf::ForOp getSplittableLoop(Block &block) {
  auto loops = llvm::to_vector(block.getOps<scf::ForOp>());
  return loops.size() == 1 && loops.front().getNumResults() == 0 ? loops.front() : nullptr;
}

/// Moves all but scalar arithmetic on the arguments from before `forall` into it.
static void moveWorkInto(scf::ForallOp forall) {
  Block *kernel = forall->getBlock();
  for (Operation &op :
       llvm::make_early_inc_range(llvm::make_range(kernel->begin(), forall->getIterator())))
    if (op.getNumRegions() > 0 || !isMemoryEffectFree(&op) ||
        llvm::any_of(op.getOperands(),
                     [&](Value operand) { return operand.getParentBlock() != kernel; }))
      op.moveBefore(forall.getTerminator());
}

/// Makes `loop` run over its tile number `tile` alone.
static void restrictToTile(scf::ForOp loop, Value tile, int64_t tileSize, RewriterBase &rewriter) {
  GraphBuilder b(loop.getLoc(), loop);
  if (tileSize == 1) {
    loop.getBody()->getTerminator()->erase();
    rewriter.inlineBlockBefore(loop.getBody(), loop, tile);
    return rewriter.eraseOp(loop);
  }
  Value count = loop.getUpperBound();
  AffineExpr start = b.getAffineDimExpr(0) * tileSize, size = b.getAffineConstantExpr(tileSize);
  if (std::optional<int64_t> constant = getConstantIntValue(count);
      constant && *constant % tileSize == 0)
    loop.setUpperBound(b.make<arith::ConstantIndexOp>(tileSize));
  else
    loop.setUpperBound(b.make<affine::AffineMinOp>(
        AffineMap::get(1, 1, {size, b.getAffineSymbolExpr(0) - start}, b.getContext()),
        ValueRange{tile, count}));
  b.setInsertionPointToStart(loop.getBody());
  auto index = affine::AffineApplyOp::create(b, AffineMap::get(2, 0, start + b.getAffineDimExpr(1)),
                                             ValueRange{tile, loop.getInductionVar()});
  loop.getInductionVar().replaceAllUsesExcept(index, index);
}

namespace {
struct CpuTilePass final : ng::impl::CpuTilePassBase<CpuTilePass> {
  using Base::Base;
  void runOnOperation() override {
    const CpuTarget *target = CpuTarget::find(cpu, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    if (isScheduled(getOperation()))
      return;
    Block &kernel = getOperation().front();
    VectorPlan plan(kernel, *target);

    // An item is one iteration of each outer loop, and a tile of the first that is cheap enough.
    SmallVector<std::pair<scf::ForOp, int64_t>> tilings;
    for (scf::ForOp loop = getSplittableLoop(kernel); loop;
         loop = getSplittableLoop(*loop.getBody())) {
      double cost = std::max(plan.getIterationCost(loop), 1.0 / 64);
      int64_t laneCount = plan.getLaneCount(loop);
      int64_t tileSize = std::max<int64_t>(laneCount, llvm::bit_floor(uint64_t(kItemCost / cost)));
      tileSize = std::clamp<int64_t>(getConstantIntValue(loop.getUpperBound()).value_or(tileSize),
                                     1, tileSize);
      tilings.emplace_back(loop, tileSize);
      if (tileSize > 1)
        break;
    }

    GraphBuilder b(getOperation().getLoc(), kernel.getTerminator());
    Sizes tileCounts;
    for (auto [loop, tileSize] : tilings)
      tileCounts.push_back(b.computeSize(b.getAffineSymbolExpr(0).ceilDiv(tileSize),
                                         getAsOpFoldResult(loop.getUpperBound())));
    if (tilings.empty())
      tileCounts.push_back(b.getIndexAttr(1));
    auto forall = scf::ForallOp::create(b, tileCounts, ValueRange(), /*mapping=*/std::nullopt);
    moveWorkInto(forall);
    IRRewriter rewriter(&getContext());
    for (auto [tiling, tile] : llvm::zip(tilings, forall.getInductionVars()))
      restrictToTile(tiling.first, tile, tiling.second, rewriter);
  }
};
} // namespace
