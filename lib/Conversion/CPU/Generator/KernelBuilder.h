//===- KernelBuilder.h - What all anchors' kernels are written in ---------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H

#include "../LoopEmitter.h"
#include "Index.h"

#include "ngdialect/Conversion/CpuTarget.h"
#include "ngdialect/Runtime/ABI.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ng::cpu {

using Values = SmallVector<Value>;

/// Builds control flow and arithmetic on whole registers. Whatever is known at compile time folds:
/// a loop of one iteration is its body, and a branch on a constant is one of its sides.
class KernelBuilder {
public:
  /// The kernel computes in the element type of `anchor`, and writes what follows from it.
  KernelBuilder(GraphBuilder &builder, LoopEmitter &emitter, const CpuTarget &target, Value anchor);
  ~KernelBuilder();

  const CpuTarget &target;
  const VectorType vectorType;
  const int64_t lanes, elementBytes;
  /// Those of a cache line.
  const int64_t lineElements = NG_ALIGNMENT / elementBytes;

  GraphBuilder &getBuilder() { return b; }
  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return b.make<Op>(std::forward<Args>(args)...);
  }

  //===--------------------------------------------------------------------===//
  // Indices
  //===--------------------------------------------------------------------===//

  Value getValue(Index index);
  Index getIndex(Value value) { return emitter.getScopes().getExpr(value); }
  Indices getShape(Value tensor);

  Index minimum(Index x, Index y) { return combine<arith::MinSIOp>(x, y); }
  Index maximum(Index x, Index y) { return combine<arith::MaxSIOp>(x, y); }
  // These three take no negative numbers.
  Index divide(Index x, Index y);
  Index divideUp(Index x, Index y) { return divide(x + y - 1, y); }
  Index remainder(Index x, Index y) { return x - divide(x, y) * y; }
  /// The position of the element at `offset` in row-major order.
  Indices delinearize(Index offset, ArrayRef<Index> shape);

  Value isEqual(Index x, Index y) { return compare(arith::CmpIPredicate::eq, x, y); }
  Value isLess(Index x, Index y) { return compare(arith::CmpIPredicate::slt, x, y); }
  /// Whether `0 <= index < size`.
  Value isWithin(Index index, Index size) {
    return compare(arith::CmpIPredicate::ult, index, size);
  }
  Index select(Value condition, Index x, Index y) {
    return (x - y).getConstant() == 0 ? x : getIndex(select(condition, getValue(x), getValue(y)));
  }
  Value both(Value x, Value y) { return b.createOrFold<arith::AndIOp>(x, y); }
  Value either(Value x, Value y) { return b.createOrFold<arith::OrIOp>(x, y); }

  //===--------------------------------------------------------------------===//
  // Control flow
  //===--------------------------------------------------------------------===//

  /// The kernel's outermost loop, over work items. They become a single one if `workPerItem`, in
  /// vector instructions, shows that a hand-off would cost more than it saves.
  void forEachItem(ArrayRef<Index> counts, Index workPerItem,
                   function_ref<void(ArrayRef<Index>)> body);
  /// Whether this thread has not just run the previous work item.
  Value startsRange();

  Values loop(Index count, ValueRange initial, function_ref<Values(Index, ValueRange)> body);
  void loop(Index count, function_ref<void(Index)> body);
  Values choose(Value condition, function_ref<Values()> onTrue, function_ref<Values()> onFalse);
  void when(Value condition, function_ref<void()> onTrue, function_ref<void()> onFalse = nullptr);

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
  Address allocate(int64_t count, Type elementType = nullptr);
  /// Where `tensor` is, unless the kernel has to compute it.
  std::optional<Address> find(Value tensor);

  Value loadScalar(Address address);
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

  Value scalar(double value);
  Value splat(double value) { return splat(scalar(value)); }
  Value splat(Value scalar) { return make<vector::BroadcastOp>(vectorType, scalar); }
  Value add(Value x, Value y) { return make<arith::AddFOp>(x, y); }
  Value subtract(Value x, Value y) { return make<arith::SubFOp>(x, y); }
  Value multiply(Value x, Value y) { return make<arith::MulFOp>(x, y); }
  Value fma(Value x, Value y, Value addend) { return make<math::FmaOp>(x, y, addend); }
  /// An FMA that leaves its result in the register of `sum`. If a factor dies, LLVM would rather
  /// overwrite that and copy the result back, which takes all the gain from pair sums.
  Value accumulate(Value x, Value y, Value sum);
  Value isGreater(Value x, Value y) { return make<arith::CmpFOp>(arith::CmpFPredicate::OGT, x, y); }
  Value select(Value condition, Value x, Value y) {
    return b.createOrFold<arith::SelectOp>(condition, x, y);
  }
  /// Gives `y` if either is NaN.
  Value greater(Value x, Value y) { return select(isGreater(x, y), x, y); }
  VectorType getMaskType() { return VectorType::get(lanes, b.getI1Type()); }
  /// The lanes below `laneCount`, or null if those are all.
  Value getMask(Index laneCount);
  Value sumLanes(Value vector);
  /// The lane-wise sum of squares.
  Value sumSquares(ValueRange vectors);

private:
  template <typename Op>
  Index combine(Index x, Index y) {
    return getIndex(b.createOrFold<Op>(getValue(x), getValue(y)));
  }
  Value compare(arith::CmpIPredicate predicate, Index x, Index y) {
    return b.createOrFold<arith::CmpIOp>(predicate, getValue(x), getValue(y));
  }
  /// Runs scalar code in lanes, at the positions in `shape` from `row` and `column` on.
  Value inLanes(ArrayRef<AffineExpr> shape, Index row, Index column, Index laneCount, Value from,
                Value vector, function_ref<Value(ArrayRef<AffineExpr>)> body);

  GraphBuilder &b;
  LoopEmitter &emitter;
  Value anchor;
  int64_t scratchBytes;
  bool isOneItem = false;
  /// Scalar code that has been widened. The emitter knows its values, so it stays until the end.
  SmallVector<Operation *> templates;
};

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_KERNELBUILDER_H
