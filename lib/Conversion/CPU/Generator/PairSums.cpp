//===- PairSums.cpp - Products with fewer multiplications -----------------===//

#include "PairSums.h"

#include "../../Generator/Weights.h"
#include "Guard.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::cpu;

/// Rows are prepared in runs of this many elements: whole triples, and whole vectors.
constexpr int64_t kRunLength = 48;
/// A kept row's error is at most this share of its norm.
constexpr double kTolerance = 1e-5, kRoundingError = 0x1p-24;

namespace {
/// What is stored for each block of a column, and of a row. A panel has one bound, in the first
/// element of its first block.
enum Term { Start, Scale, Bound };
constexpr int64_t kColumnTermCount = 3, kRowTermCount = 2;
} // namespace

/// Short blocks keep the sums small, and so their rounding errors.
static int64_t chooseBlockDepth(int64_t depth) {
  constexpr int64_t kMaxBlockDepth = 768;
  return llvm::alignTo(llvm::divideCeil(depth, llvm::divideCeil(depth, kMaxBlockDepth)),
                       kRunLength);
}

/// Both operands negate the middle of some triples. The terms `a0 a1` then cancel, not pile up, in
/// rows that have a mean.
static float getSign(int64_t step) {
  constexpr uint32_t kNegatedTriples = 0b0110'1001'1100'0101;
  return step % 3 == 1 && (kNegatedTriples >> (step % kRunLength / 3) & 1) ? -1 : 1;
}

bool cpu::gainsFromPairSums(const CpuTarget &target, Value input, std::optional<int64_t> rows,
                            int64_t depth, int64_t columns) {
  // With less, preparing the rows or waiting for the weights takes the gain.
  constexpr int64_t kMinRows = 16, kMinSide = 64, kMinWeightCount = 8192;
  // A picture's patches are so smooth that its filters mostly cancel, and the guard would fire.
  constexpr int64_t kMinChannels = 8;
  return target.hasSeparateAdders() && target.getVectorRegisterCount() >= 32 &&
         getElementType(input).isF32() && getTensorType(input).getShape().back() >= kMinChannels &&
         rows.value_or(kMinRows) >= kMinRows && std::min(depth, columns) >= kMinSide &&
         depth * columns >= kMinWeightCount;
}

//===----------------------------------------------------------------------===//
// The weights
//===----------------------------------------------------------------------===//

/// Scales `count` rows of a panel, and fills in their terms. Returns the square of their factor in
/// the error bound.
static double prepareColumns(const float *source, float *target, int64_t count, int64_t width,
                             float *terms) {
  SmallVector<double, 64> norms(width), sums(width), peaks(width);
  SmallVector<float, 64> factors(width);
  for (int64_t step : llvm::seq(count))
    for (int64_t column : llvm::seq(width))
      norms[column] += double(source[step * width + column]) * source[step * width + column];
  for (int64_t column : llvm::seq(width)) {
    int exponent = std::clamp(std::ilogb(2 * norms[column]) >> 1, -100, 100);
    factors[column] = std::ldexp(1.0F, -exponent);
    terms[Scale * width + column] = norms[column] == 0 ? 0 : std::ldexp(1.0F, exponent);
  }
  for (int64_t step : llvm::seq(count)) {
    float sign = getSign(step), *row = target + step * width;
    for (int64_t column : llvm::seq(width))
      row[column] = source[step * width + column] * factors[column] * sign;
    if (step % 3 != 1)
      continue;
    for (int64_t column : llvm::seq(width)) {
      sums[column] += double(row[column - width]) * row[column];
      peaks[column] = std::max(peaks[column], std::abs(sums[column]));
    }
  }
  double bound = 0;
  for (int64_t column : llvm::seq(width)) {
    terms[Start * width + column] = -sums[column];
    bound +=
        std::pow(terms[Scale * width + column] * (1 + std::sqrt(count) / 2 * peaks[column]), 2);
  }
  return bound;
}

