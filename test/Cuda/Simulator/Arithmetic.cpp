//===- Arithmetic.cpp - PTX instructions that only compute ----------------===//

#include "Simulator.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace ptx;

unsigned ptx::getWidth(std::string_view type) {
  return type == "pred" ? 1 : std::atoi(type.data() + type.find_first_of("123456789"));
}

Word ptx::extend(Word value, unsigned width, bool isSigned) {
  value <<= 64 - width;
  return isSigned ? Word(int64_t(value) >> (64 - width)) : value >> (64 - width);
}

template <typename Real>
static Real read(Word bits) {
  return std::bit_cast<std::array<Real, sizeof(Word) / sizeof(Real)>>(bits).front();
}

template <typename Real>
static Word write(Real value) {
  // The hardware has one NaN for the results of each narrow type.
  if (std::isnan(double(value)) && sizeof(Real) < sizeof(Word))
    return (Word(1) << (8 * sizeof(Real) - 1)) - 1;
  return std::bit_cast<Word>(std::array<Real, sizeof(Word) / sizeof(Real)>{value});
}

/// Calls `body` with a zero of the floating-point type.
static Arithmetic withReal(std::string_view type, auto body) {
  return type == "f16" ? body(_Float16()) : type == "f32" ? body(0.0f) : body(0.0);
}

static Arithmetic findComparison(std::string_view name, auto order) {
  bool holdsIfUnordered = name == "nan" || name.ends_with('u');
  name = name == "num" ? "any" : name.substr(0, 2);
  auto isIn = [&](std::initializer_list<std::string_view> names) {
    return name == "any" || std::ranges::contains(names, name);
  };
  bool less = isIn({"lt", "le", "ne"}), equal = isIn({"eq", "le", "ge"}),
       greater = isIn({"gt", "ge", "ne"});
  return [=](Word a, Word b, Word) {
    std::partial_ordering result = order(a, b);
    return std::is_lt(result)   ? less
           : std::is_eq(result) ? equal
           : std::is_gt(result) ? greater
                                : holdsIfUnordered;
  };
}

template <typename Real>
static Arithmetic findRealArithmetic(const Instruction &instruction) {
  // But for a fused multiply-add, a wider type and a second rounding give the same.
  using Wide = std::conditional_t<std::is_same_v<Real, float>, float, double>;
  auto lift = [](auto function) -> Arithmetic {
    return [=](Word a, Word b, Word c) {
      return write(Real(function(Wide(read<Real>(a)), Wide(read<Real>(b)), Wide(read<Real>(c)))));
    };
  };
  constexpr Word kSign = Word(1) << (8 * sizeof(Real) - 1);
  bool keepsNan = instruction.has("NaN");
  auto choose = [=](bool wantsLess) {
    return lift([=](Wide a, Wide b, Wide) {
      if (std::isnan(a) || std::isnan(b))
        return keepsNan ? a + b : std::isnan(a) ? b : a;
      return (a == b ? std::signbit(a) : a < b) == wantsLess ? a : b;
    });
  };
  const std::string &name = instruction.name;
  if (name == "setp")
    return findComparison(instruction.modifiers[1], [](Word a, Word b) {
      return Wide(read<Real>(a)) <=> Wide(read<Real>(b));
    });
  return std::map<std::string, Arithmetic>{
      {"abs", [](Word a, Word, Word) { return a & ~kSign; }},
      {"neg", [](Word a, Word, Word) { return a ^ kSign; }},
      {"copysign", [](Word a, Word b, Word) { return (a & kSign) | (b & ~kSign); }},
      {"add", lift([](Wide a, Wide b, Wide) { return a + b; })},
      {"sub", lift([](Wide a, Wide b, Wide) { return a - b; })},
      {"mul", lift([](Wide a, Wide b, Wide) { return a * b; })},
      {"div", lift([](Wide a, Wide b, Wide) { return a / b; })},
      {"rcp", lift([](Wide a, Wide, Wide) { return 1 / a; })},
      {"sqrt", lift([](Wide a, Wide, Wide) { return std::sqrt(a); })},
      {"fma", lift([](Wide a, Wide b, Wide c) { return std::fma(a, b, c); })},
      {"min", choose(true)},
      {"max", choose(false)}}[name];
}

