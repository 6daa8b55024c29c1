//===- Accumulations.cpp - Scatters, running reductions and top-k ---------===//

#include "../Linalg/LinalgBuilder.h"
#include "Anchors.h"

#include "ngdialect/Conversion/GpuPasses.h"

#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng {
#define GEN_PASS_DEF_GPUEMITACCUMULATIONSPASS
#include "ngdialect/Conversion/GpuPasses.h.inc"
} // namespace mlir::ng

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

static ScalarBuilder getScalars(KernelBuilder &b, Operation *op) {
  return {op->getLoc(), b.getBuilder(), getElementType(op->getOperand(0))};
}

/// This thread's number among `count`, of which the grid has at least as many.
static Index getThreadNumber(KernelBuilder &b, Index count) {
  return b.locateBlock(b.divideUp(count, b.block.threadCount)).front() * b.block.threadCount +
         b.thread;
}

/// Each thread has one element, and applies its updates in their order. The block looks at many
/// indices at once, and skips them if none is among its rows.
static void emitKernel(KernelBuilder &b, ScatterOp op, Address result) {
  Indices shape = b.getShape(op.getInput());
  Index total = shape[0] * shape[1], updateCount = b.getShape(op.getIndices()).front();
  Index number = getThreadNumber(b, total), blockStart = number - b.thread;
  auto [exists, own] = b.clamp(number, total, total + 1);
  Indices place = b.delinearize(own, shape);
  Index lowest = b.divide(blockStart, shape[1]);
  Index rowCount = b.divide(blockStart + b.block.threadCount - 1, shape[1]) - lowest + 1;
  auto getRow = [&](Index update) {
    Value row = b.loadScalar(*b.find(op.getIndices()) + update);
    return b.getIndex(b.make<arith::IndexCastOp>(b.getBuilder().getIndexType(), row));
  };
  auto apply = [&](Index update, ValueRange element) {
    auto combine = [&] {
      Value next = b.loadScalar(*b.find(op.getUpdates()) + update * shape[1] + place[1]);
      return Values{
          op.getCombiner() ? getScalars(b, op).combine(*op.getCombiner(), element[0], next) : next};
    };
    return b.choose(b.isEqual(getRow(update), place[0]), combine, [&] { return Values(element); });
  };
  Values element = b.loop(
      b.divideUp(updateCount, b.block.threadCount), b.loadScalar(*b.find(op.getInput()) + own),
      [&](Index chunk, ValueRange carried) {
        Index first = chunk * b.block.threadCount,
              count = b.minimum(updateCount - first, b.block.threadCount);
        Value isNear =
            b.isWithin(getRow(first + b.minimum(b.thread, count - 1)) - lowest, rowCount);
        isNear =
            b.block.reduce(b.make<arith::ExtUIOp>(b.getBuilder().getI32Type(), isNear),
                           {b.block.threadCount}, [&](Value x, Value y) { return b.either(x, y); });
        isNear = b.make<arith::TruncIOp>(b.getBuilder().getI1Type(), isNear);
        return b.loop(b.select(isNear, count, 0), carried, [&](Index offset, ValueRange carried) {
          return apply(first + offset, carried);
        });
      });
  b.when(exists, [&] { b.store(element, result + own); });
}

