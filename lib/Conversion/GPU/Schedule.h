//===- Schedule.h - How threads share a loop nest -------------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_SCHEDULE_H
#define NGDIALECT_LIB_CONVERSION_GPU_SCHEDULE_H

#include "ThreadBlock.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::ng::simt {

/// Loops, each directly within the one before.
using Nest = SmallVector<scf::ForOp>;

/// The plan for a kernel whose loops count from zero. One iteration of `outer` is a row.
struct Schedule {
  Schedule(func::FuncOp kernel, const GpuTarget &target);

  Nest outer;
  /// Within a row: the reductions whose terms may come in any order, and the loops over results.
  SmallVector<Nest> reductions;
  Nest inner;

  int64_t threadCount = 128;
  Team team;
  /// How many teams share a row's results. Each computes its reductions for itself.
  int64_t copies = 1;
  /// How many neighbouring rows a team takes in step.
  int64_t width = 1;

  /// If there are loads that run along an outer loop and across the last, that loop and the loads.
  scf::ForOp crossed;
  SmallVector<memref::LoadOp> crossingLoads;

private:
  void findCrossingLoads();
  void chooseTeam(Block &row, const GpuTarget &target);
};

/// The number of iterations, or a guess if it is dynamic.
int64_t estimateTrips(ArrayRef<scf::ForOp> loops);
/// Whether the number of iterations is a multiple of four.
bool hasWholeQuads(scf::ForOp loop);

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_SCHEDULE_H
