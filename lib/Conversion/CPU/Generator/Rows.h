//===- Rows.h - The rows that a contraction multiplies --------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWS_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWS_H

#include "KernelBuilder.h"

namespace mlir::ng::cpu {

/// The left operand of a contraction as a matrix: a tensor's last axis, or the patches that a
/// window covers, in the order of the results.
class Rows {
public:
  /// With no `sizes`, there is no window.
  Rows(KernelBuilder &b, Value input, ArrayRef<int64_t> sizes, WindowAttr window, int64_t groups,
       Value result);

  int64_t getDepth() const { return depth; }
  /// Where the rows lie one after another, if they do.
  std::optional<Address> find() const;
  /// Where the input that is new to `row` lies, if the input is in memory, and about how far that
  /// moves with each row.
  std::optional<Address> findFrontier(Index row) const;
  int64_t getAdvance() const;
  /// Makes a row at `target`. It may overwrite one vector beyond the end.
  void copy(Index group, Index row, Address target) const;

private:
  /// Copies the part of a patch whose position along the first `axis` axes is decided. `isInside`
  /// is null if the whole patch is known to lie within the input.
  void copyPatch(size_t axis, ArrayRef<Index> corner, Address source, Address target,
                 Value isInside) const;

  KernelBuilder &b;
  Value input;
  SmallVector<int64_t> sizes;
  SmallVector<WindowAxis> axes;
  Indices inputShape, resultShape;
  /// Those of one group.
  int64_t channels;
  int64_t depth;
};

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_ROWS_H
