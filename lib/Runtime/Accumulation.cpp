//===- Accumulation.cpp - Scatters and running reductions -----------------===//

#include "Accumulation.h"

#include "ngdialect/Runtime/TensorTypes.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

using namespace ngdialect;

/// Fewer than this are not worth waking a thread for.
constexpr int64_t kMinSharedElementCount = 1 << 15;

namespace {
/// The type in which arithmetic on `T` wraps.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

constexpr auto kReplace = [](auto, auto element) { return element; };
constexpr auto kSum = []<typename T>(T total, T element) {
  return T(Wrapping<T>(total) + element);
};
constexpr auto kProduct = []<typename T>(T total, T element) {
  return T(Wrapping<T>(total) * element);
};
constexpr auto kMax = [](auto total, auto element) { return std::max(total, element); };
constexpr auto kMin = [](auto total, auto element) { return std::min(total, element); };
} // namespace

template <typename T, auto combine>
static void scatter(const NgWord *arguments, NgThreads &) {
  const auto *input = reinterpret_cast<const T *>(arguments[0]);
  const auto *indices = reinterpret_cast<const int64_t *>(arguments[1]);
  const auto *updates = reinterpret_cast<const T *>(arguments[2]);
  auto *result = reinterpret_cast<T *>(arguments[3]);
  int64_t rowCount = arguments[4], width = arguments[5], updateCount = arguments[6];
  if (result != input)
    std::copy_n(input, rowCount * width, result);
  for (int64_t update = 0; update < updateCount; ++update) {
    if (indices[update] < 0 || indices[update] >= rowCount)
      continue;
    T *row = result + indices[update] * width;
    std::transform(row, row + width, updates + update * width, row, combine);
  }
}

template <typename T, auto combine>
static void cumulateSequences(void *closure, int64_t begin, int64_t end) {
  const NgWord *arguments = *static_cast<const NgWord **>(closure);
  int64_t width = arguments[4], count = arguments[3] * width;
  for (int64_t sequence = begin; sequence < end; ++sequence) {
    const T *input = reinterpret_cast<const T *>(arguments[0]) + sequence * count;
    T *result = reinterpret_cast<T *>(arguments[1]) + sequence * count;
    if (width == 1) {
      // This keeps the total in a register.
      std::partial_sum(input, input + count, result, combine);
      continue;
    }
    if (result != input)
      std::copy_n(input, width, result);
    for (int64_t row = width; row < count; row += width)
      std::transform(result + row - width, result + row, input + row, result + row, combine);
  }
}

template <typename T, auto combine>
static void cumulate(const NgWord *arguments, NgThreads &threads) {
  int64_t sequenceCount = arguments[2], count = sequenceCount * arguments[3] * arguments[4];
  void *closure = static_cast<void *>(&arguments);
  if (count >= kMinSharedElementCount)
    threads.parallelFor(&threads, sequenceCount, cumulateSequences<T, combine>, closure);
  else if (count > 0)
    cumulateSequences<T, combine>(closure, 0, sequenceCount);
}

template <typename T, auto combine>
static AccumulationKernel findByOp(std::string_view op) {
  return op == "scatter" ? scatter<T, combine> : op == "cumulate" ? cumulate<T, combine> : nullptr;
}

template <typename T>
static AccumulationKernel findByCombiner(std::string_view op, std::string_view combiner) {
  return combiner.empty()        ? (op == "scatter" ? scatter<T, kReplace> : nullptr)
         : combiner == "sum"     ? findByOp<T, kSum>(op)
         : combiner == "product" ? findByOp<T, kProduct>(op)
         : combiner == "max"     ? findByOp<T, kMax>(op)
         : combiner == "min"     ? findByOp<T, kMin>(op)
                                 : nullptr;
}

AccumulationKernel ngdialect::findAccumulationKernel(std::string_view op, std::string_view type,
                                                     std::string_view combiner) {
  // In the order of NgElementType. Narrow floats are only ever replaced, as bits.
  static constexpr std::array<decltype(&findByCombiner<float>), kElementTraits.size()> kFinders = {
      findByCombiner<uint8_t>,  findByCombiner<int8_t>,   findByCombiner<int16_t>,
      findByCombiner<int32_t>,  findByCombiner<int64_t>,  findByCombiner<uint8_t>,
      findByCombiner<uint16_t>, findByCombiner<uint32_t>, findByCombiner<uint64_t>,
      findByCombiner<uint16_t>, findByCombiner<uint16_t>, findByCombiner<float>,
      findByCombiner<double>};
  std::optional<NgElementType> elementType = findElementType(type);
  if (AccumulationKernel kernel = elementType ? kFinders[*elementType](op, combiner) : nullptr)
    return kernel;
  throw std::invalid_argument("unknown step '" + std::string(op) + "' on " + std::string(type));
}
