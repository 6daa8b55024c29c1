//===- SignalOps.cpp - Fourier transforms and filter banks ----------------===//
//
// A long transform is split into short ones, each a matrix product. Its tables are ops on iotas, so
// they fold to constants where the length is static.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// A transform of up to this many points is one matrix product.
constexpr int64_t kMaxRadix = 64;
/// So is one of a prime number of points up to this, beyond which Bluestein's way is faster.
constexpr int64_t kMaxPrimeRadix = 512;

namespace {
struct Complex {
  /// `imaginary` is null for real numbers.
  Value real, imaginary;

  Complex map(function_ref<Value(Value)> function) const {
    return {function(real), imaginary ? function(imaginary) : nullptr};
  }
};

/// Transforms the rows of matrices.
class Fourier {
public:
  Fourier(OpEmitter &b, bool isInverse) : b(b), sign(isInverse ? 1 : -1) {}

  /// The first `binCount` bins of each row, without the inverse's division.
  Complex transform(const Complex &x, AffineExpr binCount);

private:
  Complex multiply(const Complex &x, const Complex &y, Value (*times)(OpEmitter &, Value, Value));
  Complex getRoots(Value exponents, AffineExpr order, Type type);
  Complex getRootTable(AffineExpr rows, AffineExpr columns, AffineExpr order, Type type);
  Complex transformDirectly(const Complex &x, AffineExpr binCount);
  Complex transformByFactors(const Complex &x, ArrayRef<AffineExpr> factors);
  Complex transformByConvolution(const Complex &x);

  OpEmitter &b;
  int sign;
};
} // namespace

/// Crops an axis, or pads it with zeros.
static Value fitAxis(OpEmitter &b, Value x, int64_t axis, AffineExpr size) {
  return padAxis(b, x, axis, b.getSize(0), size - b.getShape(x)[axis],
                 b.splat({}, getElementType(x), 0));
}

/// Factors that are each small enough for a matrix product, or nothing if there are none.
static SymbolicShape factorize(OpEmitter &b, AffineExpr size) {
  SymbolicShape factors;
  for (int64_t rest = getStaticSize(size).value_or(0); rest > 1;) {
    // Two similar factors are cheaper than a large one and a small one.
    int64_t factor = rest <= kMaxRadix ? rest : std::min<int64_t>(kMaxRadix, std::sqrt(rest));
    while (rest % factor != 0)
      --factor;
    for (int64_t prime = kMaxRadix; factor == 1; ++prime) {
      if (prime > kMaxPrimeRadix)
        return {};
      factor = rest % prime == 0 ? prime : 1;
    }
    factors.push_back(b.getSize(factor));
    rest /= factor;
  }
  return factors;
}

/// `y` must have an imaginary part.
Complex Fourier::multiply(const Complex &x, const Complex &y,
                          Value (*times)(OpEmitter &, Value, Value)) {
  Complex product{times(b, x.real, y.real), times(b, x.real, y.imaginary)};
  if (!x.imaginary)
    return product;
  return {apply<SubtractOp>(b, product.real, times(b, x.imaginary, y.imaginary)),
          apply<AddOp>(b, product.imaginary, times(b, x.imaginary, y.real))};
}

/// Powers of the first root of unity of `order`. Reducing the integers first keeps them accurate.
Complex Fourier::getRoots(Value exponents, AffineExpr order, Type type) {
  Type f64 = b.getF64Type();
  exponents = apply<RemainderOp>(b, exponents, b.fromSize(order, b.getI64Type()));
  Value turns = apply<DivideOp>(b, b.convert(exponents, f64), b.fromSize(order, f64));
  Value angles = apply<MultiplyOp>(b, turns, sign * 2 * std::numbers::pi);
  return {b.convert(apply<CosOp>(b, angles), type), b.convert(apply<SinOp>(b, angles), type)};
}

