//===- Kernels.h - The table of functions that compute primitive ops ------===//

#ifndef NGDIALECT_LIB_INTERPRETER_KERNELS_H
#define NGDIALECT_LIB_INTERPRETER_KERNELS_H

#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Interpreter/Tensor.h"

#include <functional>

namespace mlir::ng {

/// The values that a kernel works on. They obey the op's shape rules.
struct KernelCall {
  /// The op's operands, in order, by kind.
  SmallVector<Tensor, 3> tensors;
  SmallVector<int64_t> indices;
  /// Allocated, and not all empty. The kernel fills each, or replaces it by one of the same type.
  SmallVector<Tensor, 2> results;

  Tensor &getResult() { return results.front(); }
};

/// `list`, with its dynamic entries taken from the first of `indices`.
inline SmallVector<int64_t> resolveList(ArrayRef<int64_t> list, ArrayRef<int64_t> indices) {
  const int64_t *index = indices.begin();
  return llvm::map_to_vector(
      list, [&](int64_t entry) { return ShapedType::isDynamic(entry) ? *index++ : entry; });
}

using Kernel = std::function<void(Operation *, KernelCall &)>;

class KernelTable {
public:
  /// Adds one kernel for all of `Ops`.
  template <typename... Ops>
  void addShared(const Kernel &kernel) {
    (kernels.try_emplace(TypeID::get<Ops>(), kernel), ...);
  }

  template <typename Op>
  void add(void (*kernel)(Op, KernelCall &)) {
    addShared<Op>([=](Operation *op, KernelCall &call) { kernel(cast<Op>(op), call); });
  }

  const Kernel *lookup(Operation *op) const {
    auto found = kernels.find(op->getName().getTypeID());
    return found == kernels.end() ? nullptr : &found->second;
  }

private:
  DenseMap<TypeID, Kernel> kernels;
};

void addAccumulationKernels(KernelTable &table);
void addElementwiseKernels(KernelTable &table);
void addMovementKernels(KernelTable &table);
void addReductionKernels(KernelTable &table);
void addWindowKernels(KernelTable &table);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_INTERPRETER_KERNELS_H
