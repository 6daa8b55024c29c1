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
  /// The most rows that a direct tile of this width can have.
  int64_t getMaxRows(const CpuTarget &target) const;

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
  /// A dynamic pitch is covered by `aheadLines` instructions.
  Address ahead;
  Index aheadPitch;
  int64_t aheadLines = 0;
};

/// Adds the product to `sums`, which go row by row, or to zeros if there are none.
Values multiplyTile(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                    ValueRange sums = {});

/// Adds `(a0 + b1) (a1 + b0) + a2 b2` for each three steps. The depth is a multiple of three.
Values multiplyTileInPairs(KernelBuilder &b, RegisterTile tile, const TileOperands &operands,
                           ValueRange sums);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_REGISTERTILE_H
