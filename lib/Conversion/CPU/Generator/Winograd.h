//===- Winograd.h - Convolutions with fewer multiplications ---------------===//

#ifndef NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WINOGRAD_H
#define NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WINOGRAD_H

#include "ngdialect/Conversion/CpuTarget.h"
#include "ngdialect/Dialect/Gen/GenDialect.h"

namespace mlir::ng::cpu {

/// How a convolution is cut into square tiles of results.
struct WinogradTiling {
  /// The best, if a contraction with these operands and attributes gains from any.
  static std::optional<WinogradTiling> choose(Value input, ArrayRef<int64_t> sizes,
                                              WindowAttr window, int64_t groups, Value result);

  /// The same for a convolution of one group, with its channels last.
  static std::optional<WinogradTiling> choose(int64_t channels, ArrayRef<int64_t> sizes,
                                              ArrayRef<WindowAxis> axes, RankedTensorType result);

  /// How many of `vectors` of columns a panel should have.
  int64_t chooseVectors(const CpuTarget &target, int64_t vectors) const;

  /// 2 or 4.
  int64_t size;
  std::optional<int64_t> count;
};

/// Replaces a contraction whose panels are `weights`.
void switchToWinograd(gen::ContractionOp op, ArrayRef<float> weights, int64_t tileSize);

} // namespace mlir::ng::cpu

#endif // NGDIALECT_LIB_CONVERSION_CPU_GENERATOR_WINOGRAD_H
