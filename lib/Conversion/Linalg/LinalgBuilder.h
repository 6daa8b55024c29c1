//===- LinalgBuilder.h - What the lowerings to linalg share ---------------===//

#ifndef NGDIALECT_LIB_CONVERSION_LINALG_LINALGBUILDER_H
#define NGDIALECT_LIB_CONVERSION_LINALG_LINALGBUILDER_H

#include "ngdialect/Conversion/ToLinalg.h"
#include "ngdialect/Dialect/GraphBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ng {

/// Builds operations on the scalars of one ng element type, which says what a signless integer
/// means.
class ScalarBuilder : public ImplicitLocOpBuilder {
public:
  ScalarBuilder(Location loc, const OpBuilder &builder, Type elementType)
      : ImplicitLocOpBuilder(loc, builder), elementType(elementType) {}

  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return Op::create(*this, getLoc(), std::forward<Args>(args)...).getResult();
  }

  bool isFloat() const { return isa<FloatType>(elementType); }
  bool isUnsigned() const { return elementType.isUnsignedInteger() || elementType.isInteger(1); }
  Type getElementType() const { return elementType; }
  arith::AtomicRMWKind getReductionKind(Combiner combiner) const;

  /// The type in which arithmetic is done: `f32` for narrow floats, and else the storage type.
  Type getComputeType() const;
  Value toComputeType(Value stored);
  Value toStorageType(Value computed);

  // These take and give values of the compute type.
  Value constant(double value);
  Value select(Value condition, Value onTrue, Value onFalse);
  Value isEqual(Value lhs, Value rhs);
  Value isLess(Value lhs, Value rhs);
  /// One step of a scatter or of a running reduction.
  Value combine(Combiner combiner, Value total, Value element);
  /// Whether a top-k ranks one element, at its position along the axis, before another.
  Value precedes(bool largest, bool tiesToLast, Value element, Value position, Value other,
                 Value otherPosition);
  /// Converts as `ng.convert` does, to the compute type of `target`.
  Value convert(Value value, Type target);

private:
  Type elementType;
};

/// Builds the lowering of one op.
class LinalgBuilder : public GraphBuilder {
public:
  using Body = function_ref<SmallVector<Value>(OpBuilder &, ValueRange)>;

  LinalgBuilder(Operation *op, ValueRange operands, const TypeConverter &converter,
                const OpBuilder &builder)
      : GraphBuilder(op->getLoc(), builder), op(op), operands(operands), converter(converter) {}

  /// The lowered form of one of the op's operands.
  Value lookUp(Value operand);
  RankedTensorType getResultType(unsigned result = 0);
  Sizes getResultSizes(unsigned result = 0);

  /// The map from `loopCount` loops that picks those in `loops`.
  AffineMap getProjection(int64_t loopCount, ArrayRef<int64_t> loops);

  /// A `linalg.generic`. The loops that index the last map are parallel, and the others reduce.
  ValueRange generic(ValueRange inputs, ValueRange inits, ArrayRef<AffineMap> maps, Body body);

  /// The op's first result, with each element from `body`. `inputMaps` are over its axes.
  Value generate(ValueRange inputs, ArrayRef<AffineMap> inputMaps,
                 function_ref<Value(OpBuilder &, ValueRange)> body);

  /// A tensor full of `scalar`.
  Value fill(ArrayRef<OpFoldResult> shape, Value scalar);

private:
  Operation *op;
  ValueRange operands;
  const TypeConverter &converter;
};

/// Indices over the loops of a `linalg.generic`, as dimensions, and over `symbols`.
struct LoopIndices {
  SmallVector<AffineExpr> positions;
  SmallVector<Value> symbols;
};

/// In a `linalg.generic`, reads `tensor` as if it were dilated and padded by `axes`. `present` maps
/// an element, and `absent` stands for the rest.
Value buildPaddedRead(OpBuilder &builder, Location loc, Value tensor, ArrayRef<WindowAxis> axes,
                      const LoopIndices &where, Value absent,
                      function_ref<Value(OpBuilder &, Value)> present);

/// Registers functions that lower one kind of op each.
class LoweringTable {
public:
  using Lowering = std::function<SmallVector<Value>(Operation *, LinalgBuilder &)>;

  LoweringTable(const TypeConverter &converter, RewritePatternSet &patterns)
      : converter(converter), patterns(patterns) {}

  void add(StringRef opName, Lowering lowering);

  /// Adds `lowering` for each of `Ops`, or else for the op that it takes.
  template <typename... Ops, typename Result, typename Op>
  void add(Result (*lowering)(Op, LinalgBuilder &)) {
    Lowering erased = [lowering](Operation *op, LinalgBuilder &builder) {
      return SmallVector<Value>{lowering(cast<Op>(op), builder)};
    };
    if constexpr (sizeof...(Ops) == 0)
      add(Op::getOperationName(), erased);
    else
      (add(Ops::getOperationName(), erased), ...);
  }

private:
  const TypeConverter &converter;
  RewritePatternSet &patterns;
};

void addAccumulationLowerings(LoweringTable &table);
void addElementwiseLowerings(LoweringTable &table);
void addMovementLowerings(LoweringTable &table);
void addReductionLowerings(LoweringTable &table);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_LINALG_LINALGBUILDER_H
