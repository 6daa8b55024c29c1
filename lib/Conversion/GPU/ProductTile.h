//===- ProductTile.h - How a product is cut into blocks and warps ---------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_PRODUCTTILE_H
#define NGDIALECT_LIB_CONVERSION_GPU_PRODUCTTILE_H

#include "WarpProduct.h"

namespace mlir::ng::simt {

/// `groups` products of `rows` by `depth` by `columns`. A dynamic number is a guess.
struct ProductSize {
  int64_t groups, rows, depth, columns, elementBytes;
  /// Whether the factors go to shared memory without passing through registers.
  bool copiesDirectly;
};

struct ProductTile {
  /// The one with the least estimated time.
  static ProductTile choose(const GpuTarget &target, Method method, const ProductSize &size);

  /// Of a block, and of each of its warps.
  int64_t rows, columns, warpRows, warpColumns;
  /// The summed axis is shared by `cluster` blocks, and by `slices` warps in each.
  int64_t slices, cluster;
  /// Shared memory holds `stages` stages, in each of which a warp takes `steps` steps.
  int64_t steps, stages;

  int64_t getThreadCount() const {
    return rows / warpRows * (columns / warpColumns) * slices * kWarpSize;
  }
  int64_t getStageDepth() const { return slices * steps * kStepDepth; }
  /// How many stages each block works through.
  int64_t countRounds(int64_t depth) const {
    return llvm::divideCeil(depth, getStageDepth() * cluster);
  }
  /// That of the warps' sums, when they are gathered in shared memory.
  int64_t getSumPitch(Method method) const { return columns + (method == Method::Direct ? 4 : 8); }
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_PRODUCTTILE_H
