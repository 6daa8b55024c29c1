//===- PairSums.cpp - Products with fewer multiplications -----------------===//

#include "PairSums.h"

#include "Guard.h"
#include "Weights.h"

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
  int64_t kMaxBlockDepth = tune("PKC", 384);
  return llvm::alignTo(llvm::divideCeil(depth, llvm::divideCeil(depth, kMaxBlockDepth)),
                       kRunLength);
}

/// Both operands negate the middle of some triples. The terms `a0 a1` then cancel, not pile up, in
/// rows that have a mean.
static float getSign(int64_t step) {
  constexpr uint32_t kNegatedTriples = 0b0110'1001'1100'0101;
  return step % 3 == 1 && (kNegatedTriples >> (step % kRunLength / 3) & 1) ? -1 : 1;
}

bool cpu::gainsFromPairSums(const CpuTarget &target, Type elementType, std::optional<int64_t> rows,
                            int64_t depth, int64_t columns) {
  return target.hasSeparateAdders() && target.getVectorRegisterCount() >= 32 &&
         elementType.isF32() && rows.value_or(INT64_MAX) >= tune("PM", 16) && depth >= 64 &&
         columns >= 64 && depth * columns >= tune("PKN", 8192);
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

void cpu::switchToPairSums(ContractionOp op, ArrayRef<float> weights) {
  ArrayRef<int64_t> shape = getTensorType(op.getPanels()).getShape();
  int64_t depth = shape[2], width = shape[3], paddedDepth = llvm::alignTo(depth, 3);
  int64_t blockDepth = chooseBlockDepth(depth), blockCount = llvm::divideCeil(depth, blockDepth);
  NewWeights scaled({shape[0], shape[1], paddedDepth, width});
  NewWeights terms({shape[0], shape[1], blockCount, kColumnTermCount, width});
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

/// A power of two near the root of `square`, and its inverse. Both are normal numbers.
static std::pair<Value, Value> getScale(KernelBuilder &b, Value square) {
  constexpr int kMantissaBits = 23;
  auto integer = [&](int value) { return b.make<arith::ConstantIntOp>(value, 32); };
  Value bits = b.make<arith::BitcastOp>(b.getBuilder().getI32Type(), square);
  Value halfExponent = b.make<arith::AndIOp>(b.make<arith::ShRUIOp>(bits, integer(1)),
                                             integer(127 << kMantissaBits));
  Value scale = b.make<arith::AddIOp>(halfExponent, integer(64 << kMantissaBits));
  Value inverse = b.make<arith::SubIOp>(integer(190 << kMantissaBits), halfExponent);
  return {b.make<arith::BitcastOp>(square.getType(), scale),
          b.make<arith::BitcastOp>(square.getType(), inverse)};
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

Value PairSums::prepareBlock(Address source, Address target, int64_t count, Address terms) {
  int64_t runVectors = kRunLength / b.lanes;
  auto forEachRun = [&](ValueRange initial, function_ref<Values(Index, Values, Values)> body) {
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
  };

  Values squares = forEachRun(Values(runVectors, b.splat(0)), [&](Index, Values run, Values sums) {
    for (auto [sum, vector] : llvm::zip_equal(sums, run))
      sum = b.fma(vector, vector, sum);
    return sums;
  });
  while (squares.size() > 1)
    squares.front() = b.add(squares.front(), squares.pop_back_val());
  auto [scale, inverse] = getScale(b, b.sumLanes(squares.front()));

  auto factors = llvm::map_to_vector(llvm::seq(runVectors), [&](int64_t vector) {
    auto signs = llvm::map_to_vector(llvm::seq(vector * b.lanes, (vector + 1) * b.lanes), getSign);
    return b.multiply(b.splat(inverse), b.make<arith::ConstantOp>(
                                            DenseElementsAttr::get(b.vectorType, ArrayRef(signs))));
  });
  Values pairs = forEachRun(Values(2, b.splat(0)), [&](Index first, Values run, Values sums) {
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
  b.store(scale, terms + Scale);

  // How large the partial sums of `a0 a1` get, which each addition rounds.
  Value peak = b.make<math::SqrtOp>(b.greater(b.multiply(start, start), b.sumLanes(pairs[1])));
  Value bound = b.multiply(scale, b.fma(peak, b.scalar(std::sqrt(count) / 2), b.scalar(1)));
  return b.multiply(bound, bound);
}

void PairSums::prepareRow(Index row, Address source, Address target) {
  auto addBlock = [&](Index block, int64_t count, Value bound) {
    Index first = block * blockDepth;
    Address terms = rowTerms + (row * blockCount + block) * kRowTermCount;
    return b.add(bound, prepareBlock(source + first, target + first, count, terms));
  };
  Value bound = b.loop(depth / blockDepth, b.scalar(0), [&](Index block, ValueRange bound) {
                   return Values{addBlock(block, blockDepth, bound.front())};
                 }).front();
  if (depth % blockDepth != 0)
    bound = addBlock(blockCount - 1, depth % blockDepth, bound);
  b.store(bound, rowBounds + row);
}

Values PairSums::multiply(RegisterTile tile, const TileOperands &operands, Index firstRow,
                          Index panel, Index block) {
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
  // A lone row waits for its loads either way. It is also how a row is redone.
  Values sums =
      tile.rows == 1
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
