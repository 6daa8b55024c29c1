//===- ResultPool.h - Results that stay on a device -----------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_RESULTPOOL_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_RESULTPOOL_H

#include "Queue.h"

#include <mutex>

namespace ngdialect {
class ResultPool;
} // namespace ngdialect

struct NgResult {
  bool contains(const void *address) const {
    return uintptr_t(address) - uintptr_t(memory.get()) < capacity;
  }

  size_t output, age;
  ngdialect::Device::Memory memory;
  size_t capacity = 0, byteCount = 0;
  /// Null while the result is in its pool.
  std::shared_ptr<ngdialect::ResultPool> pool;
  /// The stream that computes it, which is null for the context's own, and then those that read it.
  std::vector<void *> streams;
};

namespace ngdialect {

/// The memory of one context's results. Results go back to it from any thread, even after the
/// context has gone. It hands out the oldest first, so that a loop sees the same few addresses.
class ResultPool : public std::enable_shared_from_this<ResultPool> {
public:
  struct Recycle {
    void operator()(NgResult *result) const noexcept;
  };
  using Result = std::unique_ptr<NgResult, Recycle>;

  /// `queue` is the context's, and is still on its own stream.
  ResultPool(Queue &queue, size_t outputCount);

  // For the context.
  void setStream(void *next);
  Result acquire(size_t output, size_t byteCount);
  /// Waits for the queue, and never uses it again.
  void close() noexcept;

  // For a result's owner.
  void share(NgResult &result, void *reader);
  void read(const NgResult &result, void *target, size_t byteCount);

private:
  void recycle(std::unique_ptr<NgResult> result);
  void order(void *first, void *second) const;

  const Device &device;
  void *const ownStream;
  std::mutex mutex;
  /// Null once the pool is closed.
  Queue *queue;
  /// Where the context's work goes. All uses of an idle result come before what it is given next.
  void *stream = nullptr;
  /// A heap for each output.
  std::vector<std::vector<std::unique_ptr<NgResult>>> idle;
  size_t madeCount = 0;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_RESULTPOOL_H
