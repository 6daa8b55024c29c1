//===- DeviceArray.cpp - Giving results on a GPU to other frameworks ------===//

#include "DeviceArray.h"

#include "Arrays.h"
#include "Errors.h"

using namespace ngdialect;
namespace nb = nanobind;

static void check(NgStatus status) {
  if (status != NG_OK)
    throw Exception(llvm::createStringError(llvm::Twine(ngGetLastError())));
}

DeviceArray::DeviceArray(DeviceResult result, const NgTensor &tensor, int device)
    : contents(std::make_shared<Contents>(std::move(result), tensor.type,
                                          const_cast<void *>(tensor.data), device)) {
  contents->shape.assign(tensor.shape, tensor.shape + tensor.rank);
  contents->strides.assign(tensor.rank, 1);
  for (size_t axis = tensor.rank; axis-- > 1;)
    contents->strides[axis - 1] = contents->strides[axis] * tensor.shape[axis];
}

nb::tuple DeviceArray::getShape() const {
  nb::list sizes;
  for (int64_t size : contents->shape)
    sizes.append(size);
  return nb::tuple(sizes);
}

nb::object DeviceArray::copyToHost() const {
  size_t byteCount = *getByteCount(contents->type, contents->shape);
  ResultMemory memory;
  void *data = memory.allocate(byteCount);
  if (!data)
    throw std::bad_alloc();
  {
    nb::gil_scoped_release release;
    check(ngResultRead(contents->result.get(), data, byteCount));
  }
  return memory.releaseAsArray(
      {contents->type, contents->shape.size(), contents->shape.data(), data});
}

static void releaseUnlessTaken(PyObject *capsule) {
  if (!PyCapsule_IsValid(capsule, dlpack::kCapsuleName))
    return;
  auto *managed =
      static_cast<dlpack::ManagedTensor *>(PyCapsule_GetPointer(capsule, dlpack::kCapsuleName));
  managed->release(managed);
}

nb::object DeviceArray::toCapsule() const {
  struct Export {
    dlpack::ManagedTensor managed;
    std::shared_ptr<Contents> contents;
  };
  auto *exported = new Export{{}, contents};
  exported->managed = {
      .tensor = {.data = contents->data,
                 .device = {dlpack::kCuda, contents->device},
                 .ndim = int32_t(contents->shape.size()),
                 .dtype = dlpack::toDtype(kElementTraits[contents->type]),
                 .shape = contents->shape.data(),
                 .strides = contents->strides.data()},
      .owner = exported,
      .release = [](dlpack::ManagedTensor *self) { delete static_cast<Export *>(self->owner); }};
  if (PyObject *capsule =
          PyCapsule_New(&exported->managed, dlpack::kCapsuleName, releaseUnlessTaken))
    return nb::steal(capsule);
  delete exported;
  nb::raise_python_error();
}

nb::object DeviceArray::share(std::optional<intptr_t> stream, nb::handle,
                              std::optional<std::pair<int, int>> device,
                              std::optional<bool> copy) const {
  if (copy.value_or(false) || device.value_or(getDevice()) != getDevice())
    throw nb::buffer_error("a DeviceArray is shared where it is; numpy() copies it to the host");
  if (stream != dlpack::kNoStream)
    check(ngResultShare(
        contents->result.get(),
        reinterpret_cast<void *>(stream.value_or(0) ? *stream : dlpack::kDefaultStream)));
  return toCapsule();
}
