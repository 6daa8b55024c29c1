//===- ShapeRules.h - An op's shapes, stated once -------------------------===//
//
// Each op states its result shapes and its requirements as affine expressions, in which a symbol
// stands for a size that is not known statically. A requirement on constants is decided on the
// spot, and any other is recorded. Each client then reads the statement in its own way: type
// inference keeps the constants, reification builds the expressions as IR, SymbolicShapes
// substitutes what it knows of the operands, and the interpreter substitutes numbers.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_DIALECT_SHAPERULES_H
#define NGDIALECT_DIALECT_SHAPERULES_H

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#include <optional>
#include <string>

namespace mlir::ng {

/// Far above any real tensor, and far enough below overflow for any byte count or offset.
constexpr int64_t kMaxElementCount = int64_t(1) << 48;

using SymbolicShape = SmallVector<AffineExpr>;

/// What a symbol stands for: an axis of a tensor, or an index value itself.
struct SizeSource {
  Value value;
  std::optional<int64_t> axis;
};

/// `lhs == rhs`, or `lhs <= rhs`.
struct SizeRequirement {
  AffineExpr lhs, rhs;
  bool atMost = false;
  /// Says what is wrong, with a `{}` for each side's value.
  std::string message;

  bool holds(int64_t lhsValue, int64_t rhsValue) const {
    return atMost ? lhsValue <= rhsValue : lhsValue == rhsValue;
  }
};

/// Puts two values in place of the `{}`s of a SizeRequirement's message.
std::string formatSizeMessage(StringRef message, int64_t lhs, int64_t rhs);

/// The size as a number, if it is one.
std::optional<int64_t> getStaticSize(AffineExpr size);

/// The number of elements in `shape`.
AffineExpr getElementCount(ArrayRef<AffineExpr> shape, MLIRContext *context);

class ShapeRules {
public:
  struct Result {
    /// Absent if the rank is unknown.
    std::optional<SymbolicShape> shape;
    Type elementType;
  };

  explicit ShapeRules(MLIRContext *context) : context(context) {}

  //===--------------------------------------------------------------------===//
  // For clients
  //===--------------------------------------------------------------------===//

  /// Reads the rules of an op with ShapeRulesOpInterface. What the op's result types say beyond
  /// its operands becomes a requirement.
  LogicalResult read(Operation *op);

  ArrayRef<Result> getResults() const { return results; }
  /// The requirements that only actual sizes can decide.
  ArrayRef<SizeRequirement> getRequirements() const { return requirements; }
  /// What each symbol stands for, by its position.
  ArrayRef<SizeSource> getSources() const { return sources; }
  /// The first broken rule, or an empty string.
  StringRef getError() const { return error; }

  /// Appends the result types, or reports the error at `loc`.
  LogicalResult getResultTypes(StringRef opName, std::optional<Location> loc,
                               SmallVectorImpl<Type> &types) const;

  //===--------------------------------------------------------------------===//
  // For ops. Only the first error is kept, so rules may go on after one where that is safe.
  //===--------------------------------------------------------------------===//

  MLIRContext *getContext() const { return context; }
  AffineExpr getSize(int64_t size) const { return getAffineConstantExpr(size, context); }

  /// The shape of `tensor`, unless its rank is unknown.
  std::optional<SymbolicShape> getShape(Value tensor);
  /// The shape of an operand that must have `rank` axes. It has that many even after an error.
  SymbolicShape getShape(Value tensor, int64_t rank, StringRef name);
  /// A list of sizes or offsets, none of which may be negative.
  SymbolicShape getSizes(StringRef name, ArrayRef<int64_t> constants, ValueRange values = {});
  /// The element type that all of `tensors` must share.
  Type getElementType(ValueRange tensors);

  /// Requires two sizes to be equal, and returns the better known one.
  AffineExpr merge(AffineExpr lhs, AffineExpr rhs, const Twine &message);
  /// Requires `tensor` to have `shape`, and fills in there what its type knows better.
  void mergeInto(std::optional<SymbolicShape> &shape, Value tensor, StringRef name);
  void requireShape(Value tensor, ArrayRef<AffineExpr> shape, StringRef name);
  void requireAtMost(AffineExpr lhs, AffineExpr rhs, const Twine &message);

  /// Requires axes that ascend, and that lie within the rank if it is known.
  LogicalResult checkAxes(StringRef name, ArrayRef<int64_t> axes, std::optional<int64_t> rank);
  /// Requires `count` entries of at least `least`.
  LogicalResult checkList(StringRef name, ArrayRef<int64_t> list, int64_t count, int64_t least);

  LogicalResult fail(const Twine &message);
  /// Fails if any rule so far was broken.
  LogicalResult addResult(std::optional<SymbolicShape> shape, Type elementType);

private:
  AffineExpr getSymbol(Value value, std::optional<int64_t> axis);
  void require(AffineExpr lhs, AffineExpr rhs, bool atMost, const Twine &message);

  MLIRContext *context;
  SmallVector<Result, 1> results;
  SmallVector<SizeRequirement, 0> requirements;
  SmallVector<SizeSource> sources;
  std::string error;
};

/// The rank of a tensor, if it is known.
std::optional<int64_t> getKnownRank(Value tensor);

/// Whether the ranks of all operands are known, and with the second, those of the results too.
bool hasRankedOperands(Operation *op);
bool hasKnownRanks(Operation *op);

/// Whether the types could describe the same tensors.
bool areCompatibleTensors(TypeRange lhs, TypeRange rhs);

/// Builds `size` from `arith` ops, given a way to get the value of the symbol at a position.
OpFoldResult buildSize(OpBuilder &builder, Location loc, AffineExpr size,
                       function_ref<Value(unsigned)> getSymbol);

/// Implements ReifyRankedShapedTypeOpInterface.
LogicalResult reifyByShapeRules(Operation *op, OpBuilder &builder,
                                ReifiedRankedShapedTypeDims &shapes);

} // namespace mlir::ng

#endif // NGDIALECT_DIALECT_SHAPERULES_H