static Arithmetic findIntegerArithmetic(const Instruction &instruction) {
  const std::string &type = instruction.modifiers.back(), &name = instruction.name;
  unsigned width = getWidth(type);
  bool isSigned = type[0] == 's';
  auto value = [=](Word bits) -> __int128 {
    bits = extend(bits, width, isSigned);
    return isSigned ? __int128(int64_t(bits)) : bits;
  };
  if (name == "setp")
    return findComparison(instruction.modifiers[1],
                          [=](Word a, Word b) { return value(a) <=> value(b); });
  unsigned dropped = instruction.has("hi") ? width : 0;
  auto multiply = [=](Word a, Word b, Word c) {
    return Word(__uint128_t(value(a)) * value(b) >> dropped) + c;
  };
  bool isLeft = instruction.has("l"), wraps = instruction.has("wrap");
  return std::map<std::string, Arithmetic>{
      {"add", [](Word a, Word b, Word) { return a + b; }},
      {"sub", [](Word a, Word b, Word) { return a - b; }},
      {"neg", [](Word a, Word, Word) { return -a; }},
      {"and", [](Word a, Word b, Word) { return a & b; }},
      {"or", [](Word a, Word b, Word) { return a | b; }},
      {"xor", [](Word a, Word b, Word) { return a ^ b; }},
      {"not", [](Word a, Word, Word) { return ~a; }},
      {"abs", [=](Word a, Word, Word) { return value(a) < 0 ? -a : a; }},
      {"min", [=](Word a, Word b, Word) { return value(a) < value(b) ? a : b; }},
      {"max", [=](Word a, Word b, Word) { return value(a) < value(b) ? b : a; }},
      {"mul", [=](Word a, Word b, Word) { return multiply(a, b, 0); }},
      {"mad", multiply},
      {"div", [=](Word a, Word b, Word) { return Word(value(b) ? value(a) / value(b) : -1); }},
      {"rem", [=](Word a, Word b, Word) { return Word(value(b) ? value(a) % value(b) : -1); }},
      {"shl", [=](Word a, Word b, Word) { return uint32_t(b) < width ? a << uint32_t(b) : 0; }},
      {"shr", [=](Word a, Word b, Word) { return Word(value(a) >> std::min(uint32_t(b), width)); }},
      {"clz", [=](Word a, Word, Word) { return width - std::bit_width(Word(value(a))); }},
      {"bfe", [=](Word a, Word b, Word c) { return extend(Word(value(a) >> b), c, isSigned); }},
      {"shf",
       [=](Word a, Word b, Word c) {
         Word both = b << 32 | uint32_t(a), count = wraps ? c % 32 : std::min<uint32_t>(c, 32);
         return isLeft ? both << count >> 32 : both >> count;
       }},
      {"prmt", [](Word a, Word b, Word c) {
         Word both = b << 32 | uint32_t(a), result = 0;
         for (unsigned byte = 0; byte < 4; ++byte, c >>= 4)
           result |= Word(uint8_t(int8_t(both >> (c & 7) * 8) >> (c & 8 ? 7 : 0))) << byte * 8;
         return result;
       }}}[name];
}

static Arithmetic findConversion(const Instruction &instruction) {
  const std::string &from = instruction.modifiers.back(), &to = instruction.modifiers.end()[-2];
  if (to == "bf16")
    return [](Word a, Word, Word) -> Word {
      return std::isnan(read<float>(a)) ? 0x7fff : uint16_t((a + 0x7fff + (a >> 16 & 1)) >> 16);
    };
  unsigned fromWidth = getWidth(from), toWidth = getWidth(to);
  bool isFromSigned = from[0] == 's', isToSigned = to[0] == 's', isFromReal = from[0] == 'f';
  if (!isFromReal && to[0] != 'f')
    return [=](Word a, Word, Word) {
      return extend(extend(a, fromWidth, isFromSigned), toWidth, isToSigned);
    };

  // It holds every value of every type.
  using Exact = long double;
  Exact (*round)(Exact) = instruction.has("rzi")   ? truncl
                          : instruction.has("rmi") ? floorl
                          : instruction.has("rpi") ? ceill
                          : instruction.has("rni") ? nearbyintl
                                                   : nullptr;
  auto value = [=](Word a) {
    if (!isFromReal)
      return isFromSigned ? Exact(int64_t(extend(a, fromWidth, true)))
                          : extend(a, fromWidth, false);
    Exact x = fromWidth == 16   ? float(read<_Float16>(a))
              : fromWidth == 32 ? read<float>(a)
                                : read<double>(a);
    return round ? round(x) : x;
  };
  if (to[0] == 'f')
    return withReal(to, [&]<typename Real>(Real) -> Arithmetic {
      return [=](Word a, Word, Word) { return write(Real(value(a))); };
    });
  Exact limit = std::ldexp(Exact(1), toWidth - isToSigned);
  return [=](Word a, Word, Word) {
    Exact x = value(a);
    return std::isnan(x) ? 0 : Word(__int128(std::clamp(x, isToSigned ? -limit : 0, limit - 1)));
  };
}

/// For an instruction on both halves of a register, whose type is the modifier at `position`.
static Arithmetic findPairArithmetic(Instruction instruction, size_t position) {
  std::string &type = instruction.modifiers[position];
  type.erase(type.find('x'));
  Arithmetic half = findArithmetic(instruction);
  if (!half || instruction.name == "setp")
    return nullptr;
  if (instruction.name == "cvt")
    return [=](Word a, Word b, Word) { return half(a, 0, 0) << 16 | uint16_t(half(b, 0, 0)); };
  return [=](Word a, Word b, Word c) {
    return half(a >> 16, b >> 16, c >> 16) << 16 | uint16_t(half(a, b, c));
  };
}

Arithmetic ptx::findArithmetic(const Instruction &instruction) {
  for (size_t position = 0; position < instruction.modifiers.size(); ++position)
    if (instruction.modifiers[position].ends_with("16x2"))
      return findPairArithmetic(instruction, position);
  const std::string &name = instruction.name, &type = instruction.modifiers.back();
  if (name == "mov" || name == "cvta")
    return [](Word a, Word, Word) { return a; };
  if (name == "selp")
    return [](Word a, Word b, Word c) { return c & 1 ? a : b; };
  if (name == "cvt")
    return findConversion(instruction);
  if (type == "f16" || type == "f32" || type == "f64")
    return withReal(type,
                    [&]<typename Real>(Real) { return findRealArithmetic<Real>(instruction); });
  return type == "pred" || (type.size() == 3 && std::isdigit(type[1]))
             ? findIntegerArithmetic(instruction)
             : nullptr;
}
