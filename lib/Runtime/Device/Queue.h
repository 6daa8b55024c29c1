//===- Queue.h - Ordered work on a device ---------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_QUEUE_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_QUEUE_H

#include "../MemorySpace.h"
#include "Device.h"

#include <vector>

namespace ngdialect {

/// It serves one thread at a time. What it inherits enters the device by itself, and the rest needs
/// a Device::Scope.
class Queue final : public MemorySpace {
public:
  explicit Queue(const Device &device, void *program = nullptr, bool isTimed = false);
  Queue(const Queue &) = delete;
  ~Queue() override;

  char *allocate(size_t byteCount) override { return device.allocate(byteCount).release(); }
  void release(char *memory) noexcept override;
  void copy(void *target, const void *source, size_t byteCount) override;
  void fill(void *target, unsigned char byte, size_t byteCount) override;
  void write(void *target, const void *source, size_t byteCount) override;
  void read(void *target, const void *source, size_t byteCount) override;

  /// Calls one of the driver's functions on queues.
  template <typename Function, typename... Arguments>
  auto call(Function *NgDevice::*function, Arguments... arguments) {
    return callModule(NG_RUN_FAILED, device.driver.*function, handle, arguments...);
  }

  /// These use the host's memory until the next `wait`, or an upload until `finishUploads`.
  void upload(void *target, const void *source, size_t byteCount);
  void download(void *target, const void *source, size_t byteCount);
  void finishUploads();
  void wait();
  /// Waits, when there is no one to tell of a failure.
  void drain() noexcept;

  /// Null if the device has no streams.
  void *getStream() const {
    return device.driver.getStream ? device.driver.getStream(handle) : nullptr;
  }

  const Device &device;

private:
  struct Download {
    void *target;
    const char *staged;
    size_t byteCount;
  };

  /// Staging memory that is free until the next `wait`, or null if the copy is to be direct.
  char *stage(size_t byteCount);

  void *handle;
  char *staging = nullptr;
  size_t stagedCount = 0;
  std::vector<Download> downloads;
  bool readsHost = false;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_QUEUE_H
