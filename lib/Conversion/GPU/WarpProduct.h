//===- WarpProduct.h - One warp's part of a matrix product ----------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_WARPPRODUCT_H
#define NGDIALECT_LIB_CONVERSION_GPU_WARPPRODUCT_H

#include "KernelBuilder.h"

namespace mlir::ng::simt {

enum class Method {
  /// Fused multiply-adds.
  Direct,
  /// Tensor cores, on factors that are rounded to TF32.
  Tf32,
  /// The same, plus the products of what rounding left over. It is as accurate as `Direct`.
  Split,
};

/// How far a warp gets along the summed axis in one step.
constexpr int64_t kStepDepth = 16;

/// A factor in shared memory, with the summed axis last. It is laid out step by step, so that no
/// two threads' accesses meet in a bank.
struct SharedTile {
  static int64_t getPitch(Method method) { return kStepDepth + (method == Method::Direct ? 4 : 0); }
  static int64_t getStepSize(Method method, int64_t rows) {
    return llvm::alignTo(rows * getPitch(method), 32) + 16;
  }

  SharedTile() = default;
  SharedTile(KernelBuilder &b, Method method, int64_t rows, int64_t steps)
      : pitch(getPitch(method)), stepSize(getStepSize(method, rows)),
        start(b.allocate(steps * stepSize)) {}

  /// `offset` is within the step.
  Address at(Index row, Index step, Index offset) const {
    return start + (step * stepSize + row * pitch + offset);
  }

  int64_t pitch = 0, stepSize = 0;
  Address start;
};

/// The sums of `rows` rows of one factor with `columns` rows of another, spread over a warp's
/// registers. The sizes are multiples of 16 and of 8. Only tensor cores need the 32 threads of a
/// warp to be a subgroup.
class WarpProduct {
public:
  WarpProduct(KernelBuilder &b, Method method, int64_t rows, int64_t columns, Index firstRow,
              Index firstColumn);

  Values getZeros() const { return Values(rows * columns / kWarpSize, b.scalar(0)); }
  /// Adds one step of each factor. On tensor cores, a factor that is huge or infinite gives NaN.
  Values step(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs, Index rhsStep,
              ValueRange sums) const;

  /// Visits a thread's sums in their order, in runs along a row.
  void forEachRun(ValueRange sums,
                  function_ref<void(Index row, Index column, ValueRange)> body) const;

private:
  void stepDirectly(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs, Index rhsStep,
                    Values &sums) const;
  void stepOnTensorCores(const SharedTile &lhs, Index lhsStep, const SharedTile &rhs, Index rhsStep,
                         Values &sums) const;

  KernelBuilder &b;
  Method method;
  int64_t rows, columns;
  Index firstRow, firstColumn;
  /// A warp is eight groups of four threads.
  Index group, member;
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_WARPPRODUCT_H
