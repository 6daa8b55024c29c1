//===- Attention.cpp - Attention in one pass on a GPU ---------------------===//
//
// A block has some of one head's queries, and takes the keys a tile at a time. Scores pass through
// shared memory, where a team of threads turns each query's into weights. It keeps a running
// maximum and total, and the results so far are rescaled when the maximum grows.
//
//===----------------------------------------------------------------------===//

#include "../Generator/Loops.h"
#include "Anchors.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

namespace {
struct AttentionTile {
  AttentionTile(const GpuTarget &target, gen::AttentionOp op);

  /// The warps form a grid over the scores, and over the results.
  int64_t queries = 16, keys = 16, warpsDown = 1, warpsAcross;
  /// Padded.
  int64_t depth, width;
};

/// A quad that a thread has read, and where it belongs.
struct Quad {
  Index row, column;
  Values elements;
  Value exists;
};

class AttentionKernel {
public:
  AttentionKernel(KernelBuilder &b, gen::AttentionOp op, const AttentionTile &tile);
  /// Writes the results and returns true, unless tensor cores have met a number that is not finite.
  Value attend(Method method);

private:
  Indices getPosition(Index along, Index last);
  /// Reads `count` rows of this head from `first` on. With `runsDown`, neighbouring threads take
  /// different rows.
  SmallVector<Quad> readTile(Value tensor, Index first, int64_t count, int64_t paddedWidth,
                             bool runsDown);
  Address locate(const SharedTile &shared, Index row, Index column);
  void storeTile(ArrayRef<Quad> quads, const SharedTile &shared);
  /// Turns a query's scores into weights. Takes and returns its maximum and total.
  Values weigh(const SharedTile &scores, Index firstKey, Value maximum, Value total);
  Values readScores(const SharedTile &scores, Index firstKey, Index column);
  Value exponentiate(Value atMostZero);
  /// Multiplies each sum by the number that `factors` holds for its row.
  Values rescale(const WarpProduct &warp, ValueRange sums);
  void writeResults(const WarpProduct &warp, ValueRange sums);

  KernelBuilder &b;
  gen::AttentionOp op;
  AttentionTile tile;
  size_t axis;
  Indices head;
  Index queryCount, keyCount, firstQuery;
  /// The team that weighs a query, and this thread's place in it.
  Team team;
  Index query, member;
  Address factors;
};
} // namespace

static size_t getSequenceAxis(gen::AttentionOp op) {
  return getRank(op) - (op.getHeadsInner() ? 3 : 2);
}

static int64_t getLastSize(Value tensor) { return getTensorType(tensor).getShape().back(); }

AttentionTile::AttentionTile(const GpuTarget &target, gen::AttentionOp op)
    : warpsAcross(std::min<int64_t>(4, target.maxThreads / kWarpSize)),
      depth(llvm::alignTo(getLastSize(op.getQuery()), kStepDepth)),
      width(llvm::alignTo(getLastSize(op), 32)) {
  auto getLength = [&](Value tensor) {
    int64_t length = getTensorType(tensor).getDimSize(getSequenceAxis(op));
    return ShapedType::isDynamic(length) ? 128 : length;
  };
  // Results, and tiles on their way to shared memory, are in registers. Intel's GPUs have fewer.
  bool isRoomy = target.capability > 0;
  int64_t mostResults = isRoomy ? 4096 : 2048, mostStaged = isRoomy ? 16384 : 4096;
  auto fits = [&](int64_t queries, int64_t keys) {
    int64_t elements = ((queries + keys) * depth + (queries + width) * keys) * 3 / 2;
    return elements * getElementType(op).getIntOrFloatBitWidth() / 8 <= target.maxSharedBytes &&
           queries * std::max(width, keys) <= mostResults && keys * (depth + width) <= mostStaged;
  };
  int64_t rows = estimateSize(getTensorType(op).getShape().drop_back());
  while (queries < std::min<int64_t>(64, getLength(op.getQuery())) &&
         rows / (2 * queries) >= target.unitCount && fits(2 * queries, 32))
    queries *= 2;
  if (queries > 16)
    std::tie(warpsDown, warpsAcross) = std::pair(2, warpsAcross / 2);
  keys = std::max<int64_t>(16, 8 * warpsAcross);
  // Few blocks leave room for long tiles, which wait for memory less often.
  while (keys < std::min<int64_t>(queries > 16 ? 64 : 128, getLength(op.getKey())) &&
         fits(queries, 2 * keys))
    keys *= 2;
}

