//===- WarpProduct.cpp - One warp's part of a matrix product --------------===//
//
// A tensor core multiplies numbers of 11 bits. With x = xh + xl, where xh has those bits,
//
//   x y = xh yh + xl yh + xh yl + xl yl,
//
// and the last term is below the rounding of f32. Tensor cores add by truncating, so they sum only
// one step, and the running total is kept with ordinary additions.
//
//===----------------------------------------------------------------------===//

#include "WarpProduct.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::simt;

constexpr int64_t kGroupCount = 8, kGroupSize = 4;

WarpProduct::WarpProduct(KernelBuilder &b, Method method, int64_t rows, int64_t columns,
                         Index firstRow, Index firstColumn)
    : b(b), method(method), rows(rows), columns(columns), firstRow(firstRow),
      firstColumn(firstColumn), group(b.remainder(b.divide(b.thread, kGroupSize), kGroupCount)),
      member(b.remainder(b.thread, kGroupSize)) {}

void WarpProduct::forEachRun(ValueRange sums,
                             function_ref<void(Index, Index, ValueRange)> body) const {
  int64_t length = method == Method::Direct ? 1 : 2;
  for (int64_t row = 0; row < rows; row += kGroupCount)
    for (int64_t column = 0; column < columns; column += kGroupSize * length) {
      body(firstRow + group + row, firstColumn + member * length + column, sums.take_front(length));
      sums = sums.drop_front(length);
    }
}

/// Groups of `width` numbers as vectors, unless that is 1.
static Values pack(KernelBuilder &b, ValueRange numbers, int64_t width) {
  if (width == 1)
    return numbers;
  Values vectors;
  for (; !numbers.empty(); numbers = numbers.drop_front(width))
    vectors.push_back(b.make<vector::FromElementsOp>(VectorType::get(width, b.elementType),
                                                     numbers.take_front(width)));
  return vectors;
}

static Values unpack(KernelBuilder &b, ValueRange vectors, int64_t width) {
  if (width == 1)
    return vectors;
  Values numbers;
  for (Value packed : vectors)
    for (int64_t lane : llvm::seq(width))
      numbers.push_back(b.make<vector::ExtractOp>(packed, lane));
  return numbers;
}

void WarpProduct::stepDirectly(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs,
                               Index rhsStep, Values &sums) const {
  // A GPU's compiler takes vectors apart again, but an OpenCL device may be a CPU.
  int64_t width = b.target.isCuda() ? 1 : std::gcd(columns / kGroupSize, 8);
  Values packed = pack(b, sums, width);
  for (int64_t offset = 0; offset < kStepDepth; offset += kQuad) {
    SmallVector<Values> left, right;
    for (int64_t row = 0; row < rows; row += kGroupCount)
      left.push_back(b.load(lhs.at(firstRow + group + row, lhsStep, offset), kQuad));
    for (int64_t column = 0; column < columns; column += kGroupSize)
      right.push_back(b.load(rhs.at(firstColumn + member + column, rhsStep, offset), kQuad));
    for (int64_t k : llvm::seq(kQuad)) {
      Values ys = pack(b, llvm::map_to_vector(right, [&](const Values &y) { return y[k]; }), width);
      Value *sum = packed.begin();
      for (const Values &x : left) {
        Value repeated = pack(b, Values(width, x[k]), width).front();
        for (Value y : ys) {
          *sum = b.fma(repeated, y, *sum);
          ++sum;
        }
      }
    }
  }
  sums = unpack(b, packed, width);
}

namespace {
/// The registers that hold four neighbouring factors.
struct Parts {
  Values high, low;
};
} // namespace

static Parts split(KernelBuilder &b, ValueRange factors) {
  Type word = b.getBuilder().getI32Type();
  Parts parts;
  for (Value x : factors) {
    // Veltkamp's splitting, which runs on the units that are idle otherwise.
    constexpr double kShift = 1 << 13;
    Value high = b.fma(x, b.scalar(-kShift), b.fma(x, b.scalar(kShift), x));
    parts.high.push_back(b.make<arith::BitcastOp>(word, high));
    parts.low.push_back(b.make<arith::BitcastOp>(word, b.subtract(x, high)));
  }
  return parts;
}

/// Adds a whole step to the four sums of a 16x8 tile. The order along the summed axis is free, so
/// each thread supplies the four neighbours that it has loaded.
static void multiply(KernelBuilder &b, ValueRange upper, ValueRange lower, ValueRange right,
                     Values &sums) {
  auto resultType = LLVM::LLVMStructType::getLiteral(b.elementType.getContext(),
                                                     SmallVector<Type>(4, b.elementType));
  for (size_t k : {0, 2}) {
    Value result =
        b.make<NVVM::MmaOp>(resultType, ValueRange{upper[k], lower[k], upper[k + 1], lower[k + 1]},
                            right.slice(k, 2), sums, ArrayRef<int64_t>{16, 8, 8}, std::nullopt,
                            std::nullopt, std::array{NVVM::MMATypes::tf32, NVVM::MMATypes::tf32},
                            std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
    for (auto [position, sum] : llvm::enumerate(sums))
      sum = b.make<LLVM::ExtractValueOp>(result, int64_t(position));
  }
}

void WarpProduct::stepOnTensorCores(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs,
                                    Index rhsStep, Values &sums) const {
  bool isSplit = method == Method::Split;
  auto loadParts = [&](const SharedTile &tile, Index row, Index step) {
    return split(b, b.load(tile.at(row + group, step, member * kQuad), kQuad));
  };
  SmallVector<Parts> right;
  for (int64_t column = 0; column < columns; column += kGroupCount)
    right.push_back(loadParts(rhs, firstColumn + column, rhsStep));
  size_t sumsPerRow = 2 * right.size();
  for (int64_t row = 0; row < rows; row += 2 * kGroupCount) {
    Parts upper = loadParts(lhs, firstRow + row, lhsStep);
    Parts lower = loadParts(lhs, firstRow + row + kGroupCount, lhsStep);
    for (auto [number, column] : llvm::enumerate(right)) {
      Value *first = &sums[row / kGroupCount * sumsPerRow + 2 * number];
      std::array places{first, first + 1, first + sumsPerRow, first + sumsPerRow + 1};
      Values tile =
          llvm::map_to_vector(places, [&](Value *sum) { return isSplit ? b.scalar(0) : *sum; });
      if (isSplit) {
        multiply(b, upper.low, lower.low, column.high, tile);
        multiply(b, upper.high, lower.high, column.low, tile);
      }
      multiply(b, upper.high, lower.high, column.high, tile);
      for (auto [sum, part] : llvm::zip_equal(places, tile))
        *sum = isSplit ? b.add(*sum, part) : part;
    }
  }
}

Values WarpProduct::step(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs, Index rhsStep,
                         ValueRange sums) const {
  Values next = sums;
  method == Method::Direct ? stepDirectly(lhs, lhsStep, rhs, rhsStep, next)
                           : stepOnTensorCores(lhs, lhsStep, rhs, rhsStep, next);
  return next;
}
