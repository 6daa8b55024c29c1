//===- Fusion.h - Grouping ops into kernels -------------------------------===//

#ifndef NGDIALECT_TRANSFORMS_FUSION_H
#define NGDIALECT_TRANSFORMS_FUSION_H

#include "ngdialect/Dialect/NgOps.h"

#include "llvm/Support/JSON.h"

namespace mlir::ng {

/// How to call a library for a group of ops.
struct LibraryCall {
  /// The address of `tensor`, or else the product of its sizes along `axes`. The tensor is a value
  /// that enters the group, or a result of its last op.
  struct Word {
    Value tensor;
    std::optional<SmallVector<int64_t>> axes;
  };

  llvm::json::Object description;
  SmallVector<Word> words;
};

/// The compiler's side of an NgLibrary.
class KernelLibrary {
public:
  virtual ~KernelLibrary() = default;

  /// The name that the runtime loads it by.
  virtual StringRef getName() const = 0;

  /// The call that computes the last op of `group`, if there is one. The ops are in program order.
  virtual std::optional<LibraryCall> describe(ArrayRef<Operation *> group) const = 0;
};

/// Wraps each op that `library` can run in a fusion, with as many of the transposes before it and
/// the elementwise ops after it as the library takes.
void fuseLibraryCalls(Operation *root, const KernelLibrary &library);

/// Replaces the last op of `group` by a fusion of copies of all, which are in program order, and
/// adds those that become unused to `erased`.
FusionOp createFusion(ArrayRef<Operation *> group, DenseSet<Operation *> &erased);

bool isSplatConstant(Operation *op);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_FUSION_H
