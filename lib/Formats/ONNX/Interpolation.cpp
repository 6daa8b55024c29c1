//===- Interpolation.cpp - Weights of the neighbours of a point -----------===//

#include "Interpolation.h"

#include "Broadcasting.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

Interpolation onnx_import::parseInterpolation(StringRef mode) {
  if (mode == "linear" || mode == "bilinear")
    return Interpolation::Linear;
  if (mode == "cubic" || mode == "bicubic")
    return Interpolation::Cubic;
  require(mode == "nearest", "'{0}' is not a mode", mode);
  return Interpolation::Nearest;
}

Value onnx_import::getKernelWeights(OpEmitter &b, Interpolation kind, Value distances, double a) {
  distances = apply<MinimumOp>(b, apply<AbsOp>(b, distances), getRadius(kind));
  if (kind == Interpolation::Linear)
    return apply<SubtractOp>(b, 1, distances);
  auto evaluate = [&](std::array<double, 4> coefficients) {
    Value sum = b.splatLike(distances, coefficients.front());
    for (double coefficient : llvm::drop_begin(coefficients))
      sum = apply<AddOp>(b, apply<MultiplyOp>(b, sum, distances), coefficient);
    return sum;
  };
  Value near = evaluate({a + 2, -(a + 3), 0, 1}), far = evaluate({a, -5 * a, 8 * a, -4 * a});
  return apply<SelectOp>(b, apply<LessOp>(b, distances, 1), near, far);
}
