//===- DeviceInputs.h - A call's arrays on the GPU ------------------------===//

#ifndef NGDIALECT_PYTHON_DEVICEINPUTS_H
#define NGDIALECT_PYTHON_DEVICEINPUTS_H

#include "DeviceArray.h"

namespace ngdialect {

/// Takes one call's inputs through DLPack. The first decides the stream and the kind of the
/// results: a torch tensor gives torch's current stream and torch tensors, unless a stream has been
/// chosen.
class DeviceInputs {
public:
  DeviceInputs(const Model &model, std::optional<uintptr_t> stream)
      : model(model), stream(stream) {}

  /// Unless `value` is on the host, replaces it by what keeps the returned view valid.
  std::optional<NgTensor> view(nanobind::object &value, const NgTensorInfo &info);

  bool isEmpty() const { return !hasInputs; }
  void *getStream() const;
  nanobind::object wrapResult(DeviceArray result) const;

private:
  /// These give a capsule, or null for an array on the host.
  nanobind::object exportFromTorch(nanobind::handle tensor);
  nanobind::object exportFromAny(nanobind::handle value) const;

  const Model &model;
  std::optional<uintptr_t> stream;
  bool hasInputs = false, usesTorch = false;
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_DEVICEINPUTS_H
