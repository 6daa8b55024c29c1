//===- Literals.cpp - How nGraph spells element types and numbers ---------===//

#include "Literals.h"

#include "FormatError.h"

#include "ngdialect/Dialect/Elements.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

namespace {
struct ElementTypeSpelling {
  /// The C name, which files use, and the short one of the last releases' generated attributes.
  StringRef name, shortName;
  Type (*get)(MLIRContext *);
};
} // namespace

template <unsigned Width, auto Signedness = IntegerType::Signless>
static Type getInteger(MLIRContext *context) {
  return IntegerType::get(context, Width, Signedness);
}

template <typename T>
static Type getFloat(MLIRContext *context) {
  return T::get(context);
}

constexpr ElementTypeSpelling kElementTypes[] = {
    {"float", "f32", getFloat<Float32Type>},
    {"double", "f64", getFloat<Float64Type>},
    {"float16", "f16", getFloat<Float16Type>},
    {"bfloat16", "bf16", getFloat<BFloat16Type>},
    {"char", "boolean", getInteger<1>},
    {"int8_t", "i8", getInteger<8>},
    {"int16_t", "i16", getInteger<16>},
    {"int32_t", "i32", getInteger<32>},
    {"int64_t", "i64", getInteger<64>},
    {"uint8_t", "u8", getInteger<8, IntegerType::Unsigned>},
    {"uint16_t", "u16", getInteger<16, IntegerType::Unsigned>},
    {"uint32_t", "u32", getInteger<32, IntegerType::Unsigned>},
    {"uint64_t", "u64", getInteger<64, IntegerType::Unsigned>},
};

Type ngraph::parseElementType(StringRef spelling, MLIRContext *context) {
  for (const ElementTypeSpelling &type : kElementTypes)
    if (spelling == type.name || spelling == type.shortName)
      return type.get(context);
  refuse("the element type '" + spelling + "' is not supported");
}

StringRef ngraph::spellElementType(Type type) {
  for (const ElementTypeSpelling &spelling : kElementTypes)
    if (spelling.get(type.getContext()) == type)
      return spelling.name;
  refuse("nGraph has no element type " + llvm::to_string(type));
}

double ngraph::parseReal(const std::string &text) {
  // A host program may have chosen a locale with a decimal comma.
  static locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char *end = nullptr;
  double value = strtod_l(text.c_str(), &end, plain);
  if (text.empty() || end != text.data() + text.size())
    refuse("'" + text + "' is not a number");
  return value;
}

template <typename T>
static std::string spellShortest(T value) {
  std::array<char, 32> buffer;
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr};
}

std::string ngraph::spellReal(double value) {
  if (std::isfinite(value))
    return spellShortest(value);
  std::string sign = std::signbit(value) ? "-" : "";
  if (std::isinf(value))
    return sign + "INFINITY";
  uint64_t payload = std::bit_cast<uint64_t>(value) & llvm::maskTrailingOnes<uint64_t>(51);
  return sign + (payload ? "NAN(0x" + llvm::utohexstr(payload) + ")" : "NAN");
}

/// nGraph parses every value as a double and casts it, so "1.0" and "1e3" are integers too.
static APInt parseInteger(const std::string &text, Type type) {
  if (type.isInteger(1))
    return APInt(8, parseReal(text) != 0);
  llvm::APSInt value(/*BitWidth=*/128, /*isUnsigned=*/false);
  bool isValid = true, isExact = false;
  if (int64_t small = 0; llvm::to_integer(text, small, 10))
    value = APInt(128, small, /*isSigned=*/true);
  else if (uint64_t large = 0; llvm::to_integer(text, large, 10))
    value = APInt(128, large);
  else
    isValid = APFloat(parseReal(text)).convertToInteger(value, APFloat::rmTowardZero, &isExact) !=
              APFloat::opInvalidOp;
  unsigned width = type.getIntOrFloatBitWidth();
  if (!isValid || !(type.isUnsignedInteger() ? value.isIntN(width) : value.isSignedIntN(width)))
    refuse("'" + text + "' is out of range for " + spellElementType(type));
  return value.trunc(width);
}

void ngraph::parseElement(const std::string &text, Type type, char *target) {
  APInt bits;
  if (auto real = dyn_cast<FloatType>(type)) {
    APFloat value(parseReal(text));
    bool losesInfo = false;
    value.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven, &losesInfo);
    bits = value.bitcastToAPInt();
  } else {
    bits = parseInteger(text, type);
  }
  llvm::StoreIntToMemory(bits, reinterpret_cast<uint8_t *>(target), getElementByteCount(type));
}

std::string ngraph::spellElement(const char *source, Type type) {
  unsigned size = getElementByteCount(type);
  APInt bits(size * 8, 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(source), size);
  auto real = dyn_cast<FloatType>(type);
  if (!real)
    return llvm::toString(bits, 10, /*Signed=*/!type.isUnsignedInteger());
  double value = APFloat(real.getFloatSemantics(), bits).convertToDouble();
  // A float's shortest text is read by way of a double, which in rare cases rounds it elsewhere.
  if (!type.isF64() && std::isfinite(value))
    if (std::string text = spellShortest(float(value)); float(parseReal(text)) == value)
      return text;
  return spellReal(value);
}
