//===- Divisors.h - What is known of addresses and indices ----------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_DIVISORS_H
#define NGDIALECT_LIB_CONVERSION_GPU_DIVISORS_H

#include "mlir/IR/Value.h"

namespace mlir::ng::simt {

/// The widest access, in bytes. A divisor is a power of two up to this.
constexpr int64_t kWidestAccess = 16;

/// On a kernel, for each of its words: the divisor, and whether it is a weight.
constexpr StringLiteral kDivisorsAttr = "ng_gen.divisors", kWeightsAttr = "ng_gen.weights";

/// Finds the divisors of indices, and of buffers' addresses, in a host program or a kernel.
class Divisors {
public:
  int64_t get(Value value);

private:
  int64_t compute(Value value);

  DenseMap<Value, int64_t> known;
};

/// Whether a kernel's buffer holds a weight in all of its launches.
bool isWeight(Value buffer);

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_DIVISORS_H
