//===- ResultPool.cpp - Reusing results in the order of their streams -----===//

#include "ResultPool.h"

#include <algorithm>
#include <utility>

using namespace ngdialect;

static bool isYounger(const std::unique_ptr<NgResult> &a, const std::unique_ptr<NgResult> &b) {
  return a->age > b->age;
}

ResultPool::ResultPool(Queue &queue, size_t outputCount)
    : device(queue.device), ownStream(queue.getStream()), queue(&queue), idle(outputCount) {}

void ResultPool::order(void *first, void *second) const {
  if (first == second)
    return;
  Device::Scope scope(device);
  callModule(NG_RUN_FAILED, device.driver.orderStreams, device.handle, first ? first : ownStream,
             second ? second : ownStream);
}

void ResultPool::setStream(void *next) {
  if (next == stream)
    return;
  if (!device.hasStreams())
    throw Failure(NG_INVALID_ARGUMENT, device.info.name, " takes no stream");
  std::scoped_lock lock(mutex);
  queue->call(&NgDevice::setStream, next);
  stream = next;
}

ResultPool::Result ResultPool::acquire(size_t output, size_t byteCount) {
  std::unique_ptr<NgResult> result;
  {
    std::scoped_lock lock(mutex);
    if (auto &heap = idle[output]; !heap.empty()) {
      std::ranges::pop_heap(heap, isYounger);
      result = std::move(heap.back());
      heap.pop_back();
    }
  }
  if (!result)
    result = std::make_unique<NgResult>(output, madeCount++);
  if (!result->memory || result->capacity < byteCount) {
    if (result->memory)
      queue->release(result->memory.release());
    result->capacity = std::max(byteCount, result->capacity + result->capacity / 2);
    result->memory = device.allocate(result->capacity);
  }
  result->byteCount = byteCount;
  result->streams.assign(1, stream);
  result->pool = shared_from_this();
  return Result(result.release());
}

void ResultPool::close() noexcept {
  std::scoped_lock lock(mutex);
  std::exchange(queue, nullptr)->drain();
  idle.clear();
}

void ResultPool::share(NgResult &result, void *reader) {
  if (!device.hasStreams() || !reader)
    throw Failure(NG_INVALID_ARGUMENT, "a result can be shared only with a stream of its device");
  std::scoped_lock lock(mutex);
  if (std::ranges::count(result.streams, reader))
    return;
  // Closing the pool waited for the context's work.
  if (queue)
    order(result.streams.front(), reader);
  result.streams.push_back(reader);
}

void ResultPool::read(const NgResult &result, void *target, size_t byteCount) {
  if (byteCount > result.byteCount)
    throw Failure(NG_INVALID_ARGUMENT, "cannot read ", byteCount, " bytes of a result that has ",
                  result.byteCount);
  if (byteCount == 0)
    return;
  Device::Scope scope(device);
  Queue reader(device);
  // Without streams, a call has waited for its results.
  if (std::scoped_lock lock(mutex); queue && device.hasStreams())
    order(result.streams.front(), reader.getStream());
  reader.call(&NgDevice::copyToHost, target, result.memory.get(), byteCount);
  reader.wait();
}

void ResultPool::recycle(std::unique_ptr<NgResult> result) {
  std::scoped_lock lock(mutex);
  if (queue) {
    for (void *user : result->streams)
      order(user, stream);
    auto &heap = idle[result->output];
    heap.push_back(std::move(result));
    std::ranges::push_heap(heap, isYounger);
    return;
  }
  for (void *user : result->streams) {
    if (!user)
      continue;
    Device::Scope scope(device);
    Queue waiter(device);
    order(user, waiter.getStream());
    waiter.wait();
  }
}

void ResultPool::Recycle::operator()(NgResult *result) const noexcept {
  if (!result)
    return;
  std::shared_ptr<ResultPool> pool = std::move(result->pool);
  try {
    pool->recycle(std::unique_ptr<NgResult>(result));
  } catch (...) {
    // The device has failed or shut down, and the memory is released in place of being reused.
  }
}
