//===- Guard.h - Whether a fast algorithm's result can be kept ------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_GUARD_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_GUARD_H

#include "KernelBuilder.h"

namespace mlir::ng::cpu {

/// Whether the squared norm of `vectors` exceeds the scalar `limit`. It does not if the limit is
/// NaN or infinite, or if the squares are so small that they may have underflowed.
inline Value exceedsLimit(KernelBuilder &b, ValueRange vectors, Value limit) {
  constexpr double kLeastLimit = 1e-35;
  limit = b.add(limit, b.scalar(kLeastLimit));
  Value squares = b.sumSquares(vectors);
  // One lane nearly always does, which is cheaper to find than the sum.
  Value oneLaneDoes =
      b.make<vector::ReductionOp>(vector::CombiningKind::OR, b.isGreater(squares, b.splat(limit)));
  return b
      .choose(
          oneLaneDoes, [&] { return Values{b.isEqual(0, 0)}; },
          [&] { return Values{b.isGreater(b.sumLanes(squares), limit)}; })
      .front();
}

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_GUARD_H
