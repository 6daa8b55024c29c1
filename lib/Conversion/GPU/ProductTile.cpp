//===- ProductTile.cpp - How a product is cut into blocks and warps -------===//

#include "ProductTile.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

static int64_t countSharedBytes(const ProductTile &tile, Method method, const ProductSize &size) {
  int64_t step =
      SharedTile::getStepSize(method, tile.rows) + SharedTile::getStepSize(method, tile.columns);
  // Each of the two allocations may be rounded up.
  int64_t factors = tile.stages * tile.slices * tile.steps * step + 32;
  return std::max(factors, tile.slices * tile.rows * tile.getSumPitch(method)) * size.elementBytes;
}

static int64_t estimateRegisters(const ProductTile &tile, Method method, const ProductSize &size) {
  int64_t sums = tile.warpRows * tile.warpColumns / kWarpSize;
  int64_t factors =
      method == Method::Direct ? tile.warpRows / 2 + tile.warpColumns : tile.warpColumns + 32;
  int64_t staged =
      size.copiesDirectly ? 0 : tile.rows * tile.getStageDepth() / tile.getThreadCount();
  return (sums + factors + staged) * size.elementBytes / 4 + 32;
}

static bool fits(const ProductTile &tile, const GpuTarget &target, Method method,
                 const ProductSize &size) {
  int64_t threads = tile.getThreadCount(), quadsPerRow = tile.getStageDepth() / kQuad;
  int64_t mostRegisters = target.capability > 0 ? std::min<int64_t>(232, 65536 / threads) : 112;
  return threads >= 2 * kWarpSize && threads <= std::min<int64_t>(target.maxThreads, 256) &&
         std::min(tile.rows, tile.columns) * quadsPerRow >= threads &&
         tile.cluster <= target.getMaxClusterSize() &&
         (tile.cluster - 1) * tile.countRounds(size.depth) * tile.getStageDepth() < size.depth &&
         countSharedBytes(tile, method, size) <= target.maxSharedBytes &&
         estimateRegisters(tile, method, size) <= mostRegisters;
}

/// In cycles.
static double estimateTime(const ProductTile &tile, const GpuTarget &target, Method method,
                           const ProductSize &size) {
  int64_t threads = tile.getThreadCount(), warps = threads / kWarpSize;
  int64_t blocks = size.groups * llvm::divideCeil(size.rows, tile.rows) *
                   llvm::divideCeil(size.columns, tile.columns) * tile.cluster;
  int64_t perUnit = llvm::divideCeil(blocks, target.unitCount);
  int64_t resident = std::max<int64_t>(
      std::min({perUnit, target.maxSharedBytes / countSharedBytes(tile, method, size),
                65536 / (threads * estimateRegisters(tile, method, size))}),
      1);
  double area = tile.warpRows * tile.warpColumns, edge = tile.warpRows + tile.warpColumns;
  double step = method == Method::Direct  ? area / 2 + 5 * edge
                : method == Method::Split ? area / 3.5 + 1.2 * edge
                                          : area / 12 + 1.4 * edge;
  double loaded = (tile.rows + tile.columns) * tile.getStageDepth() * size.elementBytes;
  double busy = std::max(tile.steps * step * warps / 4.0 + loaded / 200, loaded / 36);
  double alone = std::max(tile.steps * step * 1.3 + 80, 700.0 / (tile.stages - 1));
  double rounds = tile.countRounds(size.depth);
  double finish = tile.rows * tile.columns * tile.slices / 16.0;
  double fixed = 1500 + (tile.cluster > 1 ? 900 : 0);
  double waves = llvm::divideCeil(perUnit, resident);
  return std::hypot(perUnit * (rounds * busy + finish), waves * (rounds * alone + finish + fixed));
}

ProductTile ProductTile::choose(const GpuTarget &target, Method method, const ProductSize &size) {
  // Every size is a power of two. These are the numbers of choices.
  constexpr int64_t kChoices[] = {4, 4, 3, 3, 4, 4, 2, 3};
  SmallVector<int64_t> strides = computeStrides(kChoices);
  ProductTile best{};
  double leastTime = INFINITY;
  for (int64_t number : llvm::seq(computeProduct(kChoices))) {
    auto pick = [&](size_t part) { return number / strides[part] % kChoices[part]; };
    ProductTile tile{16 << pick(0), 16 << pick(1), 16 << pick(2), 16 << pick(3),
                     1 << pick(4),  1 << pick(5),  1 << pick(6),  2 + pick(7)};
    if (tile.warpRows > tile.rows || tile.warpColumns > tile.columns ||
        (tile.stages > 2 && !target.isCuda()) || !fits(tile, target, method, size))
      continue;
    if (double time = estimateTime(tile, target, method, size); time < leastTime)
      std::tie(best, leastTime) = std::pair(tile, time);
  }
  return best;
}
