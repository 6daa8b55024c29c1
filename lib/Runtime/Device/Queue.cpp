//===- Queue.cpp - Copies and waits ---------------------------------------===//

#include "Queue.h"

#include <cstring>

using namespace ngdialect;

/// Larger copies are left to the driver, which overlaps its own staging with the transfer.
constexpr size_t kMaxStagedBytes = 1 << 20, kStagingBytes = 2 * kMaxStagedBytes;

Queue::Queue(const Device &device, void *program, bool isTimed) : device(device) {
  Device::Scope scope(device);
  handle = callModule(NG_UNAVAILABLE, device.driver.createQueue, device.handle, program, isTimed);
}

Queue::~Queue() {
  Device::Scope scope(device, std::nothrow);
  drain();
  if (staging)
    device.driver.releaseStaging(device.handle, staging);
  device.driver.destroyQueue(handle);
}

void Queue::release(char *memory) noexcept {
  drain();
  Device::Release{&device}(memory);
}

void Queue::copy(void *target, const void *source, size_t byteCount) {
  if (byteCount == 0 || target == source)
    return;
  Device::Scope scope(device);
  call(&NgDevice::copyOnDevice, target, source, byteCount);
}

void Queue::fill(void *target, unsigned char byte, size_t byteCount) {
  if (byteCount == 0)
    return;
  Device::Scope scope(device);
  call(&NgDevice::fill, target, byte, 1, byteCount);
}

void Queue::write(void *target, const void *source, size_t byteCount) {
  Device::Scope scope(device);
  upload(target, source, byteCount);
  finishUploads();
}

void Queue::read(void *target, const void *source, size_t byteCount) {
  Device::Scope scope(device);
  download(target, source, byteCount);
  wait();
}

char *Queue::stage(size_t byteCount) {
  if (!device.driver.allocateStaging || byteCount > kMaxStagedBytes)
    return nullptr;
  if (!staging)
    staging = static_cast<char *>(
        callModule(NG_OUT_OF_MEMORY, device.driver.allocateStaging, device.handle, kStagingBytes));
  if (stagedCount + byteCount > kStagingBytes)
    wait();
  char *memory = staging + stagedCount;
  stagedCount += (byteCount + NG_ALIGNMENT - 1) / NG_ALIGNMENT * NG_ALIGNMENT;
  return memory;
}

void Queue::upload(void *target, const void *source, size_t byteCount) {
  if (byteCount == 0)
    return;
  if (char *staged = stage(byteCount))
    source = std::memcpy(staged, source, byteCount);
  else
    readsHost = true;
  call(&NgDevice::copyToDevice, target, source, byteCount);
}

void Queue::download(void *target, const void *source, size_t byteCount) {
  if (byteCount == 0)
    return;
  char *staged = stage(byteCount);
  call(&NgDevice::copyToHost, staged ? staged : target, source, byteCount);
  if (staged)
    downloads.push_back({target, staged, byteCount});
}

void Queue::finishUploads() {
  if (readsHost)
    wait();
}

void Queue::wait() {
  ErrorMessage error;
  bool isDone = device.driver.wait(handle, &error);
  if (isDone)
    for (auto [target, staged, byteCount] : downloads)
      std::memcpy(target, staged, byteCount);
  downloads.clear();
  stagedCount = 0;
  readsHost = false;
  if (!isDone)
    throw Failure(NG_RUN_FAILED, error.text);
}

void Queue::drain() noexcept {
  Device::Scope scope(device, std::nothrow);
  try {
    wait();
  } catch (...) {
    // A device that has failed fails the next call too.
  }
}