AttentionKernel::AttentionKernel(KernelBuilder &b, gen::AttentionOp op, const AttentionTile &tile)
    : b(b), op(op), tile(tile), axis(getSequenceAxis(op)), queryCount(b.getShape(op)[axis]),
      keyCount(b.getShape(op.getKey())[axis]), team{b.block.threadCount / tile.queries},
      query(b.divide(b.thread, team.size)), member(b.pin(b.thread - query * team.size)) {
  Indices counts = b.getShape(op);
  counts.erase(counts.begin() + axis);
  counts.back() = b.divideUp(queryCount, tile.queries);
  head = llvm::map_to_vector(b.locateBlock(counts), [&](Index index) { return b.pin(index); });
  firstQuery = head.pop_back_val() * tile.queries;
}

Indices AttentionKernel::getPosition(Index along, Index last) {
  Indices position = head;
  position.insert(position.begin() + axis, along);
  position.push_back(last);
  return position;
}

SmallVector<Quad> AttentionKernel::readTile(Value tensor, Index first, int64_t count,
                                            int64_t paddedWidth, bool runsDown) {
  int64_t width = getLastSize(tensor), length = width % kQuad == 0 ? kQuad : 1;
  int64_t quadsPerRow = paddedWidth / kQuad, total = count * quadsPerRow, down = runsDown ? 16 : 1;
  Index rowCount = b.getShape(tensor)[axis];
  SmallVector<Quad> quads;
  for (int64_t start = 0; start < total; start += b.block.threadCount) {
    auto [exists, number] = b.clamp(b.thread + start, total, start + b.block.threadCount);
    Indices place = b.delinearize(number, {count / down, quadsPerRow, down});
    Quad &quad = quads.emplace_back(b.pin(place[0] * down + place[2]), b.pin(place[1]) * kQuad,
                                    Values(), exists);
    auto [hasRow, row] = b.clamp(first + quad.row, rowCount, b.divideUp(rowCount, count) * count);
    for (int64_t offset = 0; offset < kQuad; offset += length) {
      auto [hasColumn, column] = b.clamp(quad.column + offset, width, paddedWidth);
      quad.elements.append(
          b.keepIf(b.both(hasRow, hasColumn), b.read(tensor, getPosition(row, column), length)));
    }
  }
  return quads;
}

Address AttentionKernel::locate(const SharedTile &shared, Index row, Index column) {
  Index step = b.divide(column, kStepDepth);
  return shared.at(row, step, column - step * kStepDepth);
}

void AttentionKernel::storeTile(ArrayRef<Quad> quads, const SharedTile &shared) {
  for (const Quad &quad : quads)
    b.when(quad.exists, [&] { b.store(quad.elements, locate(shared, quad.row, quad.column)); });
}

Values AttentionKernel::readScores(const SharedTile &scores, Index firstKey, Index column) {
  Values elements = b.load(locate(scores, query, column), kQuad);
  int64_t length = keyCount.getConstant().value_or(1) % kQuad == 0 ? kQuad : 1;
  Index row =
      b.clamp(firstQuery + query, queryCount, b.divideUp(queryCount, tile.queries) * tile.queries)
          .second;
  for (int64_t offset = 0; offset < kQuad; offset += length) {
    auto [isInside, key] =
        b.clamp(firstKey + column + offset, keyCount, b.divideUp(keyCount, tile.keys) * tile.keys);
    Indices position = head;
    position.append({row, key});
    Values mask = op.getMask() ? b.read(op.getMask(), position, length) : Values();
    for (int64_t lane : llvm::seq(length)) {
      Value &score = elements[offset + lane];
      score = b.multiply(score, b.scalar(op.getScale()));
      if (!mask.empty() && mask[lane].getType() == b.elementType)
        score = b.add(score, mask[lane]);
      else if (!mask.empty())
        score = b.select(b.make<arith::TruncIOp>(isInside.getType(), mask[lane]), score,
                         b.scalar(op.getFill()));
      score = b.select(isInside, score, b.scalar(-INFINITY));
    }
  }
  return elements;
}

