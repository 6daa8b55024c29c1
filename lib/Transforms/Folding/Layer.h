//===- Layer.h - A convolution or dot with its bias -----------------------===//

#ifndef NGDIALECT_LIB_TRANSFORMS_FOLDING_LAYER_H
#define NGDIALECT_LIB_TRANSFORMS_FOLDING_LAYER_H

#include "ngdialect/Dialect/GraphBuilder.h"

namespace mlir::ng {

/// The op that reads the elements of `tensor`, if there is just one. `tensor.dim` reads none.
Operation *getOnlyReader(Value tensor);

/// A convolution or a dot, called the anchor, with the `ng.add` of its bias if it has one. The
/// channels of a dot are the last axis of its right operand, and of its result.
class Layer {
public:
  /// The layer that starts at `anchor`, if that is one and has a static number of channels.
  static std::optional<Layer> startingAt(Operation *anchor);
  /// The layer that gives `result`.
  static std::optional<Layer> endingAt(Value result);

  Operation *getAnchor() const { return anchor; }
  Value getInput() const { return anchor->getOperand(0); }
  Value getWeights() const { return anchor->getOperand(1); }
  /// As `findChannelValues` gives it, or null.
  Value getBias() const { return bias; }
  Value getResult() const { return result; }

  int64_t getChannelAxis() const;
  int64_t getWeightsChannelAxis() const;
  int64_t getChannelCount() const;

  /// If `operand`, which has the result's shape, varies at most from channel to channel, returns
  /// where its values come from: a splat, or a tensor with one element or one for each channel.
  Value findChannelValues(Value operand) const;
  /// Turns such values into a vector.
  Value buildChannelVector(GraphBuilder &b, Value values) const;

  /// Whether the bias can be had anywhere in the anchor's block, so that it can move up.
  bool hasMovableBias() const;
  /// Builds a movable bias as a vector. No bias gives zeros that change nothing.
  Value buildMovedBias(GraphBuilder &b) const;

  /// Erases the layer's ops, so that they no longer count as readers. `value` precedes the anchor.
  void replaceWith(Value value, PatternRewriter &rewriter) const;

private:
  explicit Layer(Operation *anchor) : anchor(anchor), result(anchor->getResult(0)) {}

  static std::optional<Layer> withoutBias(Operation *anchor);

  Operation *anchor;
  Value bias;
  Value result;
};

/// Sorts layers whose anchors share a block.
void sortInBlockOrder(MutableArrayRef<Layer> layers);

/// The location of an op that stands for all of `layers`.
Location getFusedLocation(ArrayRef<Layer> layers);

/// Builds a copy of `op` on other operands, which give its one result this shape.
Value rebuild(GraphBuilder &b, Operation *op, ValueRange operands, ArrayRef<int64_t> shape);

/// Adds `vector` along one axis of `tensor`, in the form that back ends fuse.
Value addBias(GraphBuilder &b, Value tensor, Value vector, int64_t axis);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_TRANSFORMS_FOLDING_LAYER_H
