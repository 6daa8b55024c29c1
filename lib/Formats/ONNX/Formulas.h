//===- Formulas.h - What several families of conversions share ------------===//
//
// Each function is defined in the file that its section names.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_FORMULAS_H
#define NGDIALECT_LIB_FORMATS_ONNX_FORMULAS_H

#include "Broadcasting.h"
#include "Node.h"

namespace mlir::ng::onnx_import {

// ActivationOps.cpp

struct ActivationParameters {
  double alpha = 0, beta = 0;
};
struct Activation {
  Value (*compute)(OpEmitter &, Value, ActivationParameters);
  /// Whether it takes neither parameter, `alpha`, or both.
  int parameterCount = 0;
  ActivationParameters parameters;
};
/// One of the functions that a recurrent layer can name, with its default parameters.
Activation findActivation(StringRef name);

// Einsum.cpp

Value importEinsum(OpEmitter &b, Node &node);

// ElementwiseOps.cpp

inline bool isFloat(Value tensor) { return isa<FloatType>(getElementType(tensor)); }
/// Converts `f16` and `bf16` to `f32`, for a formula that must round only once.
Value widen(OpEmitter &b, Value tensor);
/// `addend` may be null.
Value addIfGiven(OpEmitter &b, Value tensor, Value addend);

// IndexingOps.cpp

/// Whether `i64` positions lie outside an axis of `size`.
Value isOutside(OpEmitter &b, Value positions, AffineExpr size);
/// A tensor for each element of the last axis, of which there may be at most `limit`.
Values splitCoordinates(OpEmitter &b, Value indices, int64_t limit);
enum class OutOfRange { Unchecked, Skip };
/// Turns coordinates of `shape` along the first axes of `sizes`, of which negative ones count from
/// the end, into positions in those axes flattened. To skip a position, it becomes -1.
Value getFlatPositions(OpEmitter &b, ValueRange coordinates, ArrayRef<AffineExpr> shape,
                       ArrayRef<AffineExpr> sizes, OutOfRange outOfRange);

// NormalizationOps.cpp. These normalize the axes from `axis` on.

/// `bias` may be null.
Value normalizeLayer(OpEmitter &b, Value x, Value scale, Value bias, int64_t axis, double epsilon);
Value normalizeByPower(OpEmitter &b, Value x, Value scale, int64_t axis, double epsilon);

// PadOps.cpp

/// Pads one axis with a scalar. The amounts may be dynamic, and negative ones crop.
Value padAxis(OpEmitter &b, Value x, int64_t axis, AffineExpr below, AffineExpr above, Value value);
/// Maps any `i64` positions to those on an axis of `size` whose elements `mode` repeats there.
Value foldPositions(OpEmitter &b, Value positions, AffineExpr size, BorderMode mode);

// ProductOps.cpp

/// NumPy's `matmul`.
Value multiplyMatrices(OpEmitter &b, Value lhs, Value rhs);

// ReductionOps.cpp

/// The mean over the ascending `axes`, which are removed.
Value mean(OpEmitter &b, Value tensor, ArrayRef<int64_t> axes);
/// The same for the `p`-norm.
Value norm(OpEmitter &b, Value tensor, ArrayRef<int64_t> axes, int64_t p);
/// The `p`-norm over whatever `sum` adds up.
Value norm(OpEmitter &b, Value tensor, int64_t p, function_ref<Value(Value)> sum);

// ScatterOps.cpp

/// `ng.scatter` along the first axis of `rows`, for operands of any rank and element type.
Value scatterRows(OpEmitter &b, Value rows, Value positions, Value updates,
                  std::optional<Combiner> combiner);
/// Writes `update` into `cache` along `axis`. `positions` has a row for each entry of axis 0.
Value writeToCache(OpEmitter &b, Value cache, Value update, int64_t axis, Value positions);

// ShapeOps.cpp

enum class Repeat { WholeAxes, EachElement };
/// Repeats a tensor as often along each axis as `counts` says.
Value repeat(OpEmitter &b, Value tensor, ArrayRef<AffineExpr> counts, Repeat what);
Values splitAxis(OpEmitter &b, Value x, int64_t axis, ArrayRef<AffineExpr> sizes);

// WindowOps.cpp

/// Convolves as the node's attributes say.
Value convolve(OpEmitter &b, Node &node, Value x, Value filters);
/// `bias` may be null.
Value addChannelBias(OpEmitter &b, Value tensor, Value bias);

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_FORMULAS_H