Complex Fourier::getRootTable(AffineExpr rows, AffineExpr columns, AffineExpr order, Type type) {
  SymbolicShape shape{rows, columns};
  return getRoots(apply<MultiplyOp>(b, b.getPositions(shape, 0), b.getPositions(shape, 1)), order,
                  type);
}

Complex Fourier::transformDirectly(const Complex &x, AffineExpr binCount) {
  AffineExpr size = b.getShape(x.real).back();
  return multiply(x, getRootTable(size, binCount, size, getElementType(x.real)), multiplyMatrices);
}

/// Cooley and Tukey's way: short transforms along each axis of the row, folded as a matrix.
Complex Fourier::transformByFactors(const Complex &x, ArrayRef<AffineExpr> factors) {
  SymbolicShape shape = b.getShape(x.real);
  if (factors.size() == 1)
    return transformDirectly(x, shape.back());
  AffineExpr rows = shape.front(), first = factors.front();
  AffineExpr rest = getElementCount(factors.drop_front(), b.getContext());
  auto swapAxes = [&](Value tensor, AffineExpr middle, AffineExpr last) {
    return b.transpose(b.reshape(tensor, {rows, middle, last}), {0, 2, 1});
  };
  Complex y = transformDirectly(x.map([&](Value v) { return swapAxes(v, first, rest); }), first);
  y = multiply(y, getRootTable(rest, first, shape.back(), getElementType(x.real)),
               apply<MultiplyOp>);
  y = transformByFactors(y.map([&](Value v) { return b.flatten(swapAxes(v, rest, first), 0, 2); }),
                         factors.drop_front());
  return y.map([&](Value v) { return b.reshape(swapAxes(v, first, rest), shape); });
}

/// Bluestein's way: a convolution with a chirp, by transforms of a longer size that has factors.
Complex Fourier::transformByConvolution(const Complex &x) {
  Type f64 = b.getF64Type(), i64 = b.getI64Type();
  AffineExpr size = b.getShape(x.real).back();
  SymbolicShape factors;
  if (std::optional<int64_t> constant = getStaticSize(size)) {
    factors = factorize(b, b.getSize(llvm::PowerOf2Ceil(*constant * 2)));
  } else {
    // The number of stages cannot depend on the size, so their width does.
    constexpr int kStageCount = 4;
    Value width = apply<PowerOp>(b, b.fromSize(size * 2, f64), 1.0 / kStageCount);
    width = b.convert(apply<AddOp>(b, width, 1), i64);
    factors.assign(kStageCount, b.readSizes(width, "the length").front());
  }
  AffineExpr length = getElementCount(factors, b.getContext());
  auto getChirp = [&](Value k) { return getRoots(apply<MultiplyOp>(b, k, k), size * 2, f64); };
  auto conjugate = [&](const Complex &z) {
    return Complex{z.real, apply<NegativeOp>(b, z.imaginary)};
  };

  Complex chirp = getChirp(b.getPositions(size, 0));
  Complex y = multiply(x.map([&](Value v) { return b.convert(v, f64); }), chirp, apply<MultiplyOp>);
  y = transformByFactors(y.map([&](Value v) { return fitAxis(b, v, 1, length); }), factors);
  Value lags = b.getPositions({b.getSize(1), length}, 1);
  lags = apply<MinimumOp>(b, lags, apply<SubtractOp>(b, b.fromSize(length, i64), lags));
  y = multiply(y, transformByFactors(conjugate(getChirp(lags)), factors), apply<MultiplyOp>);
  y = conjugate(transformByFactors(conjugate(y), factors));
  y = y.map([&](Value v) { return b.sliceAlong(v, 1, b.getSize(0), size); });
  return multiply(y, chirp, apply<MultiplyOp>).map([&](Value v) {
    return b.convert(apply<DivideOp>(b, v, b.fromSize(length, f64)), getElementType(x.real));
  });
}

