//===- Schedule.cpp - How threads share a loop nest -----------------------===//

#include "Schedule.h"

#include "../Generator/Loops.h"
#include "Divisors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

constexpr int64_t kTypicalTrips = 256;
/// The threads that keep one multiprocessor busy.
constexpr int64_t kThreadsPerUnit = 1024;
/// Below this, a reduction is quicker in one thread.
constexpr int64_t kMinSharedTerms = 16;
/// A thread's longest sum that needs no blocks to stay accurate.
constexpr int64_t kMaxJammedTerms = 256;

int64_t simt::estimateTrips(ArrayRef<scf::ForOp> loops) {
  int64_t trips = 1, guess = kTypicalTrips;
  for (scf::ForOp loop : loops) {
    std::optional<int64_t> known = getConstantIntValue(loop.getUpperBound());
    // Seldom are several dynamic sizes all large.
    int64_t count = known ? std::min<int64_t>(*known, UINT32_MAX) : std::exchange(guess, 2);
    trips = llvm::SaturatingMultiply<uint32_t>(trips, count);
  }
  return std::max<int64_t>(trips, 1);
}

bool simt::hasWholeQuads(scf::ForOp loop) {
  return Divisors().get(loop.getUpperBound()) % kQuad == 0;
}

static bool isStatic(ArrayRef<scf::ForOp> loops) {
  return llvm::all_of(
      loops, [](scf::ForOp loop) { return getConstantIntValue(loop.getUpperBound()).has_value(); });
}

static bool isReduction(scf::ForOp loop) { return loop.getNumResults() > 0; }

static bool hasReduction(Block &block) {
  return llvm::any_of(block.getOps<scf::ForOp>(), isReduction);
}

/// The parallel loops from `block` down, as far as one that holds a reduction.
static Nest findParallelNest(Block &block) {
  auto loops = block.getOps<scf::ForOp>();
  auto loop = llvm::find_if_not(loops, isReduction);
  if (loop == loops.end())
    return {};
  Nest nest{*loop};
  if (!hasReduction(*nest.front().getBody()))
    nest.append(findParallelNest(*nest.front().getBody()));
  return nest;
}

/// `loop` and those within it that carry its total on, or none if the terms have an order.
static Nest findReductionNest(scf::ForOp loop) {
  Nest nest{loop};
  while (!getReductionKind(loop)) {
    auto next = loop.getYieldedValues().front().getDefiningOp<scf::ForOp>();
    if (loop.getNumResults() != 1 || !next || !loop.getRegionIterArg(0).hasOneUse() ||
        !llvm::equal(next.getInitArgs(), loop.getRegionIterArgs()))
      return {};
    nest.push_back(loop = next);
  }
  return nest;
}

/// Whether some load within `terms` reads neighbours in successive iterations of `loop`, and far
/// apart in those of `terms`.
static bool readsColumns(scf::ForOp terms, scf::ForOp loop) {
  IndexExpressions expressions;
  return terms
      .walk([&](memref::LoadOp load) {
        Value index = load.getIndices().front();
        std::optional<int64_t> step = expressions.getStride(index, terms.getInductionVar());
        return WalkResult(success(expressions.getStride(index, loop.getInductionVar()) != 1 ||
                                  step == 0 || step == 1));
      })
      .wasInterrupted();
}

/// How many teams may share the results of a row. One whose reductions read as many elements as it
/// has results may be computed in place, and so only one team may read it.
static int64_t countCopies(Block &row, const Nest &inner) {
  constexpr int64_t kMinResultsPerTeam = 1024;
  int64_t mostReads = kMinResultsPerTeam;
  bool isKnown = isStatic(inner);
  for (auto reduction : llvm::make_filter_range(row.getOps<scf::ForOp>(), isReduction))
    reduction.walk([&](scf::ForOp loop) {
      Nest path{loop};
      while (path.back() != reduction)
        path.push_back(path.back()->getParentOfType<scf::ForOp>());
      isKnown &= isStatic(path);
      mostReads = std::max(mostReads, estimateTrips(path));
    });
  return isKnown ? estimateTrips(inner) / mostReads : 1;
}

