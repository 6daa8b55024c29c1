//===- Module.cpp - The OpenCL module -------------------------------------===//

#include "../Failure.h"
#include "Queue.h"

#include <deque>

using namespace ngdialect;
using namespace ngdialect::opencl;

namespace {
struct DeviceList {
  DeviceList() {
    for (const DeviceFacts &device : devices)
      infos.push_back(
          {device.name.c_str(), device.kind, archs.emplace_back(device.getArch()).c_str()});
  }

  std::vector<DeviceFacts> devices = findDevices();
  std::deque<std::string> archs;
  std::vector<NgDeviceInfo> infos;
};
} // namespace

/// Never destroyed, since models may outlive the statics.
static const DeviceList &getDeviceList() {
  static const DeviceList *list = new DeviceList;
  return *list;
}

/// Calls a member of Queue, and says whether it succeeded.
template <auto member, typename... Arguments>
static bool onQueue(void *queue, NgErrorSink *errors, Arguments... arguments) {
  return reportExceptions(errors, [&] {
    (static_cast<Queue *>(queue)->*member)(arguments...);
    return true;
  });
}

static bool list(const NgDeviceInfo **devices, size_t *count, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    *devices = getDeviceList().infos.data();
    *count = getDeviceList().infos.size();
    return true;
  });
}

static void *openDevice(size_t position, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new Device(getDeviceList().devices.at(position)); });
}

static void *allocate(void *device, size_t byteCount, NgErrorSink *errors) {
  return reportExceptions(errors,
                          [&] { return static_cast<Device *>(device)->allocate(byteCount); });
}

static void *loadProgram(void *device, const NgDeviceCode *code, NgErrorSink *errors) {
  return reportExceptions(errors,
                          [&] { return new Program(*static_cast<Device *>(device), *code); });
}

static void *createQueue(void *device, void *program, bool isTimed, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    return new Queue(*static_cast<Device *>(device), static_cast<Program *>(program), isTimed);
  });
}

static bool copy(void *queue, void *target, const void *source, size_t byteCount,
                 NgErrorSink *errors) {
  return onQueue<&Queue::copy>(queue, errors, target, source, byteCount);
}

static bool fill(void *queue, void *target, NgWord value, size_t size, size_t count,
                 NgErrorSink *errors) {
  return onQueue<&Queue::fill>(queue, errors, target, value, size, count);
}

static bool launch(void *queue, int64_t position, int64_t blockCount, const NgWord *arguments,
                   NgErrorSink *errors) {
  return onQueue<&Queue::launch>(queue, errors, position, blockCount, arguments);
}

static bool waitForQueue(void *queue, NgErrorSink *errors) {
  return onQueue<&Queue::wait>(queue, errors);
}

static bool startTimer(void *queue, size_t timer, NgErrorSink *errors) {
  return onQueue<&Queue::startTimer>(queue, errors, timer);
}

static bool stopTimer(void *queue, size_t, NgErrorSink *errors) {
  return onQueue<&Queue::stopTimer>(queue, errors);
}

static bool readTimer(void *queue, size_t timer, uint64_t *start, uint64_t *end,
                      NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    std::tie(*start, *end) = static_cast<Queue *>(queue)->readTimer(timer);
    return true;
  });
}

extern "C" NG_API const NgDevice ngDevice = {
    .abiVersion = NG_ABI_VERSION,
    .list = list,
    .open = openDevice,
    .allocate = allocate,
    .release = [](void *device, void *memory) { static_cast<Device *>(device)->release(memory); },
    .loadProgram = loadProgram,
    .unloadProgram = [](void *program) { delete static_cast<Program *>(program); },
    .createQueue = createQueue,
    .destroyQueue = [](void *queue) { delete static_cast<Queue *>(queue); },
    .copyToDevice = copy,
    .copyToHost = copy,
    .copyOnDevice = copy,
    .fill = fill,
    .launch = launch,
    .wait = waitForQueue,
    .startTimer = startTimer,
    .stopTimer = stopTimer,
    .readTimer = readTimer,
};
