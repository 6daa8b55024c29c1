//===- Vectorize.cpp - Runs loop iterations in vector lanes ---------------===//
//
// Upstream's vectorizer takes a linalg op whose tile has a static shape. A fused kernel is loops
// within loops, with guarded reads and computed indices, so this one widens a loop's body op by op.
//
//===----------------------------------------------------------------------===//

#include "Vectorize.h"

#include "VectorPlan.h"

#include "ngdialect/Conversion/Passes.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::ng {
#define GEN_PASS_DEF_CPUVECTORIZEPASS
#include "ngdialect/Conversion/Passes.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;

namespace {
/// Emits one group of consecutive iterations of a loop.
class Widener {
public:
  /// `mask` says which lanes run, and is null if all do.
  Widener(GraphBuilder &b, const LaneAnalysis &lanes, int64_t laneCount, Value mask)
      : b(b), lanes(lanes), laneCount(laneCount), mask(mask) {}

  /// Returns the vectors that the iterations from `first` on yield.
  SmallVector<Value> emitIterations(scf::ForOp loop, Value first, ValueRange carried) {
    scalars.map(loop.getInductionVar(), first);
    vectors.map(loop.getRegionIterArgs(), carried);
    return emitBlock(*loop.getBody());
  }

private:
  VectorType widen(Type type) { return VectorType::get(laneCount, type); }
  SmallVector<Type> widen(TypeRange types) {
    return llvm::map_to_vector(types, [&](Type type) -> Type { return widen(type); });
  }
  Value splat(Value scalar) { return b.make<vector::BroadcastOp>(widen(scalar.getType()), scalar); }
  /// `[0, stride, 2 * stride, ...]`
  Value getSteps(int64_t stride, Type type);
  Value getVector(Value value);
  Value getMask() { return mask ? mask : splat(b.make<arith::ConstantIntOp>(1, 1)); }
  /// A common base, and each lane's offset from it.
  std::pair<Value, Value> getAddresses(Value index);

  SmallVector<Value> emitBlock(Block &block);
  SmallVector<Value> emitMasked(Block &block, Value condition);
  void emit(memref::LoadOp op);
  void emit(memref::StoreOp op);
  void emit(scf::ForOp op);
  void emit(scf::IfOp op);
  void emitElementwise(Operation *op);
  void emitOp(Operation &op);
  Value loadShortStride(Value buffer, Value first, int64_t stride, VectorType type);
  /// Runs whole blocks of `loop`'s iterations, and returns the first that is left.
  Value emitTransposedBlocks(scf::ForOp loop, memref::StoreOp store);

  GraphBuilder &b;
  const LaneAnalysis &lanes;
  int64_t laneCount;
  Value mask;
  /// The first lane of each value that has a stride, and all lanes of the others.
  IRMapping scalars, vectors;
};
} // namespace

Value Widener::getSteps(int64_t stride, Type type) {
  auto steps = llvm::map_to_vector(llvm::seq(laneCount), [&](int64_t lane) -> Attribute {
    return b.getIntegerAttr(type, lane * stride);
  });
  return b.make<arith::ConstantOp>(DenseElementsAttr::get(widen(type), steps));
}

Value Widener::getVector(Value value) {
  std::optional<int64_t> stride = lanes.getStride(value);
  if (!stride)
    return vectors.lookup(value);
  Value first = splat(scalars.lookupOrDefault(value));
  return stride == 0 ? first : b.make<arith::AddIOp>(first, getSteps(*stride, value.getType()));
}

std::pair<Value, Value> Widener::getAddresses(Value index) {
  // Narrow offsets halve the number of gather instructions.
  std::optional<int64_t> stride = lanes.getStride(index);
  if (stride && llvm::isInt<32>(*stride * laneCount))
    return {scalars.lookupOrDefault(index), getSteps(*stride, b.getI32Type())};
  return {b.make<arith::ConstantIndexOp>(0), getVector(index)};
}

Value Widener::loadShortStride(Value buffer, Value first, int64_t stride, VectorType type) {
  // Only the elements of active lanes are touched, so the gaps may lie outside the buffer.
  int64_t lowest = std::min<int64_t>(0, stride * (laneCount - 1)),
          span = std::abs(stride) * laneCount;
  SmallVector<int64_t> laneAt(span, laneCount), positions;
  for (int64_t lane : llvm::seq(laneCount))
    laneAt[positions.emplace_back(lane * stride - lowest)] = lane;
  Value wideMask =
      b.make<vector::ShuffleOp>(getMask(), splat(b.make<arith::ConstantIntOp>(0, 1)), laneAt);
  VectorType wideType = VectorType::get(span, type.getElementType());
  Value wide = b.make<vector::MaskedLoadOp>(
      wideType, buffer, b.make<arith::AddIOp>(first, b.make<arith::ConstantIndexOp>(lowest)),
      wideMask, b.make<arith::ConstantOp>(b.getZeroAttr(wideType)));
  return b.make<vector::ShuffleOp>(wide, wide, positions);
}

