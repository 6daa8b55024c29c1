//===- DLPack.h - The protocol by which frameworks share arrays -----------===//

#ifndef NGDIALECT_PYTHON_DLPACK_H
#define NGDIALECT_PYTHON_DLPACK_H

#include "ngdialect/Runtime/TensorTypes.h"

#include <nanobind/ndarray.h>

namespace ngdialect::dlpack {

/// The unversioned form, which all frameworks give and take.
struct ManagedTensor {
  nanobind::dlpack::dltensor tensor;
  void *owner;
  void (*release)(ManagedTensor *self);
};
/// A consumer that takes the tensor over renames its capsule.
constexpr const char *kCapsuleName = "dltensor";

constexpr int kCuda = nanobind::device::cuda::value;
/// To DLPack and to the driver alike, this is the stream that CUDA's runtime calls 0.
constexpr intptr_t kDefaultStream = 1;
constexpr intptr_t kNoStream = -1;

inline nanobind::dlpack::dtype toDtype(const ElementTraits &traits) {
  using enum nanobind::dlpack::dtype_code;
  auto code = traits.kind == ElementKind::Bool       ? Bool
              : traits.kind == ElementKind::Signed   ? Int
              : traits.kind == ElementKind::Unsigned ? UInt
              : traits.kind == ElementKind::Float    ? Float
                                                     : Bfloat;
  return {uint8_t(code), uint8_t(8 * traits.size), 1};
}

} // namespace ngdialect::dlpack

#endif // NGDIALECT_PYTHON_DLPACK_H
