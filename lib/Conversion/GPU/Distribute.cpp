//===- Distribute.cpp - From a loop nest to the code of one thread --------===//
//
// Threads beyond the last row compute it again and store nothing, so all reach every barrier.
//
//===----------------------------------------------------------------------===//

#include "../Generator/Loops.h"
#include "Jam.h"
#include "Schedule.h"

#include "ngdialect/Conversion/GpuPasses.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUDISTRIBUTEPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

/// The side of a tile that is transposed in shared memory.
constexpr int64_t kTileSide = 32;

/// On a loop whose results a team has yet to combine, and how. It survives jamming.
constexpr StringLiteral kPartialAttr = "ng_gen.partial";

static SmallVector<Operation *> getOps(Block &block) {
  return llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
}

static void eraseAll(ArrayRef<Operation *> ops) {
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

namespace {
class Distributor {
public:
  Distributor(func::FuncOp kernel, const GpuTarget &target, GraphBuilder &builder)
      : b(builder), kernel(kernel), plan(kernel, target),
        block(b, target,
              plan.crossed ? std::min(kTileSide * 8, target.maxThreads) : plan.threadCount) {}

  void run();

private:
  Value constant(int64_t value) { return b.make<arith::ConstantIndexOp>(value); }
  /// `x * factor + y`, in a form in which strides can be seen.
  Value scale(Value x, int64_t factor, Value y) {
    return b.make<affine::AffineApplyOp>(
        AffineMap::get(2, 0, b.getAffineDimExpr(0) * factor + b.getAffineDimExpr(1)),
        ValueRange{x, y});
  }
  Value divideUp(Value x, int64_t y) {
    return b.createOrFold<arith::DivUIOp>(b.createOrFold<arith::AddIOp>(x, constant(y - 1)),
                                          constant(y));
  }
  /// Returns `number % count`, and divides `number` by it.
  Value takeDigit(Value &number, Value count);
  Value takeDigit(Value &number, int64_t count) { return takeDigit(number, constant(count)); }
  Value multiplyAll(ArrayRef<Value> counts);
  SmallVector<Value> delinearize(Value number, ArrayRef<Value> counts);
  Value isBelow(Value x, Value y) {
    return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, x, y);
  }
  Value clamp(Value index, Value count) {
    return b.make<arith::MinSIOp>(index, b.createOrFold<arith::SubIOp>(count, constant(1)));
  }

  void takeQuads(scf::ForOp loop);
  /// Deals the iterations of `nest` out to `count` threads, of which this is number `member`.
  void share(const Nest &nest, Value member, int64_t count);
  void combinePartials(scf::ForOp loop);
  /// Makes all that writes in `row` depend on `condition`.
  void guardStores(Block &row, Value condition);
  /// Replaces the outer loops by one iteration of each.
  void inlineOuterLoops(ValueRange position);

  Value distributeRows();
  Value distributeTiles();

  GraphBuilder &b;
  func::FuncOp kernel;
  Schedule plan;
  ThreadBlock block;
};
} // namespace

Value Distributor::takeDigit(Value &number, Value count) {
  Value whole = number;
  // No thread runs if a count is 0.
  number =
      b.createOrFold<arith::DivUIOp>(whole, b.createOrFold<arith::MaxSIOp>(count, constant(1)));
  if (number == whole)
    return constant(0);
  // In this form, the quotients cancel when the position is linearized again.
  AffineExpr digit = b.getAffineDimExpr(0) - b.getAffineDimExpr(1) * b.getAffineSymbolExpr(0);
  return b.make<affine::AffineApplyOp>(AffineMap::get(2, 1, digit),
                                       ValueRange{whole, number, count});
}

Value Distributor::multiplyAll(ArrayRef<Value> counts) {
  return llvm::accumulate(counts, constant(1),
                          [&](Value x, Value y) { return b.createOrFold<arith::MulIOp>(x, y); });
}

SmallVector<Value> Distributor::delinearize(Value number, ArrayRef<Value> counts) {
  SmallVector<Value> position(counts.size());
  for (size_t axis = counts.size(); axis-- > 0;)
    position[axis] = axis == 0 ? number : takeDigit(number, counts[axis]);
  return position;
}

void Distributor::takeQuads(scf::ForOp loop) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop);
  loop.setUpperBound(b.createOrFold<arith::DivUIOp>(loop.getUpperBound(), constant(kQuad)));
  SmallVector<Operation *> ops = getOps(*loop.getBody());
  std::optional<vector::CombiningKind> kind = getReductionKind(loop);
  Operation *combiner = kind ? loop.getYieldedValues().front().getDefiningOp() : nullptr;
  OpOperand *term =
      kind ? &combiner->getOpOperand(combiner->getOperand(0) == loop.getRegionIterArg(0)) : nullptr;
  llvm::erase(ops, combiner);
  b.setInsertionPoint(loop.getBody()->getTerminator());
  SmallVector<Value> terms =
      jam(b, ops, loop.getInductionVar(), scale(loop.getInductionVar(), kQuad, constant(0)), 1,
          kQuad, term ? term->get() : nullptr);
  if (kind) {
    auto combine = [&](Value x, Value y) {
      return vector::makeArithReduction(b, b.getLoc(), *kind, x, y);
    };
    Value first = combine(terms[0], terms[1]);
    term->set(combine(first, combine(terms[2], terms[3])));
    combiner->moveBefore(loop.getBody()->getTerminator());
  }
  eraseAll(ops);
}

