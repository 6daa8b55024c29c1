//===- KernelBuilder.h - What all anchors' kernels are written in ---------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H

#include "../../Generator/CodeBuilder.h"

#include "ngdialect/Conversion/CpuTarget.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ng::cpu {

using gen::Address, gen::Index, gen::Indices, gen::Values;

/// Adds work items, and arithmetic on whole registers.
class KernelBuilder : public gen::CodeBuilder {
public:
  /// The kernel computes in the element type of `anchor`, and writes what follows from it.
  KernelBuilder(GraphBuilder &builder, LoopEmitter &emitter, const CpuTarget &target, Value anchor);
  ~KernelBuilder();

  const CpuTarget &target;
  const VectorType vectorType;
  const int64_t lanes, elementBytes;
  /// Those of a cache line.
  const int64_t lineElements = NG_ALIGNMENT / elementBytes;

  //===--------------------------------------------------------------------===//
  // Control flow
  //===--------------------------------------------------------------------===//

  /// The kernel's outermost loop, over work items. They become a single one if `workPerItem`, in
  /// vector instructions, shows that a hand-off would cost more than it saves.
  void forEachItem(ArrayRef<Index> counts, Index workPerItem,
                   function_ref<void(ArrayRef<Index>)> body);
  /// Whether this thread has not just run the previous work item.
  Value startsRange();

  /// Visits `count` elements in whole vectors, and then in a part of one.
  Values forEachVector(Index count, ValueRange initial,
                       function_ref<Values(Index offset, Index laneCount, ValueRange)> body);
  void forEachVector(Index count, function_ref<void(Index offset, Index laneCount)> body);
  /// The same for a short body, which needs no loop if there are few vectors.
  void unrollVectors(int64_t count, function_ref<void(Index offset, Index laneCount)> body);
  static constexpr int64_t kMaxUnrolledVectors = 16;
  /// Runs `body` with the size of part number `part`, if `total` is cut into parts of `size`.
  void withPartSize(Index part, int64_t size, int64_t total, function_ref<void(int64_t)> body);

  //===--------------------------------------------------------------------===//
  // Memory. Lanes from `laneCount` on are not touched, and are read as zeros.
  //===--------------------------------------------------------------------===//

  /// Reserves scratch memory, by default of the kernel's element type.
  Address allocate(int64_t count, Type type = nullptr);

  Value load(Address address) { return load(address, lanes); }
  Value load(Address address, Index laneCount);
  /// Loads consecutive vectors.
  Values loadRow(Address address, int64_t vectorCount);
  /// Stores a scalar or a vector.
  void store(Value value, Address address) { store(value, address, lanes); }
  void store(Value value, Address address, Index laneCount);
  void storeRow(ValueRange vectors, Address address);
  /// Stores rows of `vectorCount` vectors, `pitch` apart.
  void storeRows(ValueRange vectors, int64_t vectorCount, Address address, int64_t pitch);
  /// Starts to bring a line into the second cache. The address need not be valid.
  void prefetch(Address address);
  /// Adds to the number of elements that a guard has made the kernel compute again.
  void countRedone(Index count);

  /// A vector along the last axis of `tensor`, seen as a matrix, with the ops that make it.
  Value read(Value tensor, Index row, Index column, Index laneCount);
  /// Prefetches a row of `tensor`, if it can be read straight from memory.
  void prefetchRow(Value tensor, Index row);
  /// Like `read`, for a tensor that follows from this `vector` of another anchor's result.
  Value derive(Value tensor, Value from, Value vector, Index row, Index column, Index laneCount);
  /// Applies the fused ops to a vector of the anchor's result, and stores the kernel's results.
  void write(Value vector, Index row, Index column, Index laneCount);
  /// The same for `count` elements in consecutive vectors.
  void writeRow(ValueRange vectors, Index row, Index column, int64_t count);
  /// Prefetches what `writeRow` will store, and the tensors of that size which it will read.
  void prefetchResults(Index row, Index column, int64_t count);

  //===--------------------------------------------------------------------===//
  // Arithmetic, on scalars or vectors
  //===--------------------------------------------------------------------===//

  Value splat(double value) { return splat(scalar(value)); }
  Value splat(Value scalar) { return make<vector::BroadcastOp>(vectorType, scalar); }
  /// An FMA that leaves its result in the register of `sum`. If a factor dies, LLVM would rather
  /// overwrite that and copy the result back, which takes all the gain from pair sums.
  Value accumulate(Value x, Value y, Value sum);
  VectorType getMaskType() { return VectorType::get(lanes, b.getI1Type()); }
  /// The lanes below `laneCount`, or null if those are all.
  Value getMask(Index laneCount);
  Value sumLanes(Value vector);
  /// The lane-wise sum of squares.
  Value sumSquares(ValueRange vectors);

private:
  /// Runs scalar code in lanes, at the positions in `shape` from `row` and `column` on.
  Value inLanes(ArrayRef<AffineExpr> shape, Index row, Index column, Index laneCount, Value from,
                Value vector, function_ref<Value(ArrayRef<AffineExpr>)> body);

  Value anchor;
  int64_t scratchBytes;
  bool isOneItem = false;
  /// Scalar code that has been widened. The emitter knows its values, so it stays until the end.
  SmallVector<Operation *> templates;
};

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H
