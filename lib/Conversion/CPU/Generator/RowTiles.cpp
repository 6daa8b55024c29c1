//===- RowTiles.cpp - Cuts rows into blocks and tiles ---------------------===//

#include "RowTiles.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

/// How many rows the first and the last tile of a long block may have beyond the regular height.
constexpr int64_t kMaxExtraRows = 2;

RowBlocks::RowBlocks(KernelBuilder &b, Index rows, int64_t tileRows, int64_t maxBlockRows)
    : b(b), rows(rows), tiles(b.divideUp(rows, tileRows)), tileRows(tileRows) {
  int64_t maxTiles = std::max<int64_t>(1, maxBlockRows / tileRows);
  count = b.divideUp(tiles, maxTiles);
  // With an odd number, two threads would both have to prepare the middle one.
  count = b.minimum(count + b.minimum(count - 1, b.remainder(count, 2)), tiles);
  capacity = b.divideUp(tiles, count).getConstant().value_or(maxTiles) * tileRows;
}

std::pair<Index, Index> RowBlocks::getRows(Index block) const {
  auto getStart = [&](Index block) { return b.divide(block * tiles, count) * tileRows; };
  Index first = getStart(block);
  return {first, b.minimum(getStart(block + 1), rows) - first};
}

RowTiles::RowTiles(KernelBuilder &b, int64_t regular, std::optional<int64_t> total,
                   int64_t capacity, int64_t tallest)
    : b(b), regular(regular), mostTiles(capacity / regular), isStatic(total.has_value()) {
  if (total) {
    heights = {std::clamp<int64_t>(*total, 1, regular), llvm::mod(*total - 1, regular) + 1};
  } else if (tallest >= regular + 2 * kMaxExtraRows) {
    for (int64_t height = regular + kMaxExtraRows; height > 2 * kMaxExtraRows; height -= 2)
      heights.push_back(height);
  } else {
    heights = {regular, (regular + 1) / 2, 1};
  }
  heights.erase(llvm::unique(heights), heights.end());
  for (int64_t height = tallest; height > 0; height -= height > 2 ? 2 : 1)
    loneHeights.push_back(height);
}

void RowTiles::forEach(Index count, function_ref<void(const Tile &)> body) {
  alone = loneHeights.empty() ? b.isEqual(0, 1) : b.isLess(count, loneHeights.front() + 1);
  int64_t extraRows = std::max<int64_t>(heights.front() - regular, 0);
  tileCount = b.select(alone, b.minimum(count, 1), b.divideUp(count - 2 * extraRows, regular));
  Index firstExtra =
      extraRows == 0 ? 0 : b.select(b.isLess(tileCount * regular + extraRows, count), extraRows, 0);
  b.loop(tileCount, [&](Index number) {
    Index shift = b.select(b.isEqual(number, 0), 0, firstExtra), first = number * regular + shift;
    body({number, first,
          b.select(b.isEqual(number, tileCount - 1), count - first, regular + firstExtra - shift)});
  });
}

void RowTiles::withHeight(Tile tile, function_ref<void(const Tile &)> body) const {
  std::function<void(ArrayRef<int64_t>)> pick = [&](ArrayRef<int64_t> rest) {
    tile.height = rest.front();
    if (rest.size() == 1)
      return body(tile);
    b.when(b.isLess(rest[1], tile.rows), [&] { body(tile); }, [&] { pick(rest.drop_front()); });
  };
  auto pickAmong = [&](bool isAlone) {
    tile.isAlone = isAlone;
    pick(isAlone ? loneHeights : heights);
  };
  b.when(alone, [&] { pickAmong(true); }, [&] { pickAmong(false); });
}

void RowTiles::prefetchWeights(const Tile &tile, TileOperands &operands) const {
  int64_t width = operands.rightPitch, leastTiles = tile.isAlone ? 1 : isStatic ? mostTiles : 2;
  operands.aheadPitch = llvm::divideCeil(width, leastTiles);
  operands.aheadLines = llvm::divideCeil(width, leastTiles * b.lineElements);
  // LLVM would repeat a division in the innermost loop.
  for (int64_t tiles = leastTiles + 1; !tile.isAlone && tiles <= mostTiles; tiles += tiles / 2)
    operands.aheadPitch =
        b.select(b.isLess(tileCount, tiles), operands.aheadPitch, llvm::divideCeil(width, tiles));
  operands.ahead = operands.right + operands.depth * (width + tile.number * operands.aheadPitch);
}