void Distributor::share(const Nest &nest, Value member, int64_t count) {
  if (nest.empty())
    return;
  scf::ForOp last = nest.back();
  if (hasWholeQuads(last) && last.getOps<scf::ForOp>().empty())
    takeQuads(last);
  OpBuilder::InsertionGuard guard(b);
  for (scf::ForOp loop : llvm::reverse(nest)) {
    int64_t taken = loop == nest.front()
                        ? count
                        : std::min<int64_t>(count, llvm::PowerOf2Ceil(estimateTrips(loop)));
    if (taken == 1)
      continue;
    count /= taken;
    b.setInsertionPoint(nest.front());
    Value start = takeDigit(member, taken);
    std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound());
    if (!trips || *trips % taken != 0) {
      loop.setLowerBound(start);
      loop.setStep(constant(taken));
      continue;
    }
    // With constant bounds, it can be unrolled.
    loop.setUpperBound(constant(*trips / taken));
    b.setInsertionPointToStart(loop.getBody());
    Value index = scale(loop.getInductionVar(), taken, start);
    loop.getInductionVar().replaceAllUsesExcept(index, index.getDefiningOp());
  }
}

void Distributor::combinePartials(scf::ForOp loop) {
  auto kind = cast_if_present<vector::CombiningKindAttr>(loop->removeAttr(kPartialAttr));
  if (!kind)
    return;
  b.setInsertionPointAfter(loop);
  for (Value partial : loop.getResults()) {
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(partial.getUses()));
    Value total = block.reduce(partial, plan.team, [&](Value x, Value y) {
      return vector::makeArithReduction(b, b.getLoc(), kind.getValue(), x, y);
    });
    for (OpOperand *use : uses)
      use->set(total);
  }
}

void Distributor::guardStores(Block &row, Value condition) {
  if (matchPattern(condition, m_One()))
    return;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(row.getTerminator());
  SmallVector<Operation *> ops = getOps(row);
  auto branch = scf::IfOp::create(b, condition, /*withElseRegion=*/false);
  for (Operation *op : ops)
    if (isa<memref::StoreOp, scf::ForOp>(op) && op->getNumResults() == 0)
      op->moveBefore(branch.thenYield());
}

void Distributor::inlineOuterLoops(ValueRange position) {
  IRRewriter rewriter(b.getContext());
  for (auto [loop, index] : llvm::zip_equal(plan.outer, position)) {
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(), loop, index);
    rewriter.eraseOp(loop);
  }
}

Value Distributor::distributeRows() {
  Block &row = plan.outer.empty() ? kernel.front() : *plan.outer.back().getBody();
  auto counts = llvm::map_to_vector(plan.outer,
                                    [](scf::ForOp loop) -> Value { return loop.getUpperBound(); });
  if (plan.width > 1)
    counts.back() = b.createOrFold<arith::DivUIOp>(counts.back(), constant(plan.width));
  Value teamCount = b.createOrFold<arith::MulIOp>(multiplyAll(counts), constant(plan.copies));
  int64_t teamsPerBlock = plan.threadCount / plan.team.size;

  Value rest = block.threadId,
        low = takeDigit(rest, plan.team.stride > 1 ? plan.team.stride : plan.team.size);
  auto [member, team] = plan.team.stride > 1 ? std::pair(rest, low) : std::pair(low, rest);
  team = scale(block.blockId, teamsPerBlock, team);
  Value writes = b.make<arith::ConstantIntOp>(1, 1);
  if (getConstantIntValue(teamCount).value_or(-1) % teamsPerBlock != 0) {
    writes = isBelow(team, teamCount);
    team = clamp(team, teamCount);
  }
  if (plan.inner.empty())
    writes = b.createOrFold<arith::AndIOp>(
        writes, plan.team.size == 1 ? writes : isBelow(member, constant(1)));
  Value writer = scale(takeDigit(team, plan.copies), plan.team.size, member);
  SmallVector<Value> position = delinearize(team, counts);
  Value blockCount = divideUp(teamCount, teamsPerBlock);

  for (const Nest &nest : plan.reductions) {
    nest.front()->setAttr(kPartialAttr,
                          b.getAttr<vector::CombiningKindAttr>(*getReductionKind(nest.back())));
    share(nest, member, plan.team.size);
  }
  share(plan.inner, writer, plan.team.size * plan.copies);
  guardStores(row, writes);
  if (plan.width > 1)
    takeQuads(plan.outer.back());
  inlineOuterLoops(position);
  for (scf::ForOp loop : kernel.getOps<scf::ForOp>())
    combinePartials(loop);
  return blockCount;
}