void Schedule::findCrossingLoads() {
  constexpr int64_t kMinSide = 8;
  constexpr size_t kMaxLoadCount = 3;
  if (outer.size() < 2 || estimateTrips(outer.back()) < kMinSide)
    return;
  IndexExpressions expressions;
  for (auto load : outer.back().getOps<memref::LoadOp>()) {
    auto getStride = [&](scf::ForOp loop) {
      return expressions.getStride(load.getIndices().front(), loop.getInductionVar());
    };
    // The index must follow from the loops alone, since other threads will work it out.
    auto apply = load.getIndices().front().getDefiningOp<affine::AffineApplyOp>();
    if (!apply || !llvm::all_of(apply.getOperands(), [&](Value operand) {
          return isa<BlockArgument>(operand) || !outer.front()->isAncestor(operand.getDefiningOp());
        }))
      continue;
    if (std::abs(getStride(outer.back()).value_or(kMinSide)) < kMinSide)
      continue;
    for (scf::ForOp loop : ArrayRef(outer).drop_back())
      if (getStride(loop) == 1 && estimateTrips(loop) >= kMinSide &&
          (!crossed || crossed == loop) && crossingLoads.size() < kMaxLoadCount) {
        crossed = loop;
        crossingLoads.push_back(load);
      }
  }
}

void Schedule::chooseTeam(Block &row, const GpuTarget &target) {
  int64_t rows = estimateTrips(outer), results = estimateTrips(inner), terms = 1;
  for (const Nest &nest : reductions)
    terms = std::max(terms, estimateTrips(nest));
  int64_t enough = target.unitCount * kThreadsPerUnit;
  auto roundDown = [](int64_t count) -> int64_t {
    return llvm::bit_floor<uint64_t>(std::max<int64_t>(count, 1));
  };
  // A larger block would leave too few registers for a thread's loads. Without shuffles, every
  // member reads every other's value.
  int64_t largest = std::min({target.maxThreads, int64_t(512), 32 * target.subgroupWidth});
  bool canJam = inner.empty() && !outer.empty() && hasWholeQuads(outer.back());

  if (inner.empty() && terms < kMinSharedTerms) {
    width = canJam && rows / kQuad >= enough / 16 ? kQuad : 1;
  } else if (inner.empty() && !outer.empty() && llvm::any_of(reductions, [&](const Nest &nest) {
               return readsColumns(nest.back(), outer.back());
             })) {
    // Neighbouring threads take neighbouring rows, enough to use all of a memory sector.
    constexpr int64_t kMinRowsPerBlock = 8;
    int64_t fewestRows = std::min<int64_t>(kMinRowsPerBlock, llvm::PowerOf2Ceil(rows));
    auto getSize = [&](int64_t teams) {
      return roundDown(std::min({terms / kQuad, enough / teams, largest / fewestRows}));
    };
    bool fills = rows / kQuad * getSize(llvm::divideCeil(rows, kQuad)) >= enough / 4;
    if (canJam && fills && terms <= kMaxJammedTerms * getSize(rows / kQuad))
      width = kQuad;
    team.size = getSize(rows / width);
    threadCount = std::max(threadCount, team.size * fewestRows);
    team.stride = threadCount / team.size;
  } else {
    copies = roundDown(countCopies(row, inner));
    int64_t useful = llvm::PowerOf2Ceil(llvm::divideCeil(std::max(terms, results / copies), kQuad));
    // Long rows get several subgroups each even if there are many, so that they stay in cache.
    int64_t wanted =
        std::max({roundDown(enough / rows / copies), int64_t(32), inner.empty() ? 1 : useful / 8});
    team.size = std::min({useful, wanted, largest});
    threadCount = std::max(threadCount, team.size);
  }
}

Schedule::Schedule(func::FuncOp kernel, const GpuTarget &target) {
  threadCount = std::min(threadCount, target.maxThreads);
  if (!hasReduction(kernel.front()))
    outer = findParallelNest(kernel.front());
  Block &row = outer.empty() ? kernel.front() : *outer.back().getBody();
  for (auto loop : llvm::make_filter_range(row.getOps<scf::ForOp>(), isReduction))
    if (Nest nest = findReductionNest(loop); !nest.empty())
      reductions.push_back(nest);
  inner = findParallelNest(row);

  if (!hasReduction(row))
    findCrossingLoads();
  if (!crossed)
    chooseTeam(row, target);
}
