//===- Errors.h - Raising the driver's errors in Python -------------------===//

#ifndef NGDIALECT_PYTHON_ERRORS_H
#define NGDIALECT_PYTHON_ERRORS_H

#include "llvm/Support/Error.h"

#include <stdexcept>

namespace ngdialect {

/// Becomes `ngdialect.Error`.
struct Exception : std::runtime_error {
  explicit Exception(llvm::Error error) : runtime_error(llvm::toString(std::move(error))) {}
};

inline void throwIfFailed(llvm::Error error) {
  if (error)
    throw Exception(std::move(error));
}

template <typename T>
T valueOrThrow(llvm::Expected<T> result) {
  throwIfFailed(result.takeError());
  return std::move(*result);
}

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_ERRORS_H
