//===- Interpolation.h - Weights of the neighbours of a point -------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_INTERPOLATION_H
#define NGDIALECT_LIB_FORMATS_ONNX_INTERPOLATION_H

#include "OpEmitter.h"

namespace mlir::ng::onnx_import {

enum class Interpolation { Nearest, Linear, Cubic };

/// Also takes the names `bilinear` and `bicubic`.
Interpolation parseInterpolation(StringRef mode);

/// The distance from which on a linear or a cubic kernel is 0.
inline int64_t getRadius(Interpolation kind) { return kind == Interpolation::Cubic ? 2 : 1; }

/// A linear kernel, or Keys's cubic one with the parameter `a`, at signed `distances`.
Value getKernelWeights(OpEmitter &b, Interpolation kind, Value distances, double a);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_INTERPOLATION_H
