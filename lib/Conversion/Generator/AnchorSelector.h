//===- AnchorSelector.h - Hands contractions to a generator ---------------===//

#ifndef NGDIALECT_LIB_CONVERSION_GENERATOR_ANCHORSELECTOR_H
#define NGDIALECT_LIB_CONVERSION_GENERATOR_ANCHORSELECTOR_H

#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng::gen {

/// Replaces the `f32` and `f64` products and convolutions that a generator wants by its anchors.
class AnchorSelector {
public:
  virtual ~AnchorSelector() = default;

  void run(Operation *root) const;

protected:
  /// Those of an `ng_gen.contraction`, but for `matrices`, which is `[groups, depth, columns]`.
  struct Operands {
    Value input, matrices, init;
    ArrayRef<int64_t> sizes;
    WindowAttr window;
    int64_t batch;
  };

  virtual bool takes(Operation *op, int64_t depth, int64_t columns) const = 0;
  virtual bool takesDepthwise(Type type, int64_t groupSize, ArrayRef<int64_t> sizes,
                              ArrayRef<WindowAxis> axes) const = 0;
  /// Builds the contraction that stands for `op`.
  virtual Value contract(GraphBuilder &b, Operation *op, const Operands &operands) const = 0;

private:
  void select(DotOp op) const;
  void select(ConvolutionOp op) const;
  LogicalResult selectDepthwise(ConvolutionOp op) const;
};

/// Whether `op` is outside all fusions, and its tensors are `f32` or `f64`, ranked and not empty.
bool canBecomeAnchor(Operation *op);

/// `[groups, depth, columns]` becomes `[groups, panels, depth, width]`.
Value cutIntoPanels(GraphBuilder &b, Value matrices, int64_t width);

} // namespace mlir::ng::gen

#endif // NGDIALECT_LIB_CONVERSION_GENERATOR_ANCHORSELECTOR_H
