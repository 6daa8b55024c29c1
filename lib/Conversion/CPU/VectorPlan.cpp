//===- VectorPlan.cpp - Which loops to vectorize --------------------------===//

#include "VectorPlan.h"

#include "ngdialect/Dialect/SymbolicShapes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ng;

//===----------------------------------------------------------------------===//
// LaneAnalysis
//===----------------------------------------------------------------------===//

LaneAnalysis::LaneAnalysis(scf::ForOp loop) {
  strides[loop.getInductionVar()] = 1;
  for (Value carried : loop.getRegionIterArgs())
    strides[carried] = std::nullopt;
  analyze(*loop.getBody(), /*isMasked=*/false);
}

std::optional<int64_t> LaneAnalysis::computeStride(Operation &op, bool isMasked) {
  auto isUniform = [&](Value value) { return this->isUniform(value); };
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    for (Value carried : loop.getRegionIterArgs())
      strides[carried] = std::nullopt;
    analyze(*loop.getBody(), isMasked);
    return std::nullopt;
  }
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (Region &region : op.getRegions())
      analyze(region.front(), isMasked || !isUniform(branch.getCondition()));
    return std::nullopt;
  }
  // Where no lane may be active, even a uniform address may be out of bounds.
  if (isMasked && isa<memref::LoadOp>(op))
    return std::nullopt;
  if (llvm::all_of(op.getOperands(), isUniform))
    return 0;

  auto apply = dyn_cast<affine::AffineApplyOp>(op);
  if (!apply || !llvm::all_of(op.getOperands(), [&](Value value) { return getStride(value); }))
    return std::nullopt;
  SmallVector<AffineExpr> nextLane;
  for (auto [position, value] : llvm::enumerate(apply.getDimOperands()))
    nextLane.push_back(getAffineDimExpr(position, op.getContext()) + *getStride(value));
  AffineExpr index = apply.getMap().getResult(0);
  return getStaticSize(SymbolicShapes::normalize(index.replaceDims(nextLane) - index));
}

void LaneAnalysis::analyze(Block &block, bool isMasked) {
  for (Operation &op : block) {
    std::optional<int64_t> stride = computeStride(op, isMasked);
    for (Value result : op.getResults())
      strides[result] = stride;
  }
}

memref::StoreOp ng::getTransposingStore(scf::ForOp inner, const LaneAnalysis &lanes) {
  // The body is repeated for each iteration of a block.
  constexpr size_t kMaxOpCount = 16;
  Block *body = inner.getBody();
  auto stores = llvm::to_vector(body->getOps<memref::StoreOp>());
  if (stores.size() != 1 || !llvm::hasNItemsOrLess(*body, kMaxOpCount) ||
      llvm::any_of(*body, [](Operation &op) { return op.getNumRegions() > 0; }))
    return nullptr;
  Value index = stores.front().getIndices().front();
  return lanes.getStride(index) > 1 && LaneAnalysis(inner).getStride(index) == 1 ? stores.front()
                                                                                 : nullptr;
}

//===----------------------------------------------------------------------===//
// VectorPlan
//===----------------------------------------------------------------------===//

constexpr int64_t kTypicalTripCount = 64;
constexpr double kMathCost = 12;
constexpr double kGatherCostPerLane = 1, kScatterCostPerLane = 3, kShuffleCost = 5;
/// Of combining a vector's lanes.
constexpr double kHorizontalCost = 10;
/// Up to this cost, one iteration leaves the processor idle unless it has several vectors.
constexpr double kShortBodyCost = 16;

static int64_t estimateTripCount(scf::ForOp loop) {
  return getConstantIntValue(loop.getUpperBound()).value_or(kTypicalTripCount);
}

static double getOpCost(Operation &op) {
  if (isa<affine::AffineApplyOp>(op) || op.hasTrait<OpTrait::ConstantLike>())
    return 0;
  return isa<math::MathDialect>(op.getDialect()) ? kMathCost : 1;
}

/// What a load or store costs beyond a contiguous one.
static double getAccessCost(Operation &op, const LaneAnalysis &lanes, int64_t laneCount) {
  std::optional<int64_t> stride = lanes.getStride(op.getOperands().back());
  if (stride == 0 || stride == 1)
    return 0;
  if (isa<memref::LoadOp>(op))
    return isShortStride(stride) ? kShuffleCost : kShuffleCost + laneCount * kGatherCostPerLane;
  return getTransposingStore(cast<scf::ForOp>(op.getParentOp()), lanes)
             ? kShuffleCost
             : laneCount * kScatterCostPerLane;
}

/// The cost of running `block` for one register of `laneCount` lanes.
static double getVectorCost(Block &block, const LaneAnalysis &lanes, int64_t laneCount) {
  double cost = 0;
  for (Operation &op : block) {
    cost += getOpCost(op);
    auto loop = dyn_cast<scf::ForOp>(op);
    for (Region &region : op.getRegions())
      cost +=
          getVectorCost(region.front(), lanes, laneCount) * (loop ? estimateTripCount(loop) : 1);
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      cost += getAccessCost(op, lanes, laneCount);
  }
  return cost;
}

/// The width of the widest number that the loop computes with.
static unsigned getWidestElement(scf::ForOp loop) {
  unsigned bits = 8;
  loop.getBody()->walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (type.isIntOrFloat())
        bits = std::max(bits, type.getIntOrFloatBitWidth());
  });
  return bits;
}

VectorPlan::VectorPlan(Block &kernel, const CpuTarget &target) : target(target) { plan(kernel); }

double VectorPlan::plan(Block &block) {
  double cost = 0;
  for (Operation &op : block) {
    cost += getOpCost(op);
    if (auto loop = dyn_cast<scf::ForOp>(op))
      cost += plan(loop);
    else
      for (Region &region : op.getRegions())
        cost += plan(region.front());
  }
  return cost;
}

double VectorPlan::plan(scf::ForOp loop) {
  int64_t tripCount = estimateTripCount(loop);
  Choice choice{1, plan(*loop.getBody())};
  bool isReduction = loop.getNumResults() > 0;
  if (tripCount > 1 && (!isReduction || getReductionKind(loop))) {
    int64_t mostLanes = llvm::PowerOf2Ceil(tripCount);
    int64_t laneCount = std::min(target.getVectorBits() / getWidestElement(loop), mostLanes);
    LaneAnalysis lanes(loop);
    double registerCost = getVectorCost(*loop.getBody(), lanes, laneCount);
    bool transposes = loop.getBody()
                          ->walk([&](scf::ForOp inner) {
                            return WalkResult(success(!getTransposingStore(inner, lanes)));
                          })
                          .wasInterrupted();
    // A block is transposed only when all lanes are active.
    if (transposes)
      laneCount = llvm::bit_floor<uint64_t>(std::min({laneCount, tripCount, kMaxBlockSize}));
    double cost =
        llvm::divideCeil(tripCount, laneCount) * registerCost + (isReduction ? kHorizontalCost : 0);
    if (cost < choice.iterationCost * tripCount) {
      // Only one loop of a nest has lanes.
      loop.getBody()->walk([&](scf::ForOp inner) { choices[inner].laneCount = 1; });
      int64_t opCount = 0;
      loop.getBody()->walk([&](Operation *op) { opCount += getOpCost(*op); });
      int64_t registerCount = opCount <= kShortBodyCost ? target.getAccumulatorCount() : 2;
      choice = {transposes ? laneCount : std::min(laneCount * registerCount, mostLanes),
                cost / tripCount};
    }
  }
  choices[loop] = choice;
  return choice.iterationCost * tripCount;
}
