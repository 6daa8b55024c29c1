//===- MathFunctions.h - The math that GPUs have no instruction for -------===//

#ifndef NGDIALECT_LIB_CONVERSION_GPU_MATHFUNCTIONS_H
#define NGDIALECT_LIB_CONVERSION_GPU_MATHFUNCTIONS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ng::simt {

/// The name of an op's C function for `f64`, or an empty one if there is an instruction.
inline StringRef getMathFunctionName(Operation *op) {
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](arith::RemFOp) { return "fmod"; })
      .Case([](math::PowFOp) { return "pow"; })
      .Case<math::AcosOp, math::AsinOp, math::AtanOp, math::CosOp, math::CoshOp, math::ErfOp,
            math::ExpOp, math::LogOp, math::SinOp, math::SinhOp, math::TanOp, math::TanhOp>(
          [](auto op) { return op->getName().stripDialect(); })
      .Default(StringRef());
}

} // namespace mlir::ng::simt

#endif // NGDIALECT_LIB_CONVERSION_GPU_MATHFUNCTIONS_H
