//===- Module.cpp - The NgDevice for NVIDIA's GPUs ------------------------===//
//
// A device is its primary context, which CUDA's libraries and other frameworks in the process use
// too, so they can share memory and streams with a model.
//
//===----------------------------------------------------------------------===//

#include "../Failure.h"
#include "Stream.h"

#include <deque>
#include <format>

using namespace ngdialect;
using namespace ngdialect::cuda;

namespace {
struct DeviceList {
  DeviceList();

  std::deque<std::string> strings;
  std::vector<NgDeviceInfo> infos;
};
} // namespace

static CUdevice getDevice(size_t position) {
  CUdevice device;
  NG_CUDA(cuDeviceGet, &device, position);
  return device;
}

static std::string getGpuArch(CUdevice device) {
  auto get = [&](CUdevice_attribute attribute) {
    int value = 0;
    NG_CUDA(cuDeviceGetAttribute, &value, attribute, device);
    return value;
  };
  return std::format("sm_{}{},units={},shared={}",
                     get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                     get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                     get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                     get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
}

DeviceList::DeviceList() {
  loadDriver();
  CUresult status = driver.cuInit(0);
  if (status == CUDA_ERROR_NO_DEVICE)
    return;
  check(status, "cuInit");
  int count = 0;
  NG_CUDA(cuDeviceGetCount, &count);
  for (int position = 0; position < count; ++position) {
    CUdevice device = getDevice(position);
    char name[256] = {};
    NG_CUDA(cuDeviceGetName, name, sizeof(name) - 1, device);
    infos.push_back({strings.emplace_back(name).c_str(), "gpu",
                     strings.emplace_back(getGpuArch(device)).c_str()});
  }
}

/// Runs `action`, and returns whether it succeeded.
static bool attempt(NgErrorSink *errors, auto action) {
  return reportExceptions(errors, [&] { return action(), true; });
}

namespace {
/// Makes a member function of Stream into one of NgDevice.
template <auto Method>
struct OnStream;
template <typename... Arguments, void (Stream::*Method)(Arguments...)>
struct OnStream<Method> {
  static bool call(void *queue, Arguments... arguments, NgErrorSink *errors) {
    return attempt(errors, [&] { (static_cast<Stream *>(queue)->*Method)(arguments...); });
  }
};
} // namespace

static bool list(const NgDeviceInfo **devices, size_t *count, NgErrorSink *errors) {
  return attempt(errors, [&] {
    static const DeviceList &list = *new DeviceList;
    *devices = list.infos.data();
    *count = list.infos.size();
  });
}

static void *openDevice(size_t position, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    CUcontext context;
    NG_CUDA(cuDevicePrimaryCtxRetain, &context, getDevice(position));
    return context;
  });
}

static bool enter(void *device, NgErrorSink *errors) {
  return attempt(errors, [&] { NG_CUDA(cuCtxPushCurrent, static_cast<CUcontext>(device)); });
}

static void leave(void *) {
  CUcontext context;
  driver.cuCtxPopCurrent(&context);
}

static void *allocate(void *, size_t byteCount, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    CUdeviceptr address;
    NG_CUDA(cuMemAlloc, &address, byteCount);
    return reinterpret_cast<void *>(address);
  });
}

static void *allocateStaging(void *, size_t byteCount, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    void *memory;
    NG_CUDA(cuMemAllocHost, &memory, byteCount);
    return memory;
  });
}

static void *loadProgram(void *, const NgDeviceCode *code, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new Program(*code); });
}

static void *createQueue(void *, void *program, bool, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new Stream(static_cast<Program *>(program)); });
}

static void *endRecording(void *queue, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return static_cast<Stream *>(queue)->endRecording(); });
}

static bool order(void *, void *first, void *second, NgErrorSink *errors) {
  return attempt(
      errors, [&] { orderStreams(static_cast<CUstream>(first), static_cast<CUstream>(second)); });
}

extern "C" NG_API const NgDevice ngDevice = {
    .abiVersion = NG_ABI_VERSION,
    .list = list,
    .open = openDevice,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .release = [](void *, void *memory) { driver.cuMemFree(toAddress(memory)); },
    .allocateStaging = allocateStaging,
    .releaseStaging = [](void *, void *memory) { driver.cuMemFreeHost(memory); },
    .loadProgram = loadProgram,
    .unloadProgram = [](void *program) { delete static_cast<Program *>(program); },
    .createQueue = createQueue,
    .destroyQueue = [](void *queue) { delete static_cast<Stream *>(queue); },
    .copyToDevice = OnStream<&Stream::copyToDevice>::call,
    .copyToHost = OnStream<&Stream::copyToHost>::call,
    .copyOnDevice = OnStream<&Stream::copyOnDevice>::call,
    .fill = OnStream<&Stream::fill>::call,
    .launch = OnStream<&Stream::launch>::call,
    .wait = OnStream<&Stream::wait>::call,
    .startTimer = OnStream<&Stream::startTimer>::call,
    .stopTimer = OnStream<&Stream::stopTimer>::call,
    .readTimer = OnStream<&Stream::readTimer>::call,
    .setStream = OnStream<&Stream::setStream>::call,
    .getStream = [](void *queue) -> void * { return static_cast<Stream *>(queue)->getStream(); },
    .beginRecording = OnStream<&Stream::beginRecording>::call,
    .endRecording = endRecording,
    .replay = OnStream<&Stream::replay>::call,
    .destroyRecording =
        [](void *recording) { driver.cuGraphExecDestroy(static_cast<CUgraphExec>(recording)); },
    .orderStreams = order};