Value Distributor::distributeTiles() {
  scf::ForOp last = plan.outer.back();
  size_t crossedAxis = llvm::find(plan.outer, plan.crossed) - plan.outer.begin();
  auto counts = llvm::map_to_vector(plan.outer,
                                    [](scf::ForOp loop) -> Value { return loop.getUpperBound(); });
  Value height = counts[crossedAxis], width = counts.back();
  for (Value *count : {&counts[crossedAxis], &counts.back()})
    *count = divideUp(*count, kTileSide);
  SmallVector<Value> tile = delinearize(block.blockId, counts);
  Value blockCount = multiplyAll(counts), y = block.threadId, x = takeDigit(y, kTileSide);
  int64_t linesPerPass = block.threadCount / kTileSide;
  auto tiles = llvm::map_to_vector(plan.crossingLoads, [&](memref::LoadOp load) {
    // The extra column spreads a column over all banks.
    return block.allocate(kTileSide * (kTileSide + 1), load.getType());
  });
  auto getPosition = [&](Value row, Value column) {
    SmallVector<Value> position = tile;
    position[crossedAxis] = clamp(scale(tile[crossedAxis], kTileSide, row), height);
    position.back() = clamp(scale(tile.back(), kTileSide, column), width);
    return position;
  };
  auto getVariables = [&] {
    return llvm::map_to_vector(plan.outer, [](scf::ForOp loop) { return loop.getInductionVar(); });
  };

  SmallVector<std::tuple<Value, Value, Value>> copies;
  for (int64_t line = 0; line < kTileSide; line += linesPerPass) {
    Value column = scale(y, 1, constant(line));
    IRMapping mapping;
    mapping.map(getVariables(), getPosition(x, column));
    for (auto [load, memory] : llvm::zip_equal(plan.crossingLoads, tiles)) {
      b.clone(*load.getIndices().front().getDefiningOp(), mapping);
      copies.emplace_back(b.clone(*load, mapping)->getResult(0), memory,
                          scale(x, kTileSide + 1, column));
    }
  }
  for (auto [element, memory, slot] : copies)
    memref::StoreOp::create(b, element, memory, slot);
  block.barrier();

  auto lines = scf::ForOp::create(b, constant(0), constant(kTileSide), constant(linesPerPass));
  b.setInsertionPointToStart(lines.getBody());
  Value row = scale(y, 1, lines.getInductionVar()), slot = scale(row, kTileSide + 1, x);
  for (auto [load, memory] : llvm::zip_equal(plan.crossingLoads, tiles))
    load->setOperands({memory, slot});
  Value isInColumn = isBelow(scale(tile[crossedAxis], kTileSide, row), height);
  guardStores(*last.getBody(),
              b.make<arith::AndIOp>(isInColumn, isBelow(scale(tile.back(), kTileSide, x), width)));
  SmallVector<Value> position = getPosition(row, x);
  plan.outer.front()->moveBefore(lines.getBody()->getTerminator());
  inlineOuterLoops(position);
  return blockCount;
}

/// Lets the loads of short loops be in flight together.
static void unrollShortLoops(func::FuncOp kernel) {
  constexpr int64_t kMaxOpCount = 512, kMaxTrips = 16;
  kernel.walk([](scf::ForOp loop) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    if (!trips || trips->ugt(kMaxTrips) || !loop.getOps<scf::ForOp>().empty())
      return;
    int64_t opCount = 0;
    loop.getBody()->walk([&](Operation *) { ++opCount; });
    if (opCount * trips->getSExtValue() <= kMaxOpCount)
      (void)loopUnrollFull(loop);
  });
}

void Distributor::run() {
  block.awaitInputs();
  // The loops' bounds are known by the time that the first of them starts.
  if (!plan.outer.empty())
    b.setInsertionPoint(plan.outer.front());
  Value blockCount = plan.crossed ? distributeTiles() : distributeRows();
  b.setInsertionPoint(kernel.front().getTerminator());
  block.finish(blockCount);
  unrollShortLoops(kernel);
}

namespace {
struct GpuDistributePass final : ng::impl::GpuDistributePassBase<GpuDistributePass> {
  using Base::Base;
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    std::optional<GpuTarget> target = GpuTarget::parse(arch, kernel.getLoc());
    if (!target)
      return signalPassFailure();
    if (isScheduled(kernel))
      return;
    GraphBuilder b(kernel.getLoc(), &kernel.front().front());
    Distributor(kernel, *target, b).run();
  }
};
} // namespace
