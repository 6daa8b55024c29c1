//===- Lstm.cpp - All steps of a recurrent layer in one kernel ------------===//
//
// One cluster of blocks runs each sequence of the batch, with the hidden weights in its registers.
// A team of threads has the four gates of one unit, and sends the unit's new state to every block.
//
//===----------------------------------------------------------------------===//

#include "../Generator/AnchorSelector.h"
#include "Anchors.h"
#include "Cluster.h"

#include "ngdialect/Conversion/GpuPasses.h"
#include "ngdialect/Dialect/Work.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUSELECTLSTMPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

constexpr int64_t kGateCount = 4, kWeightsPerGate = 32, kMaxThreadCount = 256;

namespace {
struct LstmShape {
  explicit LstmShape(int64_t width)
      : team{int64_t(llvm::PowerOf2Ceil(llvm::divideCeil(width, kWeightsPerGate)))},
        threadCount(
            std::min<int64_t>(kMaxThreadCount, llvm::alignTo(width * team.size, kWarpSize))),
        cluster(llvm::divideCeil(width * team.size, threadCount)) {}

  Team team;
  int64_t threadCount, cluster;
};
} // namespace

static Value buildSigmoid(KernelBuilder &b, Value x) {
  Value one = b.scalar(1);
  return b.make<arith::DivFOp>(one, b.add(one, b.make<math::ExpOp>(b.make<arith::NegFOp>(x))));
}

void simt::emitKernel(const KernelSite &site, gen::LstmOp op) {
  int64_t width = getTensorType(op).getShape().back();
  LstmShape shape(width);
  KernelBuilder b = site.start(op, shape.threadCount);
  Index steps = b.getShape(op.getProjected())[0], batch = b.getShape(op.getProjected())[1];
  Indices place = b.locateBlock({batch, shape.cluster}, shape.cluster);
  Index sequence = place[0], member = b.pin(b.remainder(b.thread, shape.team.size));
  int64_t unitsPerBlock = shape.threadCount / shape.team.size, span = shape.team.size * kQuad;
  int64_t unitCount = shape.cluster * unitsPerBlock, padded = llvm::alignTo(width, span);
  Index slot = b.pin(place[1] * unitsPerBlock + b.divide(b.thread, shape.team.size));
  auto [isUnit, unit] = b.clamp(slot, width, unitCount);
  // Steps take turns with two copies of the state.
  int64_t pitch = std::max<int64_t>(padded, llvm::alignTo(unitCount, kQuad));
  Address states = b.allocate(2 * pitch);
  std::optional<Mailbox> mailbox;
  if (shape.cluster > 1)
    mailbox.emplace(b, unitCount);

  b.block.awaitInputs();
  std::array<Values, kGateCount> weights;
  for (auto [gate, own] : llvm::enumerate(weights))
    for (int64_t start = 0; start < padded; start += span)
      for (int64_t lane : llvm::seq(kQuad)) {
        auto [exists, column] = b.clamp(member * kQuad + start + lane, width, start + span);
        own.append(b.keepIf(exists, b.read(op.getWeights(), {gate * width + unit, column}, 1)));
      }
  for (int64_t start = 0; start < padded; start += shape.threadCount)
    b.when(b.isLess(b.thread + start, padded), [&] {
      auto [exists, column] = b.clamp(b.thread + start, width, padded);
      b.store(b.keepIf(exists, b.read(op.getHidden(), {sequence, column}, 1)),
              states + b.thread + start);
      b.store(b.scalar(0), states + pitch + b.thread + start);
    });
  mailbox ? publishToCluster(b) : b.block.barrier();

  auto getTime = [&](Index step) { return op.getReverse() ? steps - step - 1 : step; };
  auto readProjected = [&](Index step) {
    auto read = [&] {
      return llvm::map_to_vector(llvm::seq(kGateCount), [&](int64_t gate) {
        return b.read(op.getProjected(), {getTime(step), sequence, gate * width + unit}, 1).front();
      });
    };
    return b.choose(b.isLess(step, steps), read, [&] { return Values(kGateCount, b.scalar(0)); });
  };
  auto write = [&](Index time, Value element) {
    b.write({{time * batch + sequence, unit, {element}, b.both(isUnit, b.isEqual(member, 0))}});
  };

  Values state = readProjected(0);
  for (Value initial : {op.getHidden(), op.getCell()})
    state.append(b.read(initial, {sequence, unit}, 1));
  state = b.loop(steps, state, [&](Index step, ValueRange carried) {
    // A step ahead, so that it arrives while this one runs.
    Values next = readProjected(step + 1), hidden, gates;
    for (int64_t start = 0; start < padded; start += span)
      hidden.append(b.load(states + b.remainder(step, 2) * pitch + member * kQuad + start, kQuad));
    for (auto [own, projected] : llvm::zip(weights, carried)) {
      Value sum = b.scalar(0);
      for (auto [weight, element] : llvm::zip_equal(own, hidden))
        sum = b.fma(weight, element, sum);
      gates.push_back(b.add(projected, b.block.reduce(sum, shape.team, [&](Value x, Value y) {
        return b.add(x, y);
      })));
    }
    Value kept = b.multiply(buildSigmoid(b, gates[1]), carried.back());
    Value admitted = buildSigmoid(b, gates[0]);
    Value cell = b.add(kept, b.multiply(admitted, b.make<math::TanhOp>(gates[2])));
    Value emitted = buildSigmoid(b, gates[3]);
    Value output = b.multiply(emitted, b.make<math::TanhOp>(cell));

    // A cluster has no more blocks than a team has members.
    Address target = states + b.remainder(step + 1, 2) * pitch + slot;
    Value sent = b.keepIf(isUnit, output).front();
    b.when(b.isBelow(member, shape.cluster, shape.team.size),
           [&] { mailbox ? mailbox->send(step, sent, target, member) : b.store(sent, target); });
    write(getTime(step), output);
    mailbox ? mailbox->receive(step) : b.block.barrier();
    next.append({output, cell});
    return next;
  });
  write(steps, state[kGateCount]);
  write(steps + 1, state.back());
}

