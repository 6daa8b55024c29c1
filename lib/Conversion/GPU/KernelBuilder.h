//===- KernelBuilder.h - What a GPU's anchors are written in --------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_KERNELBUILDER_H
#define NGDIALECT_LIB_CONVERSION_GPU_KERNELBUILDER_H

#include "../Generator/CodeBuilder.h"
#include "Divisors.h"
#include "ThreadBlock.h"

#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::ng::simt {

using gen::Address, gen::Index, gen::Indices, gen::Values;

/// Builds the code of one thread. It reads and writes single elements, and leaves it to
/// `ng-gpu-widen-accesses` to merge neighbours.
class KernelBuilder : public gen::CodeBuilder {
public:
  /// The kernel computes in the element type of `anchor`, and writes what follows from it.
  KernelBuilder(GraphBuilder &builder, LoopEmitter &emitter, const GpuTarget &target, Value anchor,
                int64_t threadCount);
  ~KernelBuilder();

  const GpuTarget &target;
  ThreadBlock block;
  const Index thread = getIndex(block.threadId);
  const bool hasNarrowIndices = b.getBlock()->getParentOp()->hasAttr(kNarrowIndicesAttr);

  Value always() { return isEqual(0, 0); }
  /// Whether `index`, which is known to be below `bound`, is below `limit`.
  Value isBelow(Index index, Index limit, Index bound);
  /// The same, with `index` itself if it is, and else 0.
  std::pair<Value, Index> clamp(Index index, Index limit, Index bound);
  /// Builds `index` here, once, so that sums with it do not work it out again.
  Index pin(Index index);
  /// The position in `counts` of this block. The grid has a block for each.
  Indices locateBlock(ArrayRef<Index> counts, int64_t blocksPerCluster = 1);

  Address allocate(int64_t count) { return {block.allocate(count, elementType)}; }
  bool isAligned(Address address);
  Values load(Address address, int64_t count);
  void store(ValueRange elements, Address address);
  /// Zeros in place of `elements`, unless `condition` holds.
  Values keepIf(Value condition, ValueRange elements);
  /// Whether all are finite.
  Value areFinite(ValueRange elements);

  /// Neighbours along the last axis of `tensor`, with the ops that make them.
  Values read(Value tensor, ArrayRef<Index> first, int64_t count);
  /// The same, if it is seen as a matrix.
  Values read(Value tensor, Index row, Index column, int64_t count);

  /// Neighbours in the anchor's result. They are within it even if they are not to be written.
  struct Run {
    Index row, column;
    Values elements;
    Value isWritten;
  };
  /// Applies the fused ops, and stores the kernel's results. All reads come first.
  void write(ArrayRef<Run> runs);

private:
  Value anchor;
  Divisors divisors;
  Index blockCount;
  int64_t clusterSize = 1;
};

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_KERNELBUILDER_H