Complex Fourier::transform(const Complex &x, AffineExpr binCount) {
  AffineExpr size = b.getShape(x.real).back();
  SymbolicShape factors = factorize(b, size);
  if (factors.size() == 1 || size == 1 || size == 0)
    return transformDirectly(x, binCount);
  Complex all = factors.empty() ? transformByConvolution(x) : transformByFactors(x, factors);
  return all.map([&](Value v) { return b.sliceAlong(v, 1, b.getSize(0), binCount); });
}

/// Completes the spectrum of a real signal of `size` from its lower half.
static Complex mirrorSpectrum(OpEmitter &b, const Complex &half, AffineExpr size) {
  Value bins = b.getPositions(size, 0);
  Value mirrored = apply<SubtractOp>(b, b.fromSize(size, b.getI64Type()), bins);
  Value sources = apply<MinimumOp>(b, bins, mirrored);
  Complex all = half.map([&](Value v) { return b.make<GatherOp>(v, sources, 1); });
  if (all.imaginary)
    all.imaginary = apply<SelectOp>(b, apply<LessOp>(b, mirrored, bins),
                                    apply<NegativeOp>(b, all.imaginary), all.imaginary);
  return all;
}

/// Transforms the last axis but one. The last holds the real part, and perhaps the imaginary.
static Value transformSignals(OpEmitter &b, Value signals, AffineExpr size, bool isInverse,
                              bool isOneSided) {
  int64_t axis = getRank(signals) - 2;
  SymbolicShape shape = b.getShape(signals);
  AffineExpr partCount = shape.pop_back_val(), half = size.floorDiv(2) + 1;
  std::optional<int64_t> staticCount = getStaticSize(partCount);
  require(staticCount.value_or(1) == 1 || staticCount == 2, "the last axis must have size 1 or 2");
  b.checkAtMost(partCount, b.getSize(2), "the last axis has {} parts, but a number at most {}");
  if (!staticCount)
    signals = fitAxis(b, signals, axis + 1, b.getSize(2));
  b.checkAtMost(b.getSize(1), size, "a transform needs at least {} point, not {}");
  bool givesReals = isInverse && isOneSided;
  signals = b.flatten(fitAxis(b, signals, axis, givesReals ? half : size), 0, axis);
  Complex x{b.pick(signals, 2, 0), partCount != 1 ? b.pick(signals, 2, 1) : nullptr};
  if (givesReals)
    x = mirrorSpectrum(b, x, size);

  shape.back() = isOneSided && !isInverse ? half : size;
  x = Fourier(b, isInverse).transform(x, shape.back());
  shape.push_back(b.getSize(1));
  x = x.map([&](Value v) {
    if (isInverse)
      v = apply<DivideOp>(b, v, b.fromSize(size, getElementType(v)));
    return b.reshape(v, shape);
  });
  return givesReals ? x.real : b.concat({x.real, x.imaginary}, axis + 1);
}

static Value importDFT(OpEmitter &b, Node &node) {
  Value x = node.getInput(0, /*minRank=*/2);
  int64_t rank = getRank(x), axis = node.getVersion() < 20 ? node.getInt("axis") : -2;
  if (node.getOptionalInput(2))
    axis = getOnly(node.getInts("axis", 2), "axis");
  axis = normalizeAxis(axis, rank);
  require(axis != rank - 1, "the last axis cannot be transformed");
  bool isInverse = node.getInt("inverse"), isOneSided = node.getInt("onesided");
  AffineExpr size = b.getShape(x)[axis];
  if (node.getOptionalInput(1))
    size = b.readSize(node.getInput(1), "dft_length");
  else if (isInverse && isOneSided)
    size = (size - 1) * 2;

  SmallVector<int64_t> order = getAxisRange(0, rank);
  std::swap(order[axis], order[rank - 2]);
  Value y = transformSignals(b, b.transpose(widen(b, x), order), size, isInverse, isOneSided);
  return b.convert(b.transpose(y, order), getElementType(x));
}