Value AttentionKernel::exponentiate(Value atMostZero) {
  Value power = b.make<math::ExpOp>(atMostZero);
  power.getDefiningOp()->setAttr(kAtMostZeroAttr, b.getBuilder().getUnitAttr());
  return power;
}

Values AttentionKernel::weigh(const SharedTile &scores, Index firstKey, Value maximum,
                              Value total) {
  auto getGreater = [&](Value x, Value y) { return b.make<arith::MaxNumFOp>(x, y); };
  auto getSum = [&](Value x, Value y) { return b.add(x, y); };
  SmallVector<std::pair<Index, Values>> quads;
  Value next = maximum, sum = b.scalar(0);
  for (int64_t start = 0; start < tile.keys; start += team.size * kQuad) {
    Index column = member * kQuad + start;
    quads.emplace_back(column, readScores(scores, firstKey, column));
    next = llvm::accumulate(quads.back().second, next, getGreater);
  }
  next = b.block.reduce(next, team, getGreater);
  // While all scores are minus infinity their weights are 0, since a later key may still count.
  Value shift = b.select(b.isGreater(next, b.scalar(-INFINITY)), next, b.scalar(0));
  for (auto &[column, elements] : quads) {
    for (Value &element : elements) {
      element = exponentiate(b.subtract(element, shift));
      sum = b.add(sum, element);
      if (op.getZeroNan())
        element = b.greater(element, b.scalar(0));
    }
    b.store(elements, locate(scores, query, column));
  }
  Value correction = b.greater(exponentiate(b.subtract(maximum, shift)), b.scalar(0));
  b.store(correction, factors + query);
  return {next, b.fma(total, correction, b.block.reduce(sum, team, getSum))};
}

Values AttentionKernel::rescale(const WarpProduct &warp, ValueRange sums) {
  Values scaled;
  warp.forEachRun(sums, [&](Index row, Index, ValueRange run) {
    for (Value sum : run)
      scaled.push_back(b.multiply(sum, b.loadScalar(factors + row)));
  });
  return scaled;
}

void AttentionKernel::writeResults(const WarpProduct &warp, ValueRange sums) {
  Indices shape = b.getShape(op);
  int64_t width = getLastSize(op);
  SmallVector<KernelBuilder::Run> runs;
  warp.forEachRun(sums, [&](Index row, Index column, ValueRange run) {
    auto [hasRow, along] =
        b.clamp(firstQuery + row, queryCount, b.divideUp(queryCount, tile.queries) * tile.queries);
    Index whole;
    for (auto [index, size] : llvm::zip(getPosition(along, 0), ArrayRef(shape).drop_back()))
      whole = whole * size + index;
    size_t length = width % run.size() == 0 ? run.size() : 1;
    for (size_t offset = 0; offset < run.size(); offset += length) {
      auto [hasColumn, last] = b.clamp(column + offset, width, tile.width);
      runs.push_back({whole, last, run.slice(offset, length), b.both(hasRow, hasColumn)});
    }
  });
  b.write(runs);
}

