//===- Attention.cpp - Attention in one pass ------------------------------===//
//
// A work item is a block of one head's queries. It takes the keys a block at a time, and keeps a
// running maximum, total and result for each query, which it rescales when the maximum grows.
//
//===----------------------------------------------------------------------===//

#include "../VectorPlan.h"
#include "Anchors.h"
#include "RowTiles.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

constexpr int64_t kTileVectors = 2;

namespace {
class AttentionKernel {
public:
  AttentionKernel(KernelBuilder &b, gen::AttentionOp op);
  void emit();

private:
  /// The row of an operand, or of the result, that has `length` positions for each head.
  Index getRow(Index head, Index position, Index length);
  /// A head's rows lie far apart, where the processor does not foresee them.
  void prefetchNextHead(Index position);
  /// Copies `count` rows of this head from `first` on, times `factor`.
  void copyRows(Value tensor, Index first, Index count, double factor, Address target,
                int64_t pitch);
  void transposeKeys(Index first, Index count);

  void computeScores(int64_t height, Index row, Index keyCount);
  /// Masks one query's scores, and updates its maximum.
  void findMaximum(Index query, Index row, Address scores, Index firstKey, Index keyCount);
  /// Turns one query's scores into weights, and updates its total.
  void exponentiate(Index row, Address scores, Index keyCount);
  void addValues(int64_t height, Index row, Index keyCount, Value isFirstBlock);
  void finishQuery(Index query, Index row);
  bool hasOneKeyBlock() const { return totalKeys.getConstant().value_or(INT64_MAX) <= keyBlock; }
  /// Fills the lanes from `laneCount` on.
  Value pad(Value vector, Index laneCount, double fill);

  KernelBuilder &b;
  gen::AttentionOp op;
  /// The one that queries and keys lie along.
  size_t axis;
  Index headCount, innerHeads, queryCount, totalKeys, head;
  int64_t depth, valueWidth, width, keyBlock, queryPitch, valuePitch, scorePitch;
  RegisterTile tile;
  Address queries, keys, values, scores, results;
  /// A vector for each query: of its maximum, the factor that rescales its past, and its total.
  Address maxima, corrections, totals;
};
} // namespace

AttentionKernel::AttentionKernel(KernelBuilder &b, gen::AttentionOp op) : b(b), op(op) {
  Indices shape = b.getShape(op.getQuery());
  axis = shape.size() - (op.getHeadsInner() ? 3 : 2);
  innerHeads = op.getHeadsInner() ? shape[axis + 1] : 1;
  headCount = multiplyAll(ArrayRef(shape).take_front(axis)) * innerHeads;
  queryCount = shape[axis];
  totalKeys = b.getShape(op.getKey())[axis];
  depth = *shape.back().getConstant();
  valueWidth = getTensorType(op).getShape().back();
  width = kTileVectors * b.lanes;
  tile = RegisterTile::chooseRows(b.target, queryCount.getConstant(), kTileVectors);
  int64_t mostKeys = b.target.getL2Bytes() / 4 / ((depth + valueWidth) * b.elementBytes);
  mostKeys = std::clamp<int64_t>(mostKeys, 1, 512);
  keyBlock = llvm::alignTo(std::min(mostKeys, totalKeys.getConstant().value_or(mostKeys)), width);
  queryPitch = getRowPitch(b, depth);
  valuePitch = llvm::alignTo(valueWidth, b.lanes);
  scorePitch = getRowPitch(b, keyBlock);
}

Index AttentionKernel::getRow(Index head, Index position, Index length) {
  Index outer = b.divide(head, innerHeads);
  return (outer * length + position - outer) * innerHeads + head;
}

void AttentionKernel::prefetchNextHead(Index position) {
  b.prefetchRow(op.getQuery(), getRow(head + 1, position, queryCount));
  for (Value tensor : {op.getKey(), op.getValue()})
    b.prefetchRow(tensor, getRow(head + 1, position, totalKeys));
}

Value AttentionKernel::pad(Value vector, Index laneCount, double fill) {
  Value mask = b.getMask(laneCount);
  return mask ? b.select(mask, vector, b.splat(fill)) : vector;
}

void AttentionKernel::copyRows(Value tensor, Index first, Index count, double factor,
                               Address target, int64_t pitch) {
  Index length = b.getShape(tensor)[axis];
  b.loop(count, [&](Index row) {
    b.unrollVectors(getTensorType(tensor).getShape().back(), [&](Index offset, Index laneCount) {
      Value vector = b.read(tensor, getRow(head, first + row, length), offset, laneCount);
      b.store(b.multiply(vector, b.splat(factor)), target + row * pitch + offset);
    });
  });
}

