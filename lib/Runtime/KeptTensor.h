//===- KeptTensor.h - A state that a context keeps between calls ----------===//

#ifndef NGDIALECT_LIB_RUNTIME_KEPTTENSOR_H
#define NGDIALECT_LIB_RUNTIME_KEPTTENSOR_H

#include "Buffer.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <vector>

namespace ngdialect {

/// A state's value. A call reads it and writes the next one, which takes its place only if the call
/// succeeds. The host program sees a growing state with its growing axis first.
class KeptTensor {
public:
  /// `info` gives the axes in the user's order.
  KeptTensor(const NgTensorInfo &info, std::optional<size_t> growingAxis, MemorySpace &space);

  /// `value` fits the state's type.
  void set(const NgTensor &value);
  /// A copy on the host that lasts until the next use of this function.
  NgTensor get();
  /// Makes it zeros, with a growing axis empty and other dynamic sizes 1.
  void reset();
  /// Gives a stored axis another size, if nothing has replaced the zeros since the last reset.
  void adoptSize(size_t axis, int64_t size);

  NgTensor getStored() const {
    return {info.type, shape.size(), shape.data(), current.getData(), !space.isHost()};
  }
  /// Memory for the next value, and how many of its bytes already hold the current one.
  std::pair<char *, size_t> provideNext(size_t byteCount);
  /// Takes the next value, which lies in that memory.
  void advance(const NgTensor &next);

private:
  size_t countBytes(Shape sizes) const;
  void fillWithZeros();
  /// Copies memory of the device to the host, where it lasts until the next use of this function.
  const char *download(const void *memory, size_t byteCount);

  const NgTensorInfo &info;
  std::optional<size_t> growingAxis;
  std::vector<int64_t> shape, copyShape;
  MemorySpace &space;
  Buffer current, spare;
  /// On the host.
  Buffer copy, downloaded;
  bool isZeros = true;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_KEPTTENSOR_H