/// A thread runs along one line. A long sum is cut into a segment for each thread of a block.
static void emitKernel(KernelBuilder &b, CumulateOp op, Address result) {
  constexpr int64_t kMaxSharedLines = 1024, kMinSharedLength = 512;
  ArrayRef<int64_t> sizes = getTensorType(op).getShape();
  bool isShared = op.getCombiner() == Combiner::Sum &&
                  estimateSize({sizes[0], sizes[2]}) <= kMaxSharedLines &&
                  (ShapedType::isDynamic(sizes[1]) || sizes[1] >= kMinSharedLength);
  Indices shape = b.getShape(op.getInput());
  Index lineCount = shape[0] * shape[2];
  Index line = isShared ? b.locateBlock(lineCount).front() : getThreadNumber(b, lineCount);
  Indices place = b.delinearize(line, {shape[0], shape[2]});
  Index span = isShared ? b.divideUp(shape[1], b.block.threadCount) : shape[1];
  Index first = isShared ? b.thread * span : 0, count = b.minimum(span, shape[1] - first);
  auto getOffset = [&](Index step) {
    return (place[0] * shape[1] + first + step) * shape[2] + place[1];
  };
  auto read = [&](Index step) { return b.loadScalar(*b.find(op.getInput()) + getOffset(step)); };
  auto combine = [&](Value total, Value element) {
    return getScalars(b, op).combine(op.getCombiner(), total, element);
  };

  Value earlier;
  if (isShared) {
    Value zero = getScalars(b, op).constant(-0.0);
    Address totals = b.allocate(b.block.threadCount);
    b.store(
        b.loop(count, zero,
               [&](Index step, ValueRange total) { return Values{combine(total[0], read(step))}; }),
        totals + b.thread);
    b.block.barrier();
    earlier = b.loop(b.thread, zero, [&](Index other, ValueRange total) {
                 return Values{combine(total[0], b.loadScalar(totals + other))};
               }).front();
  }
  b.when(b.both(b.isLess(line, lineCount), b.isLess(0, count)), [&] {
    Value start = earlier ? combine(earlier, read(0)) : read(0);
    b.store(start, result + getOffset(0));
    b.loop(count - 1, start, [&](Index step, ValueRange carried) {
      Values total{combine(carried[0], read(step + 1))};
      b.store(total, result + getOffset(step + 1));
      return total;
    });
  });
}

/// Each thread counts the elements that come before its own, and gives up once there are `k`.
static void emitKernel(KernelBuilder &b, TopKOp op, Address indices, Address values) {
  constexpr int64_t kChunk = 32;
  Indices shape = b.getShape(op.getInput());
  Index length = shape[op.getAxis()], total = gen::multiplyAll(shape);
  Index inner = gen::multiplyAll(ArrayRef(shape).drop_front(op.getAxis() + 1));
  Index k = op.getK() == 0 ? length : op.getK(), number = getThreadNumber(b, total);
  Address input = *b.find(op.getInput());
  b.when(b.isLess(number, total), [&] {
    Indices place = b.delinearize(
        number, {gen::multiplyAll(ArrayRef(shape).take_front(op.getAxis())), length, inner});
    Value own = b.loadScalar(input + number);
    auto countChunk = [&](Index chunk, ValueRange carried) {
      Value goesOn = b.isLess(b.getIndex(carried[0]), k);
      Index count = b.select(goesOn, b.minimum(length - chunk * kChunk, kChunk), 0);
      return b.loop(count, carried, [&](Index offset, ValueRange rank) {
        Index position = chunk * kChunk + offset;
        Value other = b.loadScalar(input + (place[0] * length + position) * inner + place[2]);
        Value otherPosition = b.getValue(position), ownPosition = b.getValue(place[1]);
        ScalarBuilder s = getScalars(b, op);
        Value precedes = s.precedes(op.getLargest(), op.getTiesToLast(), s.toComputeType(other),
                                    otherPosition, s.toComputeType(own), ownPosition);
        return Values{b.getValue(b.getIndex(rank[0]) + b.select(precedes, Index(1), 0))};
      });
    };
    Index rank = b.getIndex(b.loop(b.divideUp(length, kChunk), b.getValue(0), countChunk).front());
    b.when(b.isLess(rank, k), [&] {
      Index offset = (place[0] * k + rank) * inner + place[2];
      b.store(b.make<arith::IndexCastOp>(op.getIndexType(), b.getValue(place[1])),
              indices + offset);
      b.store(own, values + offset);
    });
  });
}

