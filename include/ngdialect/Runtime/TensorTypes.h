//===- TensorTypes.h - C++ helpers for element types and shapes -----------===//

#ifndef NGDIALECT_RUNTIME_TENSORTYPES_H
#define NGDIALECT_RUNTIME_TENSORTYPES_H

#include "ngdialect/Runtime/Runtime.h"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ngdialect {

/// The values are NumPy's letters. It has no bf16, which passes as two opaque bytes.
enum class ElementKind : char {
  Bool = 'b',
  Signed = 'i',
  Unsigned = 'u',
  Float = 'f',
  BFloat = 'V',
};

struct ElementTraits {
  std::string_view name;
  ElementKind kind;
  size_t size;

  bool isFloat() const { return kind == ElementKind::Float || kind == ElementKind::BFloat; }
};

/// Indexed by NgElementType.
inline constexpr std::array<ElementTraits, NG_F64 + 1> kElementTraits = {{
    {"bool", ElementKind::Bool, 1},
    {"i8", ElementKind::Signed, 1},
    {"i16", ElementKind::Signed, 2},
    {"i32", ElementKind::Signed, 4},
    {"i64", ElementKind::Signed, 8},
    {"u8", ElementKind::Unsigned, 1},
    {"u16", ElementKind::Unsigned, 2},
    {"u32", ElementKind::Unsigned, 4},
    {"u64", ElementKind::Unsigned, 8},
    {"f16", ElementKind::Float, 2},
    {"bf16", ElementKind::BFloat, 2},
    {"f32", ElementKind::Float, 4},
    {"f64", ElementKind::Float, 8},
}};

template <typename Predicate>
std::optional<NgElementType> findElementTypeIf(Predicate matches) {
  for (size_t type = 0; type < kElementTraits.size(); ++type)
    if (matches(kElementTraits[type]))
      return NgElementType(type);
  return std::nullopt;
}

inline std::optional<NgElementType> findElementType(std::string_view name) {
  return findElementTypeIf([&](const ElementTraits &traits) { return traits.name == name; });
}

inline std::optional<NgElementType> findElementType(ElementKind kind, size_t size) {
  return findElementTypeIf(
      [&](const ElementTraits &traits) { return traits.kind == kind && traits.size == size; });
}

using Shape = std::span<const int64_t>;

inline Shape getShape(const NgTensor &tensor) { return {tensor.shape, tensor.rank}; }
inline Shape getShape(const NgTensorInfo &info) { return {info.shape, info.rank}; }

/// Fails if a dimension is negative or the product overflows.
inline std::optional<size_t> getByteCount(NgElementType type, Shape shape) {
  int64_t product = kElementTraits[type].size;
  for (int64_t size : shape)
    if (size < 0 || __builtin_mul_overflow(product, size, &product))
      return std::nullopt;
  return product;
}

/// Gives `[batch, ?, 3]`.
inline std::string formatShape(Shape shape, const char *const *dimensionNames = nullptr) {
  std::string text = "[";
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis > 0)
      text += ", ";
    if (dimensionNames && shape[axis] == NG_DYNAMIC)
      text += dimensionNames[axis] ? dimensionNames[axis] : "?";
    else
      text += std::to_string(shape[axis]);
  }
  return text + "]";
}

/// Gives `f32[2, 3]`.
inline std::string formatType(NgElementType type, Shape shape,
                              const char *const *dimensionNames = nullptr) {
  return std::string(kElementTraits[type].name) + formatShape(shape, dimensionNames);
}

inline std::string formatType(const NgTensor &tensor) {
  return formatType(tensor.type, getShape(tensor));
}

inline std::string formatType(const NgTensorInfo &info) {
  return formatType(info.type, getShape(info), info.dimensionNames);
}

} // namespace ngdialect

#endif // NGDIALECT_RUNTIME_TENSORTYPES_H
