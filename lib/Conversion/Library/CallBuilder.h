//===- CallBuilder.h - What describing a library's call takes -------------===//

#ifndef NGDIALECT_LIB_CONVERSION_LIBRARY_CALLBUILDER_H
#define NGDIALECT_LIB_CONVERSION_LIBRARY_CALLBUILDER_H

#include "ngdialect/Dialect/GraphBuilder.h"
#include "ngdialect/Transforms/Fusion.h"

namespace mlir::ng {

/// For each of a library's dimensions, the axes of a tensor that it merges. None means a size of 1.
using Dimensions = SmallVector<SmallVector<int64_t>>;

Dimensions oneAxisEach(ArrayRef<int64_t> axes);

/// The product of some sizes, in which a dynamic one counts as `dynamicSize`.
double estimateSize(Value tensor, ArrayRef<int64_t> axes, double dynamicSize);

/// The base of what turns a group of ops into a LibraryCall. The format of its operands is in
/// lib/Runtime/StepOperand.h.
class CallBuilder {
protected:
  /// How a value of the group lies in a buffer. Axes of size 1 are left out.
  struct View {
    /// Whether the dimensions lie in this order, from the outermost one on.
    bool liesInOrder(ArrayRef<int64_t> order) const;

    Value buffer;
    Dimensions dimensions;
  };

  /// The other operand of an elementwise op on the result.
  struct SideOperand {
    View view;
    /// Whether it has one value for each element, and one for each channel. Both may hold.
    bool isWhole, isPerChannel;
  };

  /// Those of a product's operands and result: the batch axes, one each, then rows and columns.
  struct ProductDimensions {
    explicit ProductDimensions(DotOp op);
    Dimensions lhs, rhs, result;
  };

  explicit CallBuilder(ArrayRef<Operation *> group) : group(group) {}

  bool contains(Value value) const { return llvm::is_contained(group, value.getDefiningOp()); }
  /// Whether all tensors of `op` are ranked and have `elementType`, and none is known to be empty.
  static bool hasFilledTensors(Operation *op, Type elementType);
  /// The axes whose size may be other than 1.
  static SmallVector<int64_t> getRealAxes(Value tensor, ArrayRef<int64_t> axes);
  /// The axes of a tensor with its channels last, in the order batch, channels, space.
  static Dimensions getImageDimensions(int64_t rank);

  /// Looks through a transpose or a broadcast of the group.
  std::optional<View> findView(Value value, const Dimensions &dimensions) const;
  /// The view of a transpose's input in the buffer of its result.
  View findViewInResult(TransposeOp op, const Dimensions &dimensions) const;
  std::optional<SideOperand> findSideOperand(Value operand) const;

  llvm::json::Value describe(const View &view);
  bool addOperand(StringRef key, const std::optional<View> &view);
  /// Fails if the window has holes in its data, or crops it.
  bool addWindow(WindowAttr window, int64_t spatialRank, int64_t groups);

  ArrayRef<Operation *> group;
  LibraryCall call;
  Dimensions resultDimensions;
  /// The one of them that a bias runs along.
  int64_t channelDimension = 0;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_CONVERSION_LIBRARY_CALLBUILDER_H
