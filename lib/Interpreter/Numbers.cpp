//===- Numbers.cpp - The three types that all arithmetic is done in -------===//

#include "Numbers.h"

#include "Views.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace mlir::ng;

namespace {
/// A byte that is true unless it is zero, since callers' data may hold values other than 1.
struct Boolean {
  explicit Boolean(bool value) : byte(value) {}
  explicit operator bool() const { return byte != 0; }
  uint8_t byte;
};

struct BFloat16 {
  explicit BFloat16(float value) {
    constexpr uint32_t kQuietBit = 1 << 22;
    auto word = std::bit_cast<uint32_t>(value);
    bits = (std::isnan(value) ? word | kQuietBit : word + 0x7FFF + (word >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t(bits) << 16); }
  uint16_t bits;
};

template <typename T>
concept NarrowFloat = std::same_as<T, _Float16> || std::same_as<T, BFloat16>;
} // namespace

template <typename To, typename From>
static To convertNumber(From value) {
  if constexpr (std::same_as<From, Boolean>) {
    return To(bool(value));
  } else if constexpr (NarrowFloat<From>) {
    return convertNumber<To>(float(value));
  } else if constexpr (std::same_as<To, Boolean>) {
    return To(value != 0);
  } else if constexpr (NarrowFloat<To>) {
    return To(float(value));
  } else if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value))
      return 0;
    if (value <= From(Limits::min()))
      return Limits::min();
    return value >= From(Limits::max()) ? Limits::max() : To(value);
  } else {
    return To(value);
  }
}

/// Calls `visit` with a pointer to the tensor's elements, of the type that they are stored in.
template <typename Visitor>
static void visitElements(const Tensor &tensor, Visitor visit) {
  Type type = tensor.getElementType();
  auto visitInteger = [&]<typename T>(T) {
    type.isUnsignedInteger() ? visit(tensor.getData<std::make_unsigned_t<T>>())
                             : visit(tensor.getData<T>());
  };
  bool isFloat = isa<FloatType>(type);
  switch (type.getIntOrFloatBitWidth()) {
  case 1:
    return visit(tensor.getData<Boolean>());
  case 8:
    return visitInteger(int8_t());
  case 16:
    if (type.isBF16())
      return visit(tensor.getData<BFloat16>());
    return isFloat ? visit(tensor.getData<_Float16>()) : visitInteger(int16_t());
  case 32:
    return isFloat ? visit(tensor.getData<float>()) : visitInteger(int32_t());
  default:
    return isFloat ? visit(tensor.getData<double>()) : visitInteger(int64_t());
  }
}

template <typename T>
void ng::load(const Tensor &tensor, int64_t begin, MutableArrayRef<T> values) {
  visitElements(tensor, [&]<typename Element>(const Element *data) {
    std::transform(data + begin, data + begin + values.size(), values.begin(),
                   [](Element element) { return convertNumber<T>(element); });
  });
}

template <typename T>
void ng::store(const Tensor &tensor, int64_t begin, ArrayRef<T> values) {
  visitElements(tensor, [&]<typename Element>(Element *data) {
    llvm::transform(values, data + begin, [](T value) { return convertNumber<Element>(value); });
  });
}

template void ng::load(const Tensor &, int64_t, MutableArrayRef<double>);
template void ng::load(const Tensor &, int64_t, MutableArrayRef<int64_t>);
template void ng::load(const Tensor &, int64_t, MutableArrayRef<uint64_t>);
template void ng::store(const Tensor &, int64_t, ArrayRef<double>);
template void ng::store(const Tensor &, int64_t, ArrayRef<int64_t>);
template void ng::store(const Tensor &, int64_t, ArrayRef<uint64_t>);

void ng::convert(const Tensor &source, const Tensor &target) {
  visitWideType(source.getElementType(), [&]<typename T>() {
    forEachChunk(target, [&](int64_t begin, int64_t count) {
      Chunk<T> values(source, begin, count);
      store<T>(target, begin, values);
    });
  });
}

static Type getWideType(Type type) {
  if (isa<FloatType>(type))
    return Float64Type::get(type.getContext());
  return IntegerType::get(type.getContext(), 64, cast<IntegerType>(type).getSignedness());
}

Tensor ng::widen(const Tensor &tensor) {
  Type type = getWideType(tensor.getElementType());
  if (type == tensor.getElementType())
    return tensor;
  Tensor result(type, tensor.getShape());
  convert(tensor, result);
  return result;
}

Tensor ng::makeWideSplat(Type elementType, ArrayRef<int64_t> shape, double value) {
  Tensor scalar(elementType, {}), result(getWideType(elementType), shape);
  store<double>(scalar, 0, value);
  fill(result, widen(scalar));
  return result;
}

template <typename T>
static void accumulateProduct(MatrixProduct sizes, const T *lhs, const T *rhs, T *result) {
  // A block of `rhs` stays in the cache while every row of `lhs` passes over it.
  constexpr int64_t kBlockDepth = 64, kBlockWidth = 256;
  auto [rows, depth, columns] = sizes;
  for (int64_t left = 0; left < columns; left += kBlockWidth) {
    int64_t right = std::min(left + kBlockWidth, columns);
    for (int64_t top = 0; top < depth; top += kBlockDepth)
      for (int64_t i = 0; i < rows; ++i)
        for (int64_t k = top; k < std::min(top + kBlockDepth, depth); ++k) {
          T factor = lhs[i * depth + k];
          for (int64_t j = left; j < right; ++j)
            result[i * columns + j] += factor * rhs[k * columns + j];
        }
  }
}

void MatrixProduct::accumulate(const Tensor &lhs, int64_t lhsMatrix, const Tensor &rhs,
                               int64_t rhsMatrix, const Tensor &result,
                               int64_t resultMatrix) const {
  visitWideType(result.getElementType(), [&]<typename Wide>() {
    using T = Wrapping<Wide>;
    accumulateProduct(*this, lhs.getData<T>() + lhsMatrix * rows * depth,
                      rhs.getData<T>() + rhsMatrix * depth * columns,
                      result.getData<T>() + resultMatrix * rows * columns);
  });
}
