//===- TopK.h - Selecting the best elements along an axis -----------------===//

#ifndef NGDIALECT_LIB_RUNTIME_TOPK_H
#define NGDIALECT_LIB_RUNTIME_TOPK_H

#include "ngdialect/Runtime/Runtime.h"

#include <vector>

namespace ngdialect {

/// Gives the `k` largest or smallest elements of each row, best first. NaN is greater than every
/// number, and -0 equals +0.
struct TopK {
  /// `input` is [outer, axisSize, inner], and `indices` and `values` are [outer, k, inner].
  struct Operands {
    const void *input;
    void *indices;
    void *values;
    int64_t outer, axisSize, inner, k;
  };

  struct Candidate {
    /// Lower is better.
    uint64_t key;
    /// How early the scan met it, which settles ties.
    int64_t turn;

    bool operator<(const Candidate &other) const {
      return key != other.key ? key < other.key : turn < other.turn;
    }
  };

  /// Grows `scratch` as needed. Throws if `k` is out of range.
  void run(const Operands &operands, NgThreads &threads, std::vector<Candidate> &scratch) const;

  NgElementType type;
  NgElementType indexType;
  bool largest;
  /// Whether the higher index of two equal elements comes first.
  bool tiesToLast;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_TOPK_H
