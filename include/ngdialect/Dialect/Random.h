//===- Random.h - Random numbers as a graph -------------------------------===//

#ifndef NGDIALECT_DIALECT_RANDOM_H
#define NGDIALECT_DIALECT_RANDOM_H

#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {

/// A `ui64` vector of `count` random elements. Each depends only on the seed, its position and
/// `ng.call_index`.
Value drawRandomBits(GraphBuilder &b, int64_t seed, OpFoldResult count);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_RANDOM_H
