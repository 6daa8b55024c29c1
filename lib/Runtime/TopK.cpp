//===- TopK.cpp - Selecting the best elements along an axis ---------------===//
//
// Elements map to unsigned keys with the same order, so one routine serves all types of a width. A
// scan gathers the keys that beat the k-th best so far, and cuts them back to k whenever its buffer
// fills. That takes linear time on any input, and most elements cost one comparison.
//
//===----------------------------------------------------------------------===//

#include "TopK.h"

#include "ThreadPool.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <algorithm>
#include <stdexcept>

using namespace ngdialect;

/// A few microseconds of scanning.
constexpr int64_t kMinElementsPerThread = 4096;
/// Keeps a small `k` from cutting back after every other element.
constexpr int64_t kMinSpareCandidates = 16;

/// The bits of infinity, or 0 for an integer type.
static uint64_t getInfinity(NgElementType type) {
  switch (type) {
  case NG_F16:
    return 0x7c00;
  case NG_BF16:
    return 0x7f80;
  case NG_F32:
    return 0x7f800000;
  case NG_F64:
    return 0x7ff0000000000000;
  default:
    return 0;
  }
}

namespace {
/// Selects from rows of elements that are as wide as `Bits`.
template <typename Bits>
class RowSelector {
public:
  RowSelector(const TopK &op, const TopK::Operands &operands)
      : op(op), operands(operands), infinity(getInfinity(op.type)),
        integerBias(kElementTraits[op.type].kind == ElementKind::Signed ? kSignBit : 0),
        reversal(op.largest ? UINT64_MAX : 0) {}

  void select(int64_t row, std::span<TopK::Candidate> candidates) const {
    auto [input, indices, values, outer, axisSize, inner, k] = operands;
    auto getStart = [&](int64_t length) { return row / inner * length * inner + row % inner; };
    const Bits *elements = static_cast<const Bits *>(input) + getStart(axisSize);
    findBest(elements, candidates);
    for (int64_t place = 0, offset = getStart(k); place < k; ++place, offset += inner) {
      int64_t index = getIndex(candidates[place].turn);
      static_cast<Bits *>(values)[offset] = elements[index * inner];
      if (op.indexType == NG_I32)
        static_cast<int32_t *>(indices)[offset] = index;
      else
        static_cast<int64_t *>(indices)[offset] = index;
    }
  }

private:
  static constexpr uint64_t kSignBit = uint64_t(1) << (8 * sizeof(Bits) - 1);

  uint64_t getAscendingKey(Bits bits) const {
    if (!infinity)
      return bits ^ integerBias;
    uint64_t magnitude = bits & ~kSignBit;
    if (magnitude > infinity)
      return UINT64_MAX;
    return bits & kSignBit ? kSignBit - magnitude : kSignBit + magnitude;
  }

  int64_t getIndex(int64_t turn) const {
    return op.tiesToLast ? operands.axisSize - 1 - turn : turn;
  }

  /// Leaves the best `k` in order at the start of `candidates`.
  void findBest(const Bits *elements, std::span<TopK::Candidate> candidates) const {
    auto first = candidates.begin(), last = first, worstKept = first + operands.k - 1;
    std::optional<uint64_t> keyToBeat;
    for (int64_t turn = 0; turn < operands.axisSize; ++turn) {
      uint64_t key = getAscendingKey(elements[getIndex(turn) * operands.inner]) ^ reversal;
      if (keyToBeat && key >= *keyToBeat)
        continue;
      if (last == candidates.end()) {
        std::nth_element(first, worstKept, last);
        keyToBeat = worstKept->key;
        last = worstKept + 1;
      }
      *last++ = {key, turn};
    }
    std::nth_element(first, worstKept, last);
    std::sort(first, worstKept);
  }

  const TopK op;
  const TopK::Operands operands;
  const uint64_t infinity, integerBias, reversal;
};
} // namespace

template <typename Bits>
static void selectRows(const TopK &op, const TopK::Operands &operands, NgThreads &threads,
                       std::vector<TopK::Candidate> &scratch) {
  int64_t rowCount = operands.outer * operands.inner;
  int64_t capacity =
      std::min(operands.axisSize, operands.k + std::max(operands.k, kMinSpareCandidates));
  int64_t shareCount = std::clamp<int64_t>(rowCount * operands.axisSize / kMinElementsPerThread, 1,
                                           std::min(rowCount, threads.count));
  scratch.resize(std::max<size_t>(scratch.size(), shareCount * capacity));
  parallelFor(threads, shareCount, [&](int64_t begin, int64_t end) {
    RowSelector<Bits> selector(op, operands);
    std::span candidates = std::span(scratch).subspan(begin * capacity, capacity);
    for (int64_t row = rowCount * begin / shareCount; row < rowCount * end / shareCount; ++row)
      selector.select(row, candidates);
  });
}

void TopK::run(const Operands &operands, NgThreads &threads,
               std::vector<Candidate> &scratch) const {
  if (operands.k < 0 || operands.k > operands.axisSize)
    throw std::out_of_range("cannot take the top " + std::to_string(operands.k) + " of " +
                            std::to_string(operands.axisSize) + " elements");
  if (operands.k == 0 || operands.outer == 0 || operands.inner == 0)
    return;
  switch (kElementTraits[type].size) {
  case 1:
    return selectRows<uint8_t>(*this, operands, threads, scratch);
  case 2:
    return selectRows<uint16_t>(*this, operands, threads, scratch);
  case 4:
    return selectRows<uint32_t>(*this, operands, threads, scratch);
  default:
    return selectRows<uint64_t>(*this, operands, threads, scratch);
  }
}
