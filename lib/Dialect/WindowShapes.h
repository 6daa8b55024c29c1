//===- WindowShapes.h - Shape rules of sliding windows --------------------===//

#ifndef NGDIALECT_LIB_DIALECT_WINDOWSHAPES_H
#define NGDIALECT_LIB_DIALECT_WINDOWSHAPES_H

#include "ngdialect/Dialect/NgOps.h"

namespace mlir::ng {

/// The shape of a convolution, unless both ranks are unknown or a rule is
/// broken.
std::optional<SymbolicShape> getConvolutionShape(Value input, Value filters, WindowAttr window,
                                                 int64_t groups, bool channelsLast,
                                                 ShapeRules &rules);

} // namespace mlir::ng

#endif // NGDIALECT_LIB_DIALECT_WINDOWSHAPES_H
