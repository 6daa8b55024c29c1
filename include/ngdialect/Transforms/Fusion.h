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
  /// A value that enters the group, and whose buffer the result has to take over.
  Value overwritten;
};

/// The compiler's side of an NgLibrary.
class KernelLibrary {
public:
  virtual ~KernelLibrary() = default;

  /// The name that the runtime loads it by.
  virtual StringRef getName() const = 0;

  /// The call that computes the last op of `group`, if there is one. The ops are in program order.
  /// `canOverwrite` is asked of values that enter the group, and must not decide whether there is.
  virtual std::optional<LibraryCall> describe(ArrayRef<Operation *> group,
                                              function_ref<bool(Value)> canOverwrite) const = 0;

  bool canRun(ArrayRef<Operation *> group) const {
    return describe(group, [](Value) { return false; }).has_value();
  }
};

/// Wraps each op that `library` can run in a fusion, with as many of the transposes before it and
/// the elementwise ops after it as the library takes.
void fuseLibraryCalls(Operation *root, const KernelLibrary &library);

/// Puts a fusion of copies of `group`, whose ops are in program order, in place of the last. It
/// also gives the `extraResults`. Ops that become unused are erased, and added to `erased`.
FusionOp createFusion(ArrayRef<Operation *> group, ValueRange extraResults,
                      DenseSet<Operation *> &erased);

/// What a fusion does, such as `convolution, add, relu`.
std::string summarize(FusionOp fusion);

/// Turns each concat whose inputs cannot be views of its result into a chain of `ng.replace_slice`,
/// which kernels can end with. Also resolves sizes.
void splitConcats(Operation *root);

bool isSplatConstant(Operation *op);

/// Whether `op` adds to the end of a tensor that can grow in place: a growing state, or one that
/// an `scf.while` carries.
bool isAppend(ConcatOp op);

/// Whether a slice is one range of its input, and so needs no kernel.
bool isContiguous(SliceOp op);

/// Whether ascending `axes` are the last of `rank`, which a kernel's inner loops run along.
bool areTrailingAxes(ArrayRef<int64_t> axes, int64_t rank);

} // namespace mlir::ng

#endif // NGDIALECT_TRANSFORMS_FUSION_H