/// Interleaving the two halves of a square's rows, once for each bit of its size, transposes it.
static Values transpose(KernelBuilder &b, Values rows) {
  int64_t half = b.lanes / 2;
  for (int64_t size = 1; size < b.lanes; size *= 2) {
    Values next;
    for (int64_t row : llvm::seq(half))
      for (int64_t start : {int64_t(0), half})
        next.push_back(b.make<vector::ShuffleOp>(
            rows[row], rows[row + half], llvm::map_to_vector(llvm::seq(b.lanes), [&](int64_t lane) {
              return start + lane / 2 + lane % 2 * b.lanes;
            })));
    rows = next;
  }
  return rows;
}

void AttentionKernel::transposeKeys(Index first, Index count) {
  int64_t paddedDepth = llvm::alignTo(depth, b.lanes);
  Address square = b.allocate(b.lanes * paddedDepth);
  b.loop(b.divideUp(count, b.lanes), [&](Index group) {
    Index start = group * b.lanes, panel = b.divide(group, kTileVectors);
    // The rows beyond the last key give scores that nothing reads.
    copyRows(op.getKey(), first + start, b.minimum(b.lanes, count - start), 1, square, paddedDepth);
    Address target = keys + panel * (paddedDepth - 1) * width + start;
    b.loop(paddedDepth / b.lanes, [&](Index vector) {
      auto rows = llvm::map_to_vector(llvm::seq(b.lanes), [&](int64_t row) {
        return b.load(square + vector * b.lanes + row * paddedDepth);
      });
      for (auto [step, column] : llvm::enumerate(transpose(b, rows)))
        b.store(column, target + (vector * b.lanes + step) * width);
    });
  });
}

void AttentionKernel::computeScores(int64_t height, Index row, Index keyCount) {
  int64_t vectors = totalKeys.getConstant().value_or(width) <= b.lanes ? 1 : kTileVectors;
  b.loop(b.divideUp(keyCount, width), [&](Index panel) {
    Address right = keys + panel * llvm::alignTo(depth, b.lanes) * width;
    Values sums = multiplyTile(b, {height, vectors},
                               {queries + row * queryPitch, queryPitch, right, width, depth});
    b.storeRows(sums, vectors, scores + panel * width, scorePitch);
  });
}

void AttentionKernel::findMaximum(Index query, Index row, Address scores, Index firstKey,
                                  Index keyCount) {
  Value old = b.load(maxima + row * b.lanes);
  Values lanes =
      b.forEachVector(keyCount, old, [&](Index offset, Index laneCount, ValueRange most) {
        Value vector = b.load(scores + offset);
        if (op.getMask()) {
          Value mask =
              b.read(op.getMask(), head * queryCount + query, firstKey + offset, laneCount);
          if (mask.getType() == vector.getType())
            vector = b.add(vector, mask);
          else
            vector = b.select(b.make<arith::TruncIOp>(b.getMaskType(), mask), vector,
                              b.splat(op.getFill()));
          b.store(vector, scores + offset);
        }
        return Values{b.greater(pad(vector, laneCount, -INFINITY), most.front())};
      });
  Value maximum = b.splat(b.make<vector::ReductionOp>(vector::CombiningKind::MAXNUMF, lanes.front(),
                                                      arith::FastMathFlags::nnan));
  b.store(maximum, maxima + row * b.lanes);
  if (!hasOneKeyBlock())
    b.store(b.greater(b.make<math::ExpOp>(b.subtract(old, maximum)), b.splat(0)),
            corrections + row * b.lanes);
}

void AttentionKernel::exponentiate(Index row, Address scores, Index keyCount) {
  Value maximum = b.load(maxima + row * b.lanes);
  // While all scores are minus infinity their weights are 0, since a later key may still count.
  maximum = b.select(b.isGreater(maximum, b.splat(-INFINITY)), maximum, b.splat(0));
  Value past = b.splat(0);
  if (!hasOneKeyBlock())
    past = b.multiply(b.load(totals + row * b.lanes), b.load(corrections + row * b.lanes));
  Values total =
      b.forEachVector(keyCount, past, [&](Index offset, Index laneCount, ValueRange sum) {
        Value weights = b.make<math::ExpOp>(b.subtract(b.load(scores + offset), maximum));
        weights.getDefiningOp()->setAttr(kAtMostZeroAttr, b.getBuilder().getUnitAttr());
        b.store(op.getZeroNan() ? b.greater(weights, b.splat(0)) : weights, scores + offset);
        return Values{b.add(sum.front(), pad(weights, laneCount, 0))};
      });
  b.store(total.front(), totals + row * b.lanes);
}

