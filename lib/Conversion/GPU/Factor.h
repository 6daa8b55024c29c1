//===- Factor.h - The rows of one factor of a product ---------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_FACTOR_H
#define NGDIALECT_LIB_CONVERSION_GPU_FACTOR_H

#include "KernelBuilder.h"

namespace mlir::ng::simt {

/// A matrix whose rows are those of a tensor, or the patches of one group of its channels.
class Factor {
public:
  /// What a row's elements have in common.
  struct Row {
    Index number;
    /// For a patch: where its first element would be, and that element's place along each axis.
    Index start;
    Indices corner;
  };

  Factor(KernelBuilder &b, Value tensor, int64_t depth);
  Factor(KernelBuilder &b, Value image, ArrayRef<int64_t> sizes, WindowAttr window, int64_t groups,
         Index group, Value result);

  bool isWeight() const { return memory && simt::isWeight(memory->buffer); }
  /// Whether every four elements from a multiple of four on can be copied as one.
  bool hasAlignedQuads() const;

  Row getRow(Index number) const;
  /// Where an element is, and whether it is there at all rather than zero.
  std::pair<Address, Value> locate(const Row &row, Index k, Value isWanted) const;
  /// Whether `count` elements from any multiple of that on are neighbours in memory.
  bool hasRunsOf(int64_t count) const { return runLength % count == 0; }
  Value readElement(const Row &row, Index k) const {
    return readRun(row, k, 1, b.always()).front();
  }
  /// Four elements, from a multiple of four that is below `bound`. They are zeros beyond the depth.
  Values readQuad(const Row &row, Index k, int64_t bound) const;

private:
  Values readRun(const Row &row, Index k, int64_t count, Value isWanted) const;

  KernelBuilder &b;
  Value tensor;
  std::optional<Address> memory;
  SmallVector<int64_t> sizes;
  SmallVector<WindowAxis> axes;
  Indices shape, resultShape;
  /// How many of a row's elements are neighbours in memory.
  int64_t runLength, depth;
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_FACTOR_H
