//===- Index.h - Index arithmetic in a generated kernel -------------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_INDEX_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_INDEX_H

#include "ngdialect/Dialect/SymbolicShapes.h"

namespace mlir::ng::gen {

/// A constant, plus perhaps an expression over a kernel's values. Nothing is built until an index
/// is used, so static sizes fold, and the same code serves dynamic ones.
class Index {
public:
  Index(int64_t constant = 0) : offset(constant) {}
  Index(AffineExpr expression) {
    expression = SymbolicShapes::normalize(expression);
    if (std::optional<int64_t> constant = getStaticSize(expression))
      offset = *constant;
    else
      variable = expression;
  }

  std::optional<int64_t> getConstant() const {
    return variable ? std::nullopt : std::optional(offset);
  }
  /// The two terms. The first is null in a constant.
  AffineExpr getVariable() const { return variable; }
  int64_t getOffset() const { return offset; }
  AffineExpr getExpr(MLIRContext *context) const {
    return variable ? variable + offset : getAffineConstantExpr(offset, context);
  }

  friend Index operator+(Index x, Index y) {
    Index sum = x.variable && y.variable ? Index(x.variable + y.variable) : x.variable ? x : y;
    sum.offset = (x.variable && y.variable ? sum.offset : 0) + x.offset + y.offset;
    return sum;
  }
  friend Index operator*(Index x, Index y) {
    if (x.variable && y.variable)
      return x.getExpr(x.variable.getContext()) * y.getExpr(x.variable.getContext());
    if (y.variable)
      std::swap(x, y);
    return (x.variable ? Index(x.variable * y.offset) : Index()) + x.offset * y.offset;
  }
  friend Index operator-(Index x, Index y) { return x + y * -1; }

private:
  AffineExpr variable;
  int64_t offset = 0;
};

using Indices = SmallVector<Index>;

inline Index multiplyAll(ArrayRef<Index> factors) {
  return llvm::accumulate(factors, Index(1), std::multiplies<>());
}

/// An element of a flat buffer.
struct Address {
  Value buffer;
  Index index;

  Address operator+(Index distance) const { return {buffer, index + distance}; }
};

} // namespace mlir::ng::gen

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_INDEX_H