void Widener::emit(memref::LoadOp op) {
  Value index = op.getIndices().front(), buffer = op.getMemRef(), result;
  VectorType type = widen(op.getType());
  auto zeros = [&] { return b.make<arith::ConstantOp>(b.getZeroAttr(type)); };
  if (isShortStride(lanes.getStride(index))) {
    result = loadShortStride(buffer, scalars.lookup(index), *lanes.getStride(index), type);
  } else if (lanes.getStride(index) != 1) {
    auto [base, offsets] = getAddresses(index);
    result = b.make<vector::GatherOp>(type, buffer, base, offsets, getMask(), zeros());
  } else if (mask) {
    result = b.make<vector::MaskedLoadOp>(type, buffer, scalars.lookup(index), mask, zeros());
  } else {
    result = b.make<vector::LoadOp>(type, buffer, scalars.lookup(index));
  }
  vectors.map(op.getResult(), result);
}

void Widener::emit(memref::StoreOp op) {
  Value index = op.getIndices().front(), buffer = op.getMemRef(), value = getVector(op.getValue());
  if (lanes.getStride(index) != 1) {
    auto [base, offsets] = getAddresses(index);
    vector::ScatterOp::create(b, Type(), buffer, base, offsets, getMask(), value);
  } else if (mask) {
    vector::MaskedStoreOp::create(b, buffer, scalars.lookup(index), mask, value);
  } else {
    vector::StoreOp::create(b, value, buffer, scalars.lookup(index));
  }
}

Value Widener::emitTransposedBlocks(scf::ForOp loop, memref::StoreOp store) {
  Value count = loop.getUpperBound(), index = store.getIndices().front();
  int64_t width =
      std::clamp<int64_t>(getConstantIntValue(count).value_or(kMaxBlockSize), 1, kMaxBlockSize);
  auto offset = [&](Value base, int64_t amount) {
    return b.make<arith::AddIOp>(base, b.make<arith::ConstantIndexOp>(amount));
  };
  Value step = b.make<arith::ConstantIndexOp>(width);
  Value end = b.createOrFold<arith::SubIOp>(count, b.createOrFold<arith::RemUIOp>(count, step));
  auto blocks = scf::ForOp::create(b, loop.getLowerBound(), end, step);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(blocks.getBody());

  SmallVector<Value> columns;
  Value start;
  for (int64_t column : llvm::seq(width)) {
    scalars.map(loop.getInductionVar(), offset(blocks.getInductionVar(), column));
    for (Operation &op : loop.getBody()->without_terminator())
      if (&op != store)
        emitOp(op);
    columns.push_back(getVector(store.getValue()));
    start = start ? start : scalars.lookup(index);
  }

  // Interleaving the halves of the list, again and again, leaves one vector with a row for each
  // lane.
  int64_t pitch = llvm::PowerOf2Ceil(width);
  columns.resize(pitch, columns.back());
  while (columns.size() > 1) {
    size_t half = columns.size() / 2;
    for (size_t column = 0; column < half; ++column)
      columns[column] = b.make<vector::InterleaveOp>(columns[column], columns[column + half]);
    columns.truncate(half);
  }
  int64_t stride = *lanes.getStride(index), rowsAtOnce = stride == width ? laneCount : 1;
  for (int64_t lane = 0; lane < laneCount; lane += rowsAtOnce) {
    auto positions = llvm::map_to_vector(llvm::seq(rowsAtOnce * width), [&](int64_t element) {
      return (lane + element / width) * pitch + element % width;
    });
    vector::StoreOp::create(b, b.make<vector::ShuffleOp>(columns[0], columns[0], positions),
                            store.getMemRef(), offset(start, lane * stride));
  }
  return end;
}

