//===- Arrays.cpp - Between NumPy's arrays and the runtime's tensors ------===//
//
// This uses NumPy's own C API. nanobind's arrays go through DLPack and the buffer protocol, which
// takes longer than a small model does.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

#include "ngdialect/Runtime/TensorTypes.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

#include <cstring>

using namespace ngdialect;
namespace nb = nanobind;

static_assert(std::is_same_v<npy_intp, int64_t>, "shapes are shared, not converted");

/// Indexed by NgElementType, and never released.
static std::array<PyArray_Descr *, kElementTraits.size()> dtypes;

static nb::object stealOrRaise(PyObject *result) {
  if (!result)
    nb::raise_python_error();
  return nb::steal(result);
}

static PyArrayObject *asArray(nb::handle array) {
  return reinterpret_cast<PyArrayObject *>(array.ptr());
}

void ngdialect::importNumPy() {
  if (PyArray_ImportNumPyAPI() < 0)
    nb::raise_python_error();
  for (size_t type = 0; const ElementTraits &traits : kElementTraits) {
    nb::str code = nb::str("{:c}{}").format(int(traits.kind), traits.size);
    if (!PyArray_DescrConverter(code.ptr(), &dtypes[type++]))
      nb::raise_python_error();
  }
}

nb::object ngdialect::getDtype(NgElementType type) {
  return nb::borrow(reinterpret_cast<PyObject *>(dtypes[type]));
}

bool ngdialect::isArray(nb::handle value) { return PyArray_Check(value.ptr()); }

nb::object ngdialect::toDenseArray(nb::handle value) {
  nb::object source = nb::borrow(value);
  if (isArray(value)) {
    if (PyArray_ISCARRAY_RO(asArray(value)))
      return source;
  } else if (nb::hasattr(value, "__dlpack__")) {
    source = nb::module_::import_("numpy").attr("from_dlpack")(value);
  }
  return stealOrRaise(PyArray_FROM_OF(source.ptr(), NPY_ARRAY_IN_ARRAY | NPY_ARRAY_NOTSWAPPED));
}

std::optional<NgTensor> ngdialect::viewArray(nb::handle value) {
  PyArrayObject *array = asArray(value);
  std::optional<NgElementType> type =
      findElementType(ElementKind(PyArray_DESCR(array)->kind), PyArray_ITEMSIZE(array));
  if (!type)
    return std::nullopt;
  return NgTensor{*type, size_t(PyArray_NDIM(array)), PyArray_DIMS(array), PyArray_DATA(array)};
}

nb::object ngdialect::copyToArray(const NgTensor &tensor) {
  auto *dtype = reinterpret_cast<PyArray_Descr *>(getDtype(tensor.type).release().ptr());
  nb::object array = stealOrRaise(PyArray_Empty(tensor.rank, tensor.shape, dtype, /*fortran=*/0));
  std::memcpy(PyArray_DATA(asArray(array)), tensor.data, PyArray_NBYTES(asArray(array)));
  return array;
}

void *ResultMemory::allocate(size_t byteCount) {
  // aligned_alloc would miss the allocator's fast path for small blocks.
  size_t space = byteCount + NG_ALIGNMENT;
  block.reset(std::malloc(space));
  void *start = block.get();
  return start ? std::align(NG_ALIGNMENT, byteCount, start, space) : nullptr;
}

nb::object ResultMemory::releaseAsArray(const NgTensor &tensor) {
  nb::capsule owner(block.release(), [](void *block) noexcept { std::free(block); });
  // Both of these calls take over a reference.
  auto *dtype = reinterpret_cast<PyArray_Descr *>(getDtype(tensor.type).release().ptr());
  nb::object array = stealOrRaise(
      PyArray_NewFromDescr(&PyArray_Type, dtype, tensor.rank, tensor.shape, /*strides=*/nullptr,
                           const_cast<void *>(tensor.data), NPY_ARRAY_CARRAY, /*obj=*/nullptr));
  if (PyArray_SetBaseObject(asArray(array), owner.release().ptr()) < 0)
    nb::raise_python_error();
  return array;
}