Value AttentionKernel::attend(Method method) {
  b.block.releaseAll();
  int64_t depthSteps = tile.depth / kStepDepth, keySteps = tile.keys / kStepDepth;
  SharedTile queries(b, method, tile.queries, depthSteps), keys(b, method, tile.keys, depthSteps);
  SharedTile values(b, method, tile.width, keySteps), scores(b, method, tile.queries, keySteps);
  factors = b.allocate(tile.queries);
  Indices place = b.delinearize(b.divide(b.thread, kWarpSize), {tile.warpsDown, tile.warpsAcross});
  auto share = [&](int64_t columns) {
    int64_t rows = tile.queries / tile.warpsDown;
    columns /= tile.warpsAcross;
    return WarpProduct(b, method, rows, columns, place[0] * rows, place[1] * columns);
  };
  WarpProduct scoring = share(tile.keys), averaging = share(tile.width);
  auto multiply = [&](const WarpProduct &warp, const SharedTile &lhs, const SharedTile &rhs,
                      int64_t steps, Values sums) {
    if (method == Method::Direct)
      return b.loop(steps, sums, [&](Index step, ValueRange carried) {
        return warp.step(lhs, step, rhs, step, carried);
      });
    for (int64_t step : llvm::seq(steps))
      sums = warp.step(lhs, step, rhs, step, sums);
    return sums;
  };

  storeTile(readTile(op.getQuery(), firstQuery, tile.queries, tile.depth, /*runsDown=*/false),
            queries);
  Values state = averaging.getZeros();
  state.append({b.scalar(-INFINITY), b.scalar(0)});
  state = b.loop(b.divideUp(keyCount, tile.keys), state, [&](Index number, ValueRange carried) {
    Index firstKey = number * tile.keys;
    SmallVector<Quad> keyQuads =
        readTile(op.getKey(), firstKey, tile.keys, tile.depth, /*runsDown=*/false);
    SmallVector<Quad> valueQuads =
        readTile(op.getValue(), firstKey, tile.keys, tile.width, /*runsDown=*/true);
    storeTile(keyQuads, keys);
    b.block.barrier();
    scoring.forEachRun(multiply(scoring, queries, keys, depthSteps, scoring.getZeros()),
                       [&](Index row, Index column, ValueRange run) {
                         b.store(run, locate(scores, row, column));
                       });
    for (const Quad &quad : valueQuads)
      b.when(quad.exists, [&] {
        for (auto [offset, element] : llvm::enumerate(quad.elements))
          b.store(element, locate(values, quad.column + offset, quad.row));
      });
    b.block.barrier();
    Values statistics = weigh(scores, firstKey, carried.take_back(2).front(), carried.back());
    b.block.barrier();
    Values next =
        multiply(averaging, scores, values, keySteps, rescale(averaging, carried.drop_back(2)));
    next.append(statistics);
    return next;
  });

  Value total = state.back(), isGood = b.always();
  if (method != Method::Direct) {
    // The maximum may be minus infinity.
    state.erase(state.end() - 2);
    isGood = b.block.reduce(b.make<arith::ExtUIOp>(b.getBuilder().getI32Type(), b.areFinite(state)),
                            {b.block.threadCount}, [&](Value x, Value y) { return b.both(x, y); });
    isGood = b.make<arith::TruncIOp>(b.getBuilder().getI1Type(), isGood);
  } else {
    b.block.barrier();
  }
  // A sum over no keys is 0, as is one over weights that are all NaN and count as 0.
  Value counts = op.getZeroNan() ? b.isGreater(total, b.scalar(0)) : b.isLess(0, keyCount);
  b.store(b.select(counts, b.make<arith::DivFOp>(b.scalar(1), total), b.scalar(0)),
          factors + query);
  b.block.barrier();
  b.when(isGood, [&] { writeResults(averaging, rescale(averaging, state)); });
  return isGood;
}

void simt::emitKernel(const KernelSite &site, gen::AttentionOp op) {
  AttentionTile tile(site.target, op);
  KernelBuilder b = site.start(op, tile.warpsDown * tile.warpsAcross * kWarpSize);
  AttentionKernel kernel(b, op, tile);
  b.block.awaitInputs();
  Value isDone = kernel.attend(b.elementType.isF32() ? site.method : Method::Direct);
  b.when(isDone, nullptr, [&] { kernel.attend(Method::Direct); });
}
