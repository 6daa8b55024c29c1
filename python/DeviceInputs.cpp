//===- DeviceInputs.cpp - Taking arrays on a GPU from other frameworks ----===//

#include "DeviceInputs.h"

#include "Errors.h"

using namespace ngdialect;
namespace nb = nanobind;

namespace {
/// PyTorch's `__dlpack__` and `from_dlpack` are written in Python, and take longer than a small
/// model does. These are the functions beneath them. They are never released.
struct Torch {
  nb::handle tensorType, toCapsule, fromCapsule, getCurrentStream;
};
} // namespace

/// Null unless the application has imported a PyTorch that has those functions.
static const Torch *findTorch() {
  static Torch torch;
  if (torch.tensorType)
    return &torch;
  nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "torch._C");
  constexpr std::array kNames = {"TensorBase", "_to_dlpack", "_from_dlpack",
                                 "_cuda_getCurrentRawStream"};
  if (!module || !llvm::all_of(kNames, [&](const char *name) { return nb::hasattr(module, name); }))
    return nullptr;
  auto get = [&](size_t name) { return nb::getattr(module, kNames[name]).release(); };
  torch = {get(0), get(1), get(2), get(3)};
  return &torch;
}

static const nb::dlpack::dltensor &getTensor(nb::handle capsule) {
  void *managed = PyCapsule_GetPointer(capsule.ptr(), dlpack::kCapsuleName);
  if (!managed)
    nb::raise_python_error();
  return static_cast<dlpack::ManagedTensor *>(managed)->tensor;
}

static bool isDense(const nb::dlpack::dltensor &tensor) {
  if (!tensor.strides || llvm::is_contained(Shape(tensor.shape, tensor.ndim), 0))
    return true;
  int64_t stride = 1;
  for (int axis = tensor.ndim; axis-- > 0; stride *= tensor.shape[axis])
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride)
      return false;
  return true;
}

void *DeviceInputs::getStream() const {
  return reinterpret_cast<void *>(stream.value_or(0) ? *stream : dlpack::kDefaultStream);
}

nb::object DeviceInputs::exportFromTorch(nb::handle tensor) {
  const Torch &torch = *findTorch();
  nb::object capsule = torch.toCapsule(tensor);
  if (getTensor(capsule).device.device_type != dlpack::kCuda)
    return {};
  if (!std::exchange(usesTorch, true))
    stream = nb::cast<uintptr_t>(torch.getCurrentStream(model.getDevicePosition()));
  // Torch reuses the copy's memory only for later work on this same stream.
  return isDense(getTensor(capsule)) ? capsule : torch.toCapsule(tensor.attr("contiguous")());
}

nb::object DeviceInputs::exportFromAny(nb::handle value) const {
  if (!nb::hasattr(value, "__dlpack_device__") ||
      int(nb::int_(nb::object(value.attr("__dlpack_device__")()[0]))) != dlpack::kCuda)
    return {};
  return value.attr("__dlpack__")(nb::arg("stream") = reinterpret_cast<uintptr_t>(getStream()));
}

std::optional<NgTensor> DeviceInputs::view(nb::object &value, const NgTensorInfo &info) {
  const Torch *torch = usesTorch || (!hasInputs && !stream) ? findTorch() : nullptr;
  bool isTorch =
      torch && PyType_IsSubtype(Py_TYPE(value.ptr()),
                                reinterpret_cast<PyTypeObject *>(torch->tensorType.ptr()));
  nb::object capsule = isTorch ? exportFromTorch(value) : exportFromAny(value);
  if (!capsule)
    return std::nullopt;
  hasInputs = true;
  const nb::dlpack::dltensor &tensor = getTensor(value = capsule);

  auto refuse = [&](const llvm::Twine &reason) {
    throw Exception(
        makeFileError(model.getName(), llvm::Twine("input '") + info.name + "' " + reason));
  };
  if (size_t(tensor.device.device_id) != model.getDevicePosition())
    refuse("is on GPU " + llvm::Twine(tensor.device.device_id) + ", but the model is on GPU " +
           llvm::Twine(model.getDevicePosition()));
  if (!isDense(tensor))
    refuse("is on the GPU, and so must be contiguous");
  std::optional<NgElementType> type = findElementTypeIf(
      [&](const ElementTraits &traits) { return dlpack::toDtype(traits) == tensor.dtype; });
  if (!type)
    refuse("must be " + formatType(info) + ", but has a dtype that no model takes");
  return NgTensor{*type, size_t(tensor.ndim), tensor.shape,
                  static_cast<const char *>(tensor.data) + tensor.byte_offset, true};
}

nb::object DeviceInputs::wrapResult(DeviceArray result) const {
  return usesTorch ? findTorch()->fromCapsule(result.toCapsule()) : nb::cast(std::move(result));
}
