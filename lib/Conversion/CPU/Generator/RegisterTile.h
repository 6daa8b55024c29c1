//===- RegisterTile.h - The innermost loop of every contraction -----------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_REGISTERTILE_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_REGISTERTILE_H

#include "KernelBuilder.h"

namespace mlir::ng::cpu {

/// A block of a product whose sums stay in registers.
struct RegisterTile {
  /// The fastest for a product of `rows`, which may be dynamic, by `vectors` of columns.
  static RegisterTile choose(const CpuTarget &target, std::optional<int64_t> rows, int64_t vectors,
                             bool usesPairSums = false, int64_t minVectors = 1);
  /// The same if the tile's own width is given.
  static RegisterTile chooseRows(const CpuTarget &target, std::optional<int64_t> rows,
                                 int64_t vectors, bool usesPairSums = false);

  int64_t getSumCount() const { return rows * vectors; }
  bool fits(const CpuTarget &target, bool usesPairSums) const;

  int64_t rows, vectors;
};

/// What a tile multiplies. Each step of the sum is the next element of the left rows, and the next
/// right row.
struct TileOperands {
  Address left;
  int64_t leftPitch;
  Address right;
  int64_t rightPitch;
  Index depth;
  /// What will be needed later: each step prefetches `aheadPitch` more elements from `ahead` on.
  Address ahead;
  int64_t aheadPitch = 0;
};

/// Adds the product to `sums`, which go row by row, or to zeros if there are none.
Values multiplyTile(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                    ValueRange sums = {});

/// Adds `(a0 + b1) (a1 + b0) + a2 b2` for each three steps. The depth is a multiple of three.
Values multiplyTileInPairs(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                           ValueRange sums);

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

/// Runs `body` with the height of a tile that has `rowsLeft` rows before it runs out. Unless the
/// `totalRows` of all tiles are static, that may be more than `rowsLeft`.
void withTileHeight(KernelBuilder &b, int64_t tileRows, std::optional<int64_t> totalRows,
                    Index rowsLeft, function_ref<void(int64_t)> body);

/// A pitch for rows of `count` elements which keeps neighbours out of each other's cache sets.
int64_t getRowPitch(KernelBuilder &b, int64_t count);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_REGISTERTILE_H
