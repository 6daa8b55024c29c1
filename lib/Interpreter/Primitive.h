//===- Primitive.h - Evaluating one primitive op --------------------------===//

#ifndef NGDIALECT_LIB_INTERPRETER_PRIMITIVE_H
#define NGDIALECT_LIB_INTERPRETER_PRIMITIVE_H

#include "Kernels.h"

#include "llvm/Support/Error.h"

#include <variant>

namespace mlir::ng {

/// The value of a tensor, or of a scalar as an IntegerAttr or a FloatAttr.
using Datum = std::variant<Attribute, Tensor>;
using Data = SmallVector<Datum, 3>;

inline int64_t getIndex(const Datum &datum) {
  return cast<IntegerAttr>(std::get<Attribute>(datum)).getValue().getSExtValue();
}

/// An op's kernel, with the shape rules that guard it.
class Primitive {
public:
  /// Finds nothing unless `op` is a valid primitive on ranked tensors.
  static std::optional<Primitive> find(Operation *op);

  /// Throws `std::bad_alloc`.
  llvm::Expected<Data> run(Data operands) const;

private:
  Primitive(Operation *op, const Kernel &kernel)
      : op(op), kernel(&kernel), rules(op->getContext()) {}

  Operation *op;
  const Kernel *kernel;
  ShapeRules rules;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_INTERPRETER_PRIMITIVE_H
