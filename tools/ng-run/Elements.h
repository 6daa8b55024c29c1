//===- Elements.h - Single elements of tensors of any type ----------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_ELEMENTS_H
#define NGDIALECT_TOOLS_NG_RUN_ELEMENTS_H

#include "ngdialect/Driver/Tensor.h"

namespace ngdialect {

/// Rounds integers beyond 2^53.
double getElement(const NgTensor &tensor, size_t index);

/// Gives an integer exactly, and a float to `digits` significant digits.
std::string formatElement(const NgTensor &tensor, size_t index, int digits);

/// Rounds `value` to a float type. For an integer type it must be in range.
void setElement(Tensor &tensor, size_t index, double value);

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_ELEMENTS_H