void cpu::switchToPairSums(gen::ContractionOp op, ArrayRef<float> weights) {
  ArrayRef<int64_t> shape = getTensorType(op.getPanels()).getShape();
  int64_t depth = shape[2], width = shape[3], paddedDepth = llvm::alignTo(depth, 3);
  int64_t blockDepth = chooseBlockDepth(depth), blockCount = llvm::divideCeil(depth, blockDepth);
  gen::NewWeights scaled({shape[0], shape[1], paddedDepth, width});
  gen::NewWeights terms({shape[0], shape[1], blockCount, kColumnTermCount, width});
  parallelFor(op.getContext(), 0, shape[0] * shape[1], [&](size_t panel) {
    float *panelTerms = terms.data() + panel * blockCount * kColumnTermCount * width;
    double bound = 0;
    for (int64_t first = 0; first < depth; first += blockDepth)
      bound = std::max(bound,
                       prepareColumns(&weights[(panel * depth + first) * width],
                                      scaled.data() + (panel * paddedDepth + first) * width,
                                      std::min(blockDepth, depth - first), width,
                                      panelTerms + first / blockDepth * kColumnTermCount * width));
    panelTerms[Bound * width] = bound * std::pow(kRoundingError / kTolerance, 2);
  });
  GraphBuilder b(op.getLoc(), op);
  op.getPanelsMutable().assign(scaled.build(b));
  op.getPairTermsMutable().assign(terms.build(b));
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

PairSums::PairSums(KernelBuilder &b, Value terms, int64_t depth, int64_t rowCount)
    : b(b), depth(depth), blockDepth(chooseBlockDepth(depth)),
      blockCount(llvm::divideCeil(depth, blockDepth)),
      width(getTensorType(terms).getShape().back()), columnTerms(*b.find(terms)),
      rowTerms(b.allocate(rowCount * blockCount * kRowTermCount)), rowBounds(b.allocate(rowCount)) {
}

int64_t PairSums::getPaddedDepth() const { return llvm::alignTo(depth, kRunLength); }

Address PairSums::getColumnTerms(Index panel, Index block, int64_t term) const {
  return columnTerms + ((panel * blockCount + block) * kColumnTermCount + term) * width;
}

/// The bits of `f32` powers of two.
static Value getPowerBits(KernelBuilder &b, int biasedExponent) {
  return b.make<arith::ConstantIntOp>(biasedExponent << 23, 32);
}

static Value getBits(KernelBuilder &b, Value real) {
  return b.make<arith::BitcastOp>(b.getBuilder().getI32Type(), real);
}

/// A power of two near the root of `square`. It and its inverse are normal numbers in any case.
static Value getScale(KernelBuilder &b, Value square) {
  Value halved = b.make<arith::ShRUIOp>(getBits(b, square), b.make<arith::ConstantIntOp>(1, 32));
  Value exponent = b.make<arith::AndIOp>(halved, getPowerBits(b, 127));
  return b.make<arith::BitcastOp>(square.getType(),
                                  b.make<arith::AddIOp>(exponent, getPowerBits(b, 64)));
}

static Value invertPower(KernelBuilder &b, Value power) {
  return b.make<arith::BitcastOp>(power.getType(),
                                  b.make<arith::SubIOp>(getPowerBits(b, 254), getBits(b, power)));
}

/// Every third element of three vectors, from `first` on.
static Value takeThirds(KernelBuilder &b, ArrayRef<Value> vectors, int64_t first) {
  SmallVector<int64_t> early, all;
  for (int64_t lane : llvm::seq(b.lanes)) {
    int64_t position = 3 * lane + first;
    early.push_back(position < 2 * b.lanes ? position : 0);
    all.push_back(position < 2 * b.lanes ? lane : position - b.lanes);
  }
  return b.make<vector::ShuffleOp>(b.make<vector::ShuffleOp>(vectors[0], vectors[1], early),
                                   vectors[2], all);
}

Values PairSums::forEachBlock(Index row, ValueRange initial,
                              function_ref<Values(Address, Index, int64_t, ValueRange)> body) {
  auto visit = [&](Index block, int64_t count, ValueRange carried) {
    return body(rowTerms + (row * blockCount + block) * kRowTermCount, block * blockDepth, count,
                carried);
  };
  Values carried = b.loop(depth / blockDepth, initial, [&](Index block, ValueRange carried) {
    return visit(block, blockDepth, carried);
  });
  return depth % blockDepth == 0 ? carried : visit(blockCount - 1, depth % blockDepth, carried);
}

Values PairSums::forEachRun(Address source, int64_t count, ValueRange initial,
                            function_ref<Values(Index, Values, Values)> body) {
  auto visit = [&](Index first, int64_t length, ValueRange carried) {
    Values run;
    for (int64_t offset = 0; offset < kRunLength; offset += b.lanes)
      run.push_back(offset < length ? b.load(source + first + offset, length - offset)
                                    : b.splat(0));
    return body(first, run, carried);
  };
  Values carried = b.loop(count / kRunLength, initial, [&](Index run, ValueRange carried) {
    return visit(run * kRunLength, kRunLength, carried);
  });
  int64_t rest = count % kRunLength;
  return rest == 0 ? carried : visit(count - rest, rest, carried);
}

void PairSums::measureRow(Index row, Address source) {
  forEachBlock(row, {}, [&](Address terms, Index first, int64_t count, ValueRange) {
    Values squares = forEachRun(source + first, count, Values(kRunLength / b.lanes, b.splat(0)),
                                [&](Index, Values run, Values sums) {
                                  for (auto [sum, vector] : llvm::zip_equal(sums, run))
                                    sum = b.fma(vector, vector, sum);
                                  return sums;
                                });
    while (squares.size() > 1)
      squares.front() = b.add(squares.front(), squares.pop_back_val());
    b.store(getScale(b, b.sumLanes(squares.front())), terms + Scale);
    return Values();
  });
}

Value PairSums::scaleBlock(Address source, Address target, int64_t count, Address terms) {
  Value scale = b.loadScalar(terms + Scale), inverse = b.splat(invertPower(b, scale));
  auto factors = llvm::map_to_vector(llvm::seq(kRunLength / b.lanes), [&](int64_t vector) {
    auto signs = llvm::map_to_vector(llvm::seq(vector * b.lanes, (vector + 1) * b.lanes), getSign);
    return b.multiply(
        inverse, b.make<arith::ConstantOp>(DenseElementsAttr::get(b.vectorType, ArrayRef(signs))));
  });
  Values pairs =
      forEachRun(source, count, Values(2, b.splat(0)), [&](Index first, Values run, Values sums) {
        for (auto [vector, factor] : llvm::zip_equal(run, factors))
          vector = b.multiply(vector, factor);
        b.storeRow(run, target + first);
        for (ArrayRef<Value> rest = run; !rest.empty(); rest = rest.drop_front(3)) {
          Value product = b.multiply(takeThirds(b, rest, 0), takeThirds(b, rest, 1));
          sums = {b.subtract(sums[0], product), b.fma(product, product, sums[1])};
        }
        return sums;
      });
  Value start = b.sumLanes(pairs[0]);
  b.store(start, terms + Start);

  // How large the partial sums of `a0 a1` get, which each addition rounds.
  Value peak = b.make<math::SqrtOp>(b.greater(b.multiply(start, start), b.sumLanes(pairs[1])));
  Value bound = b.multiply(scale, b.fma(peak, b.scalar(std::sqrt(count) / 2), b.scalar(1)));
  return b.multiply(bound, bound);
}

void PairSums::scaleRow(Index row, Address source, Address target) {
  Values bound = forEachBlock(
      row, b.scalar(0), [&](Address terms, Index first, int64_t count, ValueRange bound) {
        return Values{
            b.add(bound.front(), scaleBlock(source + first, target + first, count, terms))};
      });
  b.store(bound.front(), rowBounds + row);
}

Values PairSums::multiply(RegisterTile tile, const TileOperands &operands, Index firstRow,
                          Index panel, Index block, bool isDirect) {
  // Applies `combine` to each row's and each column's term.
  auto combineTerms = [&](Term term, function_ref<Value(Value, Value)> combine) {
    Values columns = b.loadRow(getColumnTerms(panel, block, term), tile.vectors), results;
    for (int64_t row : llvm::seq(tile.rows)) {
      Address terms = rowTerms + ((firstRow + row) * blockCount + block) * kRowTermCount;
      Value rowTerm = b.splat(b.loadScalar(terms + term));
      for (Value column : columns)
        results.push_back(combine(rowTerm, column));
    }
    return results;
  };
  Values sums =
      isDirect || !tile.fits(b.target, /*usesPairSums=*/true)
          ? multiplyTile(b, tile, operands)
          : multiplyTileInPairs(b, tile, operands,
                                combineTerms(Start, [&](Value x, Value y) { return b.add(x, y); }));
  const Value *sum = sums.begin();
  return combineTerms(Scale, [&](Value rowScale, Value columnScale) {
    return b.multiply(b.multiply(*sum++, columnScale), rowScale);
  });
}

Value PairSums::canKeep(ValueRange sums, Index row, Index panel) {
  return exceedsLimit(
      b, sums,
      b.multiply(b.loadScalar(rowBounds + row), b.loadScalar(getColumnTerms(panel, 0, Bound))));
}
