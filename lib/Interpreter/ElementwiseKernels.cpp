//===- ElementwiseKernels.cpp - Ops that work element by element ----------===//

#include "Kernels.h"
#include "Numbers.h"

#include "ngdialect/Dialect/Elements.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::ng;

/// Applies a unary or a binary `function` to the elements, as values of type `T`.
template <typename T, typename Function>
static void mapElements(KernelCall &call, Function function) {
  forEachChunk(call.getResult(), [&](int64_t begin, int64_t count) {
    Chunk<T> values(call.tensors[0], begin, count);
    if constexpr (std::invocable<Function, T>) {
      llvm::transform(values, values.begin(), function);
    } else {
      Chunk<T> others(call.tensors[1], begin, count);
      std::transform(values.begin(), values.end(), others.begin(), values.begin(), function);
    }
    store<T>(call.getResult(), begin, values);
  });
}

/// A kernel that computes in `T`, whatever the element type.
template <typename T, typename Function>
static Kernel computeIn(Function function) {
  return [=](Operation *, KernelCall &call) { mapElements<T>(call, function); };
}

/// A kernel that computes in the wide type of the elements.
template <typename Function>
static Kernel compute(Function function) {
  return [=](Operation *, KernelCall &call) {
    visitWideType(call.tensors[0].getElementType(),
                  [&]<typename T>() { mapElements<T>(call, function); });
  };
}

static Kernel computeReal(double (*function)(double)) { return computeIn<double>(function); }

/// A kernel that rounds floats, and leaves integers as they are.
static Kernel roundWith(double (*function)(double)) {
  return [kernel = computeReal(function)](Operation *op, KernelCall &call) {
    if (isa<FloatType>(call.getResult().getElementType()))
      kernel(op, call);
    else
      call.getResult() = call.tensors[0];
  };
}

template <typename T>
static T negate(T x) {
  return -Wrapping<T>(x);
}

template <typename T>
static T getAbsolute(T x) {
  if constexpr (std::floating_point<T>)
    return std::fabs(x);
  else
    return x > 0 ? x : negate(x);
}

template <typename T>
static T getQuotient(T x, T y) {
  if (std::integral<T> && y == 0)
    return 0;
  return std::signed_integral<T> && y == T(-1) ? negate(x) : x / y;
}

template <typename T>
static T getRemainder(T x, T y) {
  if constexpr (std::floating_point<T>)
    return std::fmod(x, y);
  else
    return y == 0 || (std::signed_integral<T> && y == T(-1)) ? 0 : x % y;
}

/// Moves bytes, so that a NaN keeps its bits.
static void runSelect(SelectOp, KernelCall &call) {
  const Tensor &result = call.getResult();
  int64_t size = getElementByteCount(result.getElementType());
  for (auto [position, condition] : llvm::enumerate(call.tensors[0].getBytes()))
    std::memcpy(result.getData() + position * size,
                call.tensors[condition ? 1 : 2].getData() + position * size, size);
}

static void runConvert(ConvertOp, KernelCall &call) { convert(call.tensors[0], call.getResult()); }

void ng::addElementwiseKernels(KernelTable &table) {
  table.addShared<AbsOp>(compute([](auto x) { return getAbsolute(x); }));
  table.addShared<NegativeOp>(compute([](auto x) { return negate(x); }));
  table.addShared<SignOp>(computeReal([](double x) -> double { return (x > 0) - (x < 0); }));
  table.addShared<ReluOp>(compute([](auto x) { return x > 0 ? x : 0; }));
  table.addShared<NotOp>(computeReal([](double x) -> double { return x == 0; }));
  table.addShared<FloorOp>(roundWith([](double x) { return std::floor(x); }));
  table.addShared<CeilingOp>(roundWith([](double x) { return std::ceil(x); }));
  table.addShared<RoundOp>(roundWith([](double x) { return std::nearbyint(x); }));

  table.addShared<SqrtOp>(computeReal([](double x) { return std::sqrt(x); }));
  table.addShared<ExpOp>(computeReal([](double x) { return std::exp(x); }));
  table.addShared<LogOp>(computeReal([](double x) { return std::log(x); }));
  table.addShared<SinOp>(computeReal([](double x) { return std::sin(x); }));
  table.addShared<CosOp>(computeReal([](double x) { return std::cos(x); }));
  table.addShared<TanOp>(computeReal([](double x) { return std::tan(x); }));
  table.addShared<AsinOp>(computeReal([](double x) { return std::asin(x); }));
  table.addShared<AcosOp>(computeReal([](double x) { return std::acos(x); }));
  table.addShared<AtanOp>(computeReal([](double x) { return std::atan(x); }));
  table.addShared<SinhOp>(computeReal([](double x) { return std::sinh(x); }));
  table.addShared<CoshOp>(computeReal([](double x) { return std::cosh(x); }));
  table.addShared<TanhOp>(computeReal([](double x) { return std::tanh(x); }));
  table.addShared<ErfOp>(computeReal([](double x) { return std::erf(x); }));
  table.addShared<SigmoidOp>(computeReal([](double x) { return 1 / (1 + std::exp(-x)); }));
  table.addShared<PowerOp>(computeIn<double>([](double x, double y) { return std::pow(x, y); }));

  table.addShared<AddOp>(compute([]<typename T>(T x, T y) -> T { return Wrapping<T>(x) + y; }));
  table.addShared<SubtractOp>(
      compute([]<typename T>(T x, T y) -> T { return Wrapping<T>(x) - y; }));
  table.addShared<MultiplyOp>(
      compute([]<typename T>(T x, T y) -> T { return Wrapping<T>(x) * y; }));
  table.addShared<DivideOp>(compute([](auto x, auto y) { return getQuotient(x, y); }));
  table.addShared<RemainderOp>(compute([](auto x, auto y) { return getRemainder(x, y); }));
  table.addShared<MaximumOp>(compute([](auto x, auto y) { return x > y ? x : y; }));
  table.addShared<MinimumOp>(compute([](auto x, auto y) { return x < y ? x : y; }));
  table.addShared<AndOp>(computeIn<uint64_t>(std::bit_and()));
  table.addShared<OrOp>(computeIn<uint64_t>(std::bit_or()));
  table.addShared<XorOp>(computeIn<uint64_t>(std::bit_xor()));

  table.addShared<EqualOp>(compute(std::equal_to()));
  table.addShared<NotEqualOp>(compute(std::not_equal_to()));
  table.addShared<LessOp>(compute(std::less()));
  table.addShared<LessEqOp>(compute(std::less_equal()));
  table.addShared<GreaterOp>(compute(std::greater()));
  table.addShared<GreaterEqOp>(compute(std::greater_equal()));

  table.add(runSelect);
  table.add(runConvert);
}