void Widener::emit(scf::ForOp op) {
  Value begin = op.getLowerBound();
  if (memref::StoreOp store = getTransposingStore(op, lanes); store && !mask)
    begin = emitTransposedBlocks(op, store);
  auto initial =
      llvm::map_to_vector(op.getInitArgs(), [&](Value value) { return getVector(value); });
  auto loop = scf::ForOp::create(b, begin, op.getUpperBound(), op.getStep(), initial,
                                 [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(b, emitIterations(op, loop.getInductionVar(), loop.getRegionIterArgs()));
  vectors.map(op.getResults(), loop.getResults());
}

SmallVector<Value> Widener::emitMasked(Block &block, Value condition) {
  llvm::SaveAndRestore narrowed(mask, mask ? b.make<arith::AndIOp>(mask, condition) : condition);
  return emitBlock(block);
}

void Widener::emit(scf::IfOp op) {
  if (lanes.isUniform(op.getCondition())) {
    auto branch =
        scf::IfOp::create(b, widen(op.getResultTypes()), scalars.lookupOrDefault(op.getCondition()),
                          /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(b);
    for (auto [from, to] : llvm::zip_equal(op->getRegions(), branch->getRegions())) {
      b.setInsertionPointToEnd(&to.front());
      scf::YieldOp::create(b, emitBlock(from.front()));
    }
    return vectors.map(op.getResults(), branch.getResults());
  }
  Value condition = getVector(op.getCondition());
  SmallVector<Value> onTrue = emitMasked(*op.thenBlock(), condition);
  SmallVector<Value> onFalse = emitMasked(
      *op.elseBlock(), b.make<arith::XOrIOp>(condition, splat(b.make<arith::ConstantIntOp>(1, 1))));
  for (auto [result, x, y] : llvm::zip_equal(op.getResults(), onTrue, onFalse))
    vectors.map(result, b.make<arith::SelectOp>(condition, x, y));
}

void Widener::emitElementwise(Operation *op) {
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return getVector(value); });
  vectors.map(op->getResults(), b.create(op->getLoc(), op->getName().getIdentifier(), operands,
                                         widen(op->getResultTypes()), op->getAttrs())
                                    ->getResults());
}

void Widener::emitOp(Operation &op) {
  if (op.getNumResults() == 1 && lanes.getStride(op.getResult(0))) {
    b.clone(op, scalars);
    return;
  }
  TypeSwitch<Operation *>(&op)
      .Case<memref::LoadOp, memref::StoreOp, scf::ForOp, scf::IfOp>([&](auto op) { emit(op); })
      .Default([&](Operation *op) { emitElementwise(op); });
}

SmallVector<Value> Widener::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    emitOp(op);
  return llvm::map_to_vector(block.getTerminator()->getOperands(),
                             [&](Value value) { return getVector(value); });
}

/// Spells out as `arith` the index computations that have no stride, so that they can be widened.
static void expandIrregularIndices(scf::ForOp loop) {
  LaneAnalysis lanes(loop);
  loop.walk([&](affine::AffineApplyOp op) {
    if (lanes.getStride(op))
      return;
    OpBuilder builder(op);
    op.replaceAllUsesWith(affine::expandAffineExpr(builder, op.getLoc(), op.getMap().getResult(0),
                                                   op.getDimOperands(), op.getSymbolOperands()));
    op.erase();
  });
}

SmallVector<Value> ng::emitInLanes(GraphBuilder &b, scf::ForOp loop, int64_t laneCount, Value mask,
                                   ValueRange carried) {
  auto copy = cast<scf::ForOp>(b.clone(*loop));
  expandIrregularIndices(copy);
  LaneAnalysis lanes(copy);
  SmallVector<Value> results =
      Widener(b, lanes, laneCount, mask).emitIterations(copy, copy.getLowerBound(), carried);
  copy.erase();
  return results;
}

