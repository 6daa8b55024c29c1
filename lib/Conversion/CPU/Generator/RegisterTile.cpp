//===- RegisterTile.cpp - The innermost loop of every contraction ---------===//

#include "RegisterTile.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

/// Independent sums that it takes to hide the latency of two FMA units.
constexpr int64_t kMinSumCount = 8;
constexpr int64_t kMaxTileRows = 16, kMaxTileVectors = 4;
/// Stands for a dynamic number of rows, which is often a small power of two.
constexpr int64_t kTypicalRows = 32;

bool RegisterTile::fits(const CpuTarget &target, bool usesPairSums) const {
  int64_t operands = usesPairSums ? 3 * vectors + 5 : vectors + 1;
  return getSumCount() + operands <= target.getVectorRegisterCount();
}

int64_t RegisterTile::getMaxRows(const CpuTarget &target) const {
  return std::min(kMaxTileRows, (target.getVectorRegisterCount() - 1) / vectors - 1);
}

/// The cycles of one step of a tile, on a core that does two FMAs and two loads in each. Right rows
/// come from the second cache, and loads compete a little even when they keep up.
static double estimateStep(RegisterTile tile, bool usesPairSums) {
  if (tile.getSumCount() == 0)
    return 0;
  double arithmetic = tile.getSumCount() / (usesPairSums ? 3.0 : 2.0);
  double loads = (tile.rows + tile.vectors) / 2.0, misses = 2.0 * tile.vectors;
  return std::max({arithmetic, loads, misses}) + loads / 16 + misses / 8 + 0.2;
}

static double estimateProduct(RegisterTile tile, int64_t rows, int64_t vectors, bool usesPairSums) {
  auto estimatePanel = [&](int64_t width) {
    int64_t wholeTiles = rows / tile.rows;
    return wholeTiles * estimateStep({tile.rows, width}, usesPairSums) +
           estimateStep({rows % tile.rows, width}, usesPairSums);
  };
  int64_t wholePanels = vectors / tile.vectors;
  double cycles = wholePanels * estimatePanel(tile.vectors) + estimatePanel(vectors % tile.vectors);
  // Two threads finish together only if they can halve what they share.
  constexpr int64_t kMaxUnsharedRows = 56;
  double total = rows > kMaxUnsharedRows ? rows : vectors;
  int64_t size = rows > kMaxUnsharedRows ? tile.rows : tile.vectors;
  double first = std::floor(std::ceil(total / size) / 2) * size;
  return first == 0 ? cycles : cycles * (1 + std::abs(2 * first / total - 1) / 2);
}

/// Tries the tiles whose width is in a range.
static RegisterTile findFastest(const CpuTarget &target, int64_t rows, int64_t vectors,
                                int64_t minWidth, int64_t maxWidth, bool usesPairSums) {
  RegisterTile best{1, minWidth};
  for (int64_t width = minWidth; width <= maxWidth; ++width)
    for (RegisterTile tile{1, width};
         tile.rows <= std::min(rows, kMaxTileRows) && tile.fits(target, usesPairSums); ++tile.rows)
      if (estimateProduct(tile, rows, vectors, usesPairSums) <
          estimateProduct(best, rows, vectors, usesPairSums))
        best = tile;
  return best;
}

RegisterTile RegisterTile::choose(const CpuTarget &target, std::optional<int64_t> rows,
                                  int64_t vectors, bool usesPairSums, int64_t minVectors) {
  return findFastest(target, rows.value_or(kTypicalRows), vectors, std::min(vectors, minVectors),
                     std::min(vectors, kMaxTileVectors), usesPairSums);
}

RegisterTile RegisterTile::chooseRows(const CpuTarget &target, std::optional<int64_t> rows,
                                      int64_t vectors, bool usesPairSums) {
  return findFastest(target, rows.value_or(kTypicalRows), vectors, vectors, vectors, usesPairSums);
}

static void prefetchSteps(KernelBuilder &b, const TileOperands &operands, Index first,
                          int64_t count) {
  Address start = operands.ahead + first * operands.aheadPitch;
  if (std::optional<int64_t> pitch = operands.aheadPitch.getConstant())
    for (int64_t offset = 0; offset < *pitch * count; offset += b.lineElements)
      b.prefetch(start + offset);
  else
    for (int64_t step : llvm::seq(count))
      for (int64_t line : llvm::seq(operands.aheadLines))
        b.prefetch(start + step * operands.aheadPitch + line * b.lineElements);
}

static Values loadRight(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                        Index step) {
  return b.loadRow(operands.right + step * operands.rightPitch, tile.vectors);
}

static Value loadLeft(KernelBuilder &b, const TileOperands &operands, int64_t row, Index step) {
  return b.splat(b.loadScalar(operands.left + step + row * operands.leftPitch));
}

Values cpu::multiplyTile(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                         ValueRange initial) {
  // A small tile takes turns among several sets of sums.
  int64_t sumCount = tile.getSumCount(), setCount = llvm::divideCeil(kMinSumCount, sumCount);
  auto addSteps = [&](Index first, ValueRange carried) {
    Values sums = carried;
    int64_t count = sums.size() / sumCount;
    prefetchSteps(b, operands, first, count);
    for (Value *sum = sums.begin(); int64_t step : llvm::seq(count)) {
      Values right = loadRight(b, tile, operands, first + step);
      for (int64_t row : llvm::seq(tile.rows)) {
        Value left = loadLeft(b, operands, row, first + step);
        for (Value vector : right)
          *sum = b.fma(left, vector, *sum), ++sum;
      }
    }
    return sums;
  };

  Values sums = initial;
  sums.resize(sumCount * setCount, b.splat(0));
  Index rounds = b.divide(operands.depth, setCount);
  sums = b.loop(rounds, sums,
                [&](Index round, ValueRange sums) { return addSteps(round * setCount, sums); });
  for (int64_t extra : llvm::seq<int64_t>(sumCount, sums.size()))
    sums[extra % sumCount] = b.add(sums[extra % sumCount], sums[extra]);
  sums.truncate(sumCount);
  return b.loop(operands.depth - rounds * setCount, sums, [&](Index step, ValueRange sums) {
    return addSteps(rounds * setCount + step, sums);
  });
}

Values cpu::multiplyTileInPairs(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                                ValueRange initial) {
  return b.loop(b.divide(operands.depth, 3), initial, [&](Index triple, ValueRange carried) {
    Values sums = carried;
    Index first = triple * 3;
    prefetchSteps(b, operands, first, 3);
    std::array<Values, 3> right;
    for (int64_t step : {0, 1, 2})
      right[step] = loadRight(b, tile, operands, first + step);
    for (Value *sum = sums.begin(); int64_t row : llvm::seq(tile.rows)) {
      std::array<Value, 3> left;
      for (int64_t step : {0, 1, 2})
        left[step] = loadLeft(b, operands, row, first + step);
      for (int64_t column : llvm::seq(tile.vectors)) {
        *sum = b.accumulate(left[2], right[2][column], *sum);
        *sum =
            b.accumulate(b.add(left[0], right[1][column]), b.add(left[1], right[0][column]), *sum);
        ++sum;
      }
    }
    return sums;
  });
}
