//===- RowTiles.h - Cuts rows into blocks and tiles -----------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWTILES_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWTILES_H

#include "RegisterTile.h"

namespace mlir::ng::cpu {

/// Shares the tiles of some rows evenly among blocks.
class RowBlocks {
public:
  RowBlocks(KernelBuilder &b, Index rows, int64_t tileRows, int64_t maxBlockRows);

  Index getCount() const { return count; }
  /// No block has more rows than this multiple of a tile's.
  int64_t getCapacity() const { return capacity; }
  /// The first row of a block, and how many it has.
  std::pair<Index, Index> getRows(Index block) const;

private:
  KernelBuilder &b;
  Index rows, tiles, count;
  int64_t tileRows, capacity;
};

/// Cuts a block into tiles of the regular height, and a last one. Unless the `total` rows of all
/// blocks are static, that one is the nearest of a few heights, and may have more rows than are
/// left.
class RowTiles {
public:
  struct Tile {
    Index number, first, rows;
    /// Set by `withHeight`. A tile is alone if it is all of a block of at most the tallest height.
    int64_t height = 0;
    bool isAlone = false;
  };

  /// With a `tallest` height, a block of up to that many rows is a single tile,
  /// which reads its weights once, and a longer block has no very short last tile.
  RowTiles(KernelBuilder &b, int64_t regular, std::optional<int64_t> total, int64_t capacity,
           int64_t tallest = 0);

  void forEach(Index count, function_ref<void(const Tile &)> body);
  /// Runs `body` with the height of a tile of `forEach` decided.
  void withHeight(Tile tile, function_ref<void(const Tile &)> body) const;
  /// Whether the current block's tile is alone.
  Value isAlone() const { return alone; }
  /// Has a tile prefetch its share of the block of weights after the one that it multiplies.
  void prefetchWeights(const Tile &tile, TileOperands &operands) const;

private:
  KernelBuilder &b;
  int64_t regular, mostTiles;
  bool isStatic;
  /// In descending order.
  SmallVector<int64_t> heights, loneHeights;
  Index tileCount;
  Value alone;
};

/// A pitch for rows of `count` elements which keeps neighbours out of each other's cache sets.
inline int64_t getRowPitch(KernelBuilder &b, int64_t count) {
  return (llvm::divideCeil(count, b.lineElements) | 1) * b.lineElements;
}

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWTILES_H