/// Each thread counts the elements of its group that come before its own, by a search in each run.
static void emitKernel(KernelBuilder &b, gen::MergeOp op, Address indices, Address values) {
  Indices shape = b.getShape(op.getInput());
  Index outer = gen::multiplyAll(ArrayRef(shape).take_front(op.getAxis())),
        length = shape[op.getAxis()];
  Index inner = gen::multiplyAll(ArrayRef(shape).drop_front(op.getAxis() + 1));
  Index total = gen::multiplyAll(shape), number = getThreadNumber(b, total);
  int64_t run = op.getRun(), group = op.getGroup(), k = op.getK();
  int64_t usedCount = k == 0 ? run : std::min(k, run);

  auto merge = [&](const Indices &place) {
    auto getOffset = [&](Index step) { return (place[0] * length + step) * inner + place[2]; };
    auto read = [&](Value tensor, Index step) {
      return b.loadScalar(*b.find(tensor) + getOffset(step));
    };
    Value own = read(op.getInput(), place[1]), position = read(op.getPositions(), place[1]);
    Index start = group == 0 ? 0 : b.divide(place[1], group) * group;
    Index size = group == 0 ? length : b.minimum(length - start, group);
    auto countRun = [&](Index which, ValueRange rank) {
      Index first = start + which * run, count = b.minimum(length - first, usedCount);
      auto halve = [&](Index, ValueRange carried) {
        Index found = b.getIndex(carried[0]), stride = b.getIndex(carried[1]);
        Index more = b.minimum(found + stride, count), probe = first + more - 1;
        Value other = read(op.getInput(), probe), otherPosition = read(op.getPositions(), probe);
        ScalarBuilder s(op.getLoc(), b.getBuilder(), getElementType(op.getInput()));
        Value precedes = s.precedes(op.getLargest(), op.getTiesToLast(), s.toComputeType(other),
                                    otherPosition, s.toComputeType(own), position);
        return Values{b.getValue(b.select(precedes, more, found)), b.getValue(b.divide(stride, 2))};
      };
      int64_t stepCount = llvm::bit_width<uint64_t>(usedCount);
      Values search =
          b.loop(stepCount, Values{b.getValue(0), b.getValue(1L << (stepCount - 1))}, halve);
      return Values{b.getValue(b.getIndex(rank[0]) + b.getIndex(search[0]))};
    };
    Index rank = b.getIndex(b.loop(b.divideUp(size, run), b.getValue(0), countRun).front());
    b.when(k == 0 ? b.always() : b.isLess(rank, k), [&] {
      b.store(position, indices + getOffset(start + rank));
      b.store(own, values + getOffset(start + rank));
    });
  };
  b.when(b.isLess(number, total), [&] {
    Indices place = b.delinearize(number, {outer, length, inner});
    b.when(b.isLess(b.remainder(place[1], run), usedCount), [&] { merge(place); });
  });
}

namespace {
struct GpuEmitAccumulationsPass final
    : ng::impl::GpuEmitAccumulationsPassBase<GpuEmitAccumulationsPass> {
  using Base::Base;
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    std::optional<GpuTarget> target = GpuTarget::parse(arch, kernel.getLoc());
    if (!target)
      return signalPassFailure();
    auto isAccumulation = [](Operation *op) {
      return isa<CumulateOp, gen::MergeOp, ScatterOp, TopKOp>(op);
    };
    if (!isAccumulation(&kernel.front().front()))
      return;
    auto emit = [&](GraphBuilder &builder, LoopEmitter &emitter, Operation *op) {
      KernelBuilder b(builder, emitter, *target, op->getOperand(0),
                      std::min<int64_t>(256, target->maxThreads));
      b.block.awaitInputs();
      Address result{emitter.getResultBuffer(0)};
      TypeSwitch<Operation *>(op)
          .Case<CumulateOp, ScatterOp>([&](auto op) { ::emitKernel(b, op, result); })
          .Case<gen::MergeOp, TopKOp>(
              [&](auto op) { ::emitKernel(b, op, result, {emitter.getResultBuffer(1)}); });
    };
    if (failed(emitKernelBody(kernel, isAccumulation, emit)))
      signalPassFailure();
  }
};
} // namespace
