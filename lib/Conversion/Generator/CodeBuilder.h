//===- CodeBuilder.h - What generated kernels are written in --------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_CODEBUILDER_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_CODEBUILDER_H

#include "Index.h"
#include "LoopEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::ng::gen {

using Values = SmallVector<Value>;

/// Builds indices, control flow and arithmetic. Whatever is known at compile time folds: a loop of
/// one iteration is its body, and a branch on a constant is one of its sides.
class CodeBuilder {
public:
  CodeBuilder(GraphBuilder &builder, LoopEmitter &emitter, Type elementType);

  /// What the kernel computes in.
  const Type elementType;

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

  Values loop(Index count, ValueRange initial, function_ref<Values(Index, ValueRange)> body);
  void loop(Index count, function_ref<void(Index)> body);
  Values choose(Value condition, function_ref<Values()> onTrue, function_ref<Values()> onFalse);
  void when(Value condition, function_ref<void()> onTrue, function_ref<void()> onFalse = nullptr);

  //===--------------------------------------------------------------------===//
  // Elements
  //===--------------------------------------------------------------------===//

  /// Where `tensor` is, unless the kernel has to compute it.
  std::optional<Address> find(Value tensor);
  Value loadScalar(Address address);

  Value scalar(double value);
  Value add(Value x, Value y) { return make<arith::AddFOp>(x, y); }
  Value subtract(Value x, Value y) { return make<arith::SubFOp>(x, y); }
  Value multiply(Value x, Value y) { return make<arith::MulFOp>(x, y); }
  Value fma(Value x, Value y, Value addend) { return make<math::FmaOp>(x, y, addend); }
  Value isGreater(Value x, Value y) { return make<arith::CmpFOp>(arith::CmpFPredicate::OGT, x, y); }
  Value select(Value condition, Value x, Value y) {
    return b.createOrFold<arith::SelectOp>(condition, x, y);
  }
  /// Gives `y` if either is NaN.
  Value greater(Value x, Value y) { return select(isGreater(x, y), x, y); }

protected:
  /// The position in `shape`, seen as a matrix, of a row and a column.
  Position locate(ArrayRef<AffineExpr> shape, Index row, Index column);

  GraphBuilder &b;
  LoopEmitter &emitter;

private:
  template <typename Op>
  Index combine(Index x, Index y) {
    return getIndex(b.createOrFold<Op>(getValue(x), getValue(y)));
  }
  Value compare(arith::CmpIPredicate predicate, Index x, Index y) {
    return b.createOrFold<arith::CmpIOp>(predicate, getValue(x), getValue(y));
  }
};

} // namespace mlir::ng::gen

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_CODEBUILDER_H