static bool fitsInRegisters(LstmOp op, const GpuTarget &target) {
  // With a larger batch, a product for each step uses the device better.
  constexpr int64_t kMaxBatch = 64;
  return target.capability > 0 && gen::canBecomeAnchor(op) &&
         getElementType(op.getInput()).isF32() &&
         getTensorType(op.getInput()).getDimSize(1) <= kMaxBatch &&
         llvm::all_of(LstmOp::splitLayers(op.getLayers()), [&](const LstmOp::Layer &layer) {
           RankedTensorType type = getTensorType(layer.hiddenWeights);
           return type.hasStaticShape() &&
                  LstmShape(type.getDimSize(0)).cluster <= target.getMaxClusterSize();
         });
}

static void select(LstmOp op) {
  GraphBuilder b(op.getLoc(), op);
  SmallVector<Value> results{op.getInput()};
  for (const LstmOp::Layer &layer : LstmOp::splitLayers(op.getLayers())) {
    Value projected = b.make<DotOp>(results.front(), layer.inputWeights);
    projected = b.add(projected, b.spread(layer.bias, projected, 2));
    OpFoldResult steps = b.getSize(projected, 0), batch = b.getSize(projected, 1);
    OpFoldResult width = b.getSize(layer.hiddenWeights, 0);
    auto getStep = [&](int64_t extra) {
      return b.computeSize(b.getAffineSymbolExpr(0) + extra, steps);
    };
    Value init = b.make<tensor::EmptyOp>(Sizes{getStep(2), batch, width}, b.getF32Type());
    Value all =
        b.make<gen::LstmOp>(init.getType(), projected, b.transpose(layer.hiddenWeights, {1, 0}),
                            init, layer.hidden, layer.cell, op.getReverse());
    if (RankedTensorType type = getTensorType(projected); type.hasStaticShape())
      all.getDefiningOp()->setAttr(
          kFlopsAttr, b.getI64IntegerAttr(2 * type.getNumElements() * *getConstantIntValue(width)));
    results.front() = b.sliceAlong(all, 0, b.getIndexAttr(0), steps);
    for (int64_t extra : {0, 1})
      results.push_back(
          b.reshape(b.sliceAlong(all, 0, getStep(extra), b.getIndexAttr(1)), {batch, width}));
  }
  for (auto [old, result] : llvm::zip_equal(op.getResults(), results))
    old.replaceAllUsesWith(b.castTo(result, old.getType()));
  op.erase();
}

namespace {
struct GpuSelectLstmPass final : ng::impl::GpuSelectLstmPassBase<GpuSelectLstmPass> {
  using Base::Base;
  void runOnOperation() override {
    std::optional<GpuTarget> target = GpuTarget::parse(arch, getOperation().getLoc());
    if (!target)
      return signalPassFailure();
    getOperation().walk([&](LstmOp op) {
      if (fitsInRegisters(op, *target))
        select(op);
    });
  }
};
} // namespace
