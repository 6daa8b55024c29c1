//===- Window.h - How a node moves a window over its spatial axes ---------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_WINDOW_H
#define NGDIALECT_LIB_FORMATS_ONNX_WINDOW_H

#include "Node.h"

namespace mlir::ng::onnx_import {

/// A window along one spatial axis.
struct SpatialAxis {
  AffineExpr inputSize, kernelSize;
  WindowAxis movement;

  AffineExpr getSpan() const { return (kernelSize - 1) * movement.dilation + 1; }
  /// How many positions the window takes.
  AffineExpr getOutputSize() const {
    return (inputSize + (movement.padBelow + movement.padAbove) - getSpan())
               .floorDiv(movement.stride) +
           1;
  }
};

using Window = SmallVector<SpatialAxis>;

/// A node's window with its explicit padding, over axes of `sizes`.
Window readWindow(Node &node, ArrayRef<AffineExpr> sizes, ArrayRef<AffineExpr> kernel);

/// For each axis, a matrix of the positions that the window covers, which may lie in the padding.
/// It has a row for each element of the kernel, and a column for each position of the window.
Values getCoveredPositions(OpEmitter &b, ArrayRef<SpatialAxis> window);

/// Where in the input the maximum of each window lies, as MaxPool's second output says it.
Value locateMaxima(OpEmitter &b, Node &node, ArrayRef<SpatialAxis> window, Value maxima);

/// The sizes after those of the batch and the channels.
inline SymbolicShape getSpatialShape(OpEmitter &b, Value tensor) {
  return SymbolicShape(ArrayRef<AffineExpr>(b.getShape(tensor)).drop_front(2));
}

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_WINDOW_H