void AttentionKernel::addValues(int64_t height, Index row, Index keyCount, Value isFirstBlock) {
  b.loop(llvm::divideCeil(valuePitch, width), [&](Index panel) {
    b.withPartSize(panel, width, valuePitch, [&](int64_t columns) {
      RegisterTile shape{height, columns / b.lanes};
      auto getResult = [&](int64_t number) {
        return results + (row + number) * valuePitch + panel * width;
      };
      auto rescale = [&] {
        Values sums;
        for (int64_t number : llvm::seq(height))
          for (Value sum : b.loadRow(getResult(number), shape.vectors))
            sums.push_back(b.multiply(sum, b.load(corrections + (row + number) * b.lanes)));
        return sums;
      };
      Values sums = multiplyTile(
          b, shape, {scores, scorePitch, values + panel * width, valuePitch, keyCount},
          b.choose(isFirstBlock, [&] { return Values(shape.getSumCount(), b.splat(0)); }, rescale));
      b.storeRows(sums, shape.vectors, getResult(0), valuePitch);
    });
  });
}

void AttentionKernel::finishQuery(Index query, Index row) {
  Value total = b.sumLanes(b.load(totals + row * b.lanes));
  Value factor = b.make<arith::DivFOp>(b.scalar(1), total);
  // A sum over no keys is 0, as is one over weights that are all NaN and count as 0.
  Value counts = op.getZeroNan() ? b.isGreater(total, b.scalar(0)) : b.isLess(0, totalKeys);
  factor = b.splat(b.select(counts, factor, b.scalar(0)));
  b.unrollVectors(valueWidth, [&](Index offset, Index laneCount) {
    b.write(b.multiply(b.load(results + row * valuePitch + offset), factor),
            getRow(head, query, queryCount), offset, laneCount);
  });
}

void AttentionKernel::emit() {
  // Several blocks of keys are packed again for each block of queries, which is then worth more.
  int64_t mostQueries =
      std::min<int64_t>(hasOneKeyBlock() ? 128 : 384,
                        b.target.getL2Bytes() / 4 / ((queryPitch + valuePitch) * b.elementBytes));
  RowBlocks blocks(b, queryCount, tile.rows, mostQueries);
  int64_t capacity = blocks.getCapacity();
  RowTiles parts(b, tile.rows, queryCount.getConstant(), capacity);
  queries = b.allocate(capacity * queryPitch);
  keys = b.allocate(keyBlock * llvm::alignTo(depth, b.lanes));
  values = b.allocate(keyBlock * valuePitch);
  scores = b.allocate(tile.rows * scorePitch);
  results = b.allocate(capacity * valuePitch);
  for (Address *state : {&maxima, &corrections, &totals})
    *state = b.allocate(capacity * b.lanes);

  Index keyBlockCount = b.maximum(b.divideUp(totalKeys, keyBlock), 1);
  Index work = totalKeys * (capacity * (depth + valueWidth) / b.lanes + depth / 2);
  b.forEachItem({headCount, blocks.getCount()}, work, [&](ArrayRef<Index> item) {
    head = item[0];
    auto [first, count] = blocks.getRows(item[1]);
    copyRows(op.getQuery(), first, count, op.getScale(), queries, queryPitch);
    b.loop(count, [&](Index row) {
      b.store(b.splat(-INFINITY), maxima + row * b.lanes);
      b.store(b.splat(0), totals + row * b.lanes);
    });
    Value needsKeys =
        b.either(b.either(b.startsRange(), b.isEqual(item[1], 0)), b.isLess(1, keyBlockCount));
    b.loop(keyBlockCount, [&](Index block) {
      Index firstKey = block * keyBlock, keyCount = b.minimum(keyBlock, totalKeys - firstKey);
      b.when(needsKeys, [&] {
        transposeKeys(firstKey, keyCount);
        copyRows(op.getValue(), firstKey, keyCount, 1, values, valuePitch);
      });
      parts.forEach(count, [&](const RowTiles::Tile &part) {
        Index top = part.first, rows = part.rows;
        parts.withHeight(
            part, [&](const RowTiles::Tile &part) { computeScores(part.height, top, keyCount); });
        // In separate loops, one row's chain of latencies overlaps with the next one's.
        b.loop(rows, [&](Index row) {
          findMaximum(first + top + row, top + row, scores + row * scorePitch, firstKey, keyCount);
        });
        b.loop(rows, [&](Index row) {
          prefetchNextHead(first + top + row);
          exponentiate(top + row, scores + row * scorePitch, keyCount);
        });
        parts.withHeight(part, [&](const RowTiles::Tile &part) {
          addValues(part.height, top, keyCount, b.isEqual(block, 0));
        });
      });
    });
    b.loop(count, [&](Index row) { finishQuery(first + row, row); });
  });
}

void cpu::emitKernel(KernelBuilder &b, gen::AttentionOp op) { AttentionKernel(b, op).emit(); }