static Value importSTFT(OpEmitter &b, Node &node) {
  Value x = widen(b, node.getInput(0, /*minRank=*/2)), window = node.getOptionalInput(2);
  if (getRank(x) == 2)
    x = b.unsqueeze(x, 2);
  requireCount(b.getShape(x), 3, "the signal's shape");
  AffineExpr total = b.getShape(x)[1], step = b.readSize(node.getInput(1), "frame_step");
  AffineExpr length = window                     ? getOnly(b.getShape(window), "the window's shape")
                      : node.getOptionalInput(3) ? b.readSize(node.getInput(3), "frame_length")
                                                 : total;
  if (node.getOptionalInput(3))
    b.checkEqual(length, b.readSize(node.getInput(3), "frame_length"),
                 "the window has {} points, a frame {}");
  b.checkAtMost(b.getSize(1), step, "frame_step must be at least {}, not {}");
  b.checkAtMost(length, total, "a frame of {} points does not fit a signal of {}");

  SymbolicShape shape{b.floorDivide(total - length, step) + 1, length};
  Value starts = apply<MultiplyOp>(b, b.getPositions(shape, 0), b.fromSize(step, b.getI64Type()));
  Value frames = b.make<GatherOp>(x, apply<AddOp>(b, starts, b.getPositions(shape, 1)), 1);
  if (window)
    frames = apply<MultiplyOp>(b, frames, b.unsqueeze(widen(b, window), 1));
  return b.convert(
      transformSignals(b, frames, length, /*isInverse=*/false, node.getInt("onesided")),
      getElementType(node.getInput(0)));
}

static Value importMelWeightMatrix(OpEmitter &b, Node &node) {
  Type f64 = b.getF64Type();
  AffineExpr bandCount = b.readSize(node.getInput(0), "num_mel_bins"),
             length = b.readSize(node.getInput(1), "dft_length");
  auto getScalar = [&](size_t position) {
    return b.convert(b.reshape(node.getInput(position), {}), f64);
  };
  // The mel scale is a multiple of this, and the factor cancels.
  constexpr double kCornerHertz = 700;
  auto getPitch = [&](size_t position) {
    return apply<LogOp>(b,
                        apply<AddOp>(b, apply<DivideOp>(b, getScalar(position), kCornerHertz), 1));
  };
  Value low = getPitch(3), range = apply<SubtractOp>(b, getPitch(4), low);
  Value step = apply<DivideOp>(b, range, b.fromSize(bandCount + 2, f64));
  Value pitches = apply<AddOp>(b, apply<MultiplyOp>(b, b.iota(bandCount + 2, 0, f64), step), low);
  Value hertz =
      apply<MultiplyOp>(b, apply<SubtractOp>(b, apply<ExpOp>(b, pitches), 1), kCornerHertz);
  Value corners =
      apply<FloorOp>(b, apply<DivideOp>(b, apply<MultiplyOp>(b, hertz, b.fromSize(length + 1, f64)),
                                        getScalar(2)));

  // Each band is a triangle over three successive corners.
  auto getCorner = [&](int64_t k) { return b.sliceAlong(corners, 0, b.getSize(k), bandCount); };
  Value bins = b.iota({length.floorDiv(2) + 1, bandCount}, 0, f64), peak = getCorner(1);
  Value foot = apply<SelectOp>(b, apply<LessOp>(b, bins, peak), getCorner(0), getCorner(2));
  Value width = apply<MaximumOp>(b, apply<AbsOp>(b, apply<SubtractOp>(b, peak, foot)), 1);
  Value drop = apply<DivideOp>(b, apply<AbsOp>(b, apply<SubtractOp>(b, bins, peak)), width);
  return b.convert(apply<ReluOp>(b, apply<SubtractOp>(b, 1, drop)),
                   node.getType("output_datatype"));
}

ArrayRef<OpEntry> onnx_import::getSignalOps() {
  static constexpr OpEntry ops[] = {
      {"DFT", importDFT},
      {"MelWeightMatrix", importMelWeightMatrix},
      {"STFT", importSTFT},
  };
  return ops;
}
