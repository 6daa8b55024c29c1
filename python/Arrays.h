//===- Arrays.h - Between NumPy's arrays and the runtime's tensors --------===//

#ifndef NGDIALECT_PYTHON_ARRAYS_H
#define NGDIALECT_PYTHON_ARRAYS_H

#include "ngdialect/Runtime/Runtime.h"

#include <nanobind/nanobind.h>

#include <cstdlib>
#include <memory>
#include <optional>

namespace ngdialect {

/// Must come before the rest of this file.
void importNumPy();

nanobind::object getDtype(NgElementType type);

bool isArray(nanobind::handle value);

/// Returns `value` as a NumPy array that is dense, aligned and in native byte order. It copies only
/// what is not so already, and never changes the element type.
nanobind::object toDenseArray(nanobind::handle value);

/// Views the result of toDenseArray, unless no model takes its element type.
std::optional<NgTensor> viewArray(nanobind::handle array);

nanobind::object copyToArray(const NgTensor &tensor);

/// Memory for a result, which can be allocated without the GIL.
class ResultMemory {
public:
  /// Returns memory aligned to NG_ALIGNMENT, or null.
  void *allocate(size_t byteCount);

  /// Hands the memory over to a new array of `tensor`, which lies in it.
  nanobind::object releaseAsArray(const NgTensor &tensor);

private:
  std::unique_ptr<void, void (*)(void *)> block = {nullptr, std::free};
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_ARRAYS_H
