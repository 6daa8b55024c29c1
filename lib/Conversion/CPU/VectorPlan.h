//===- VectorPlan.h - Which loops to vectorize ----------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_VECTORPLAN_H
#define NGDIALECT_LIB_CONVERSION_CPU_VECTORPLAN_H

#include "../Generator/Loops.h"

#include "ngdialect/Conversion/CpuTarget.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ng {

/// How the values in a loop differ between iterations that run side by side in vector lanes.
class LaneAnalysis {
public:
  explicit LaneAnalysis(scf::ForOp loop);

  /// The constant step from each lane to the next, if there is one. Only indices have any but 0.
  std::optional<int64_t> getStride(Value value) const { return strides.lookup_or(value, 0); }
  bool isUniform(Value value) const { return getStride(value) == 0; }

private:
  void analyze(Block &block, bool isMasked);
  std::optional<int64_t> computeStride(Operation &op, bool isMasked);

  DenseMap<Value, std::optional<int64_t>> strides;
};

/// Whether one wide load and a shuffle can read lanes that lie `stride` apart.
inline bool isShortStride(std::optional<int64_t> stride) {
  return stride == -1 || (stride >= 2 && stride <= 4);
}

/// The most lanes, and the most iterations, that are transposed at once.
constexpr int64_t kMaxBlockSize = 16;

/// If `inner` ends with a store that is contiguous along it and not along `lanes`, that store. A
/// block of its iterations is then transposed in registers, and needs no scatter.
memref::StoreOp getTransposingStore(scf::ForOp inner, const LaneAnalysis &lanes);

/// The cheapest way to run a kernel, by a rough count of instructions.
class VectorPlan {
public:
  VectorPlan(Block &kernel, const CpuTarget &target);

  /// How many iterations run at once. At most one loop around any op has more than 1.
  int64_t getLaneCount(scf::ForOp loop) const { return choices.at(loop).laneCount; }
  /// The cost of one iteration.
  double getIterationCost(scf::ForOp loop) const { return choices.at(loop).iterationCost; }

private:
  struct Choice {
    int64_t laneCount = 1;
    double iterationCost = 0;
  };

  /// Chooses for the loops in `block`, and returns its cost.
  double plan(Block &block);
  double plan(scf::ForOp loop);

  const CpuTarget &target;
  DenseMap<Operation *, Choice> choices;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_CPU_VECTORPLAN_H