static void vectorize(scf::ForOp loop, int64_t laneCount, const CpuTarget &target) {
  expandIrregularIndices(loop);
  LaneAnalysis lanes(loop);
  GraphBuilder b(loop.getLoc(), loop);
  std::optional<vector::CombiningKind> kind = getReductionKind(loop);
  Value total = kind ? loop.getInitArgs().front() : nullptr;

  // Runs `laneCount` iterations at a time from `begin` to `end`, and only those under `mask`.
  auto emitLoop = [&](Value begin, Value end, int64_t laneCount, Value mask) {
    SmallVector<Value> initial;
    if (kind) {
      TypedAttr neutral =
          *arith::getNeutralElement(loop.getYieldedValues().front().getDefiningOp());
      // A maximum that starts at infinity, not NaN, needs no test for NaN but its own.
      if (auto real = dyn_cast<FloatAttr>(neutral); real && real.getValue().isNaN())
        neutral = b.getFloatAttr(real.getType(),
                                 kind == vector::CombiningKind::MAXNUMF ? -INFINITY : INFINITY);
      initial.push_back(b.make<vector::BroadcastOp>(VectorType::get(laneCount, neutral.getType()),
                                                    b.make<arith::ConstantOp>(neutral)));
    }
    auto body = [&](OpBuilder &builder, Location loc, Value first, ValueRange carried) {
      GraphBuilder b(loc, builder);
      SmallVector<Value> next =
          Widener(b, lanes, laneCount, mask).emitIterations(loop, first, carried);
      if (kind && mask)
        next.front() = b.make<arith::SelectOp>(mask, next.front(), carried.front());
      scf::YieldOp::create(b, next);
    };
    auto wide =
        scf::ForOp::create(b, begin, end, b.make<arith::ConstantIndexOp>(laneCount), initial, body);
    if (kind)
      total = b.make<vector::ReductionOp>(*kind, wide.getResult(0), total,
                                          arith::FastMathFlags::reassoc);
  };

  Value count = loop.getUpperBound();
  Value rest = b.createOrFold<arith::RemUIOp>(count, b.make<arith::ConstantIndexOp>(laneCount));
  Value split = b.createOrFold<arith::SubIOp>(count, rest);
  if (getConstantIntValue(split) != 0)
    emitLoop(loop.getLowerBound(), split, laneCount, nullptr);
  // A register with no active lane is wasted, and has sent LLVM 22's combiner into an endless loop.
  if (int64_t left = getConstantIntValue(rest).value_or(0), half = llvm::PowerOf2Ceil(left) / 2;
      left > half && 2 * half - left >= std::max(half / 2, target.getVectorBits() / 64)) {
    Value middle = b.createOrFold<arith::AddIOp>(split, b.make<arith::ConstantIndexOp>(half));
    emitLoop(std::exchange(split, middle), middle, half, nullptr);
    rest = b.make<arith::ConstantIndexOp>(left - half);
  }
  if (std::optional<int64_t> constant = getConstantIntValue(rest); constant != 0) {
    int64_t tailLanes = constant ? llvm::PowerOf2Ceil(*constant) : laneCount;
    Value mask;
    if (constant != tailLanes)
      mask = b.make<vector::CreateMaskOp>(VectorType::get(tailLanes, b.getI1Type()), rest);
    emitLoop(split, count, tailLanes, mask);
  }
  if (kind)
    loop.getResult(0).replaceAllUsesWith(total);
  loop.erase();
}

/// LLVM 22 drops the mask on AVX2 if it splits a load itself, and finds a part with no active lane.
static void splitIntoRegisters(vector::MaskedLoadOp op, const CpuTarget &target) {
  VectorType type = op.getVectorType();
  int64_t laneCount = type.getNumElements(),
          step = target.getVectorBits() / type.getElementTypeBitWidth();
  if (laneCount <= step)
    return;
  GraphBuilder b(op.getLoc(), op);
  Value result = op.getPassThru();
  for (int64_t lane = 0; lane < laneCount; lane += step) {
    auto getPart = [&](Value whole) {
      return b.make<vector::ExtractStridedSliceOp>(whole, lane, std::min(step, laneCount - lane),
                                                   1);
    };
    Value index =
        b.make<arith::AddIOp>(op.getIndices().front(), b.make<arith::ConstantIndexOp>(lane));
    Value inactive = getPart(op.getPassThru());
    Value part = b.make<vector::MaskedLoadOp>(inactive.getType(), op.getBase(), index,
                                              getPart(op.getMask()), inactive);
    result = b.make<vector::InsertStridedSliceOp>(part, result, lane, 1);
  }
  op.replaceAllUsesWith(result);
  op.erase();
}

namespace {
struct CpuVectorizePass final : ng::impl::CpuVectorizePassBase<CpuVectorizePass> {
  using Base::Base;
  void runOnOperation() override {
    const CpuTarget *target = CpuTarget::find(cpu, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    SmallVector<std::pair<scf::ForOp, int64_t>> loops;
    if (!isScheduled(getOperation())) {
      VectorPlan plan(getOperation().front(), *target);
      getOperation().walk([&](scf::ForOp loop) {
        if (int64_t laneCount = plan.getLaneCount(loop); laneCount > 1)
          loops.emplace_back(loop, laneCount);
      });
    }
    for (auto [loop, laneCount] : loops)
      vectorize(loop, laneCount, *target);
    getOperation().walk([&](vector::MaskedLoadOp op) { splitIntoRegisters(op, *target); });
  }
};
} // namespace
