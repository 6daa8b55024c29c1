//===- DeviceArray.h - A result on a GPU ----------------------------------===//

#ifndef NGDIALECT_PYTHON_DEVICEARRAY_H
#define NGDIALECT_PYTHON_DEVICEARRAY_H

#include "DLPack.h"
#include "ngdialect/Driver/Model.h"

#include "llvm/ADT/SmallVector.h"

namespace ngdialect {

class DeviceArray {
public:
  /// `tensor` lies in `result`.
  DeviceArray(DeviceResult result, const NgTensor &tensor, int device);

  NgElementType getType() const { return contents->type; }
  nanobind::tuple getShape() const;
  std::pair<int, int> getDevice() const { return {dlpack::kCuda, contents->device}; }

  nanobind::object copyToHost() const;
  /// A capsule for use on the stream that computes the result.
  nanobind::object toCapsule() const;
  /// `__dlpack__`.
  nanobind::object share(std::optional<intptr_t> stream, nanobind::handle maxVersion,
                         std::optional<std::pair<int, int>> device, std::optional<bool> copy) const;

private:
  /// Capsules share it, and may be released without the GIL.
  struct Contents {
    DeviceResult result;
    NgElementType type;
    void *data;
    int device;
    llvm::SmallVector<int64_t, 6> shape, strides;
  };

  std::shared_ptr<Contents> contents;
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_DEVICEARRAY_H
