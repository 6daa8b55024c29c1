//===- Devices.cpp - The double's one card, and its memory ----------------===//

#include "Machine.h"

#include <cstring>

static const auto kContext = reinterpret_cast<CUcontext>(0xc0de);

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_UNKNOWN";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **meaning) {
  *meaning = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "the double refuses";
  return CUDA_SUCCESS;
}

static CUresult serveWithoutContext(const char *function, const std::function<void()> &body) {
  return serve(function, body, /*needsContext=*/false);
}

CUresult cuInit(unsigned flags) {
  return serveWithoutContext(__func__, [&] {
    require(flags == 0, "there are no flags");
    machine.isInitialized = true;
  });
}

CUresult cuDeviceGetCount(int *count) {
  return serveWithoutContext(__func__, [&] { *count = 1; });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return serveWithoutContext(__func__, [&] {
    require(ordinal == 0, "there is one device");
    *device = 0;
  });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  return serveWithoutContext(__func__, [&] { std::strncpy(name, "Test Double", size); });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  return serveWithoutContext(__func__, [&] {
    *value =
        std::map<CUdevice_attribute, int>{
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
            {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
            {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
            {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, Machine::kMaxSharedBytes}}
            .at(attribute);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  return serveWithoutContext(__func__, [&] { *context = kContext; });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return serveWithoutContext(__func__, [&] {
    require(context == kContext, "the context must be the primary one");
    ++contextDepth;
  });
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return serve(__func__, [&] {
    --contextDepth;
    *context = kContext;
  });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t byteCount) {
  return serve(__func__, [&] {
    require(byteCount > 0, "an allocation is not empty");
    void *bytes = std::calloc(byteCount, 1);
    if (!bytes)
      throw CUDA_ERROR_OUT_OF_MEMORY;
    *address = machine.nextAddress;
    machine.nextAddress += (byteCount / 256 + 2) * 256;
    machine.allocations.emplace(*address,
                                Allocation{byteCount, {static_cast<char *>(bytes), std::free}});
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return serve(__func__, [&] {
    require(machine.allocations.contains(address), "only a live allocation is freed");
    machine.requireFinished(machine.allocations.at(address).uses, "memory in use is not freed");
    machine.allocations.erase(address);
  });
}

CUresult cuMemAllocHost(void **memory, size_t byteCount) {
  return serve(__func__, [&] { *memory = machine.adopt(std::malloc(byteCount)); });
}

CUresult cuMemFreeHost(void *memory) {
  return serve(__func__, [&] {
    machine.requireHandle(memory);
    machine.handles.erase(memory);
    std::free(memory);
  });
}

static CUresult copyWithHost(const char *function, CUstream stream, const Work &work) {
  return serve(function, [&] {
    require(!machine.get(stream).capture, "a graph must not hold addresses of the host");
    machine.get(stream).add(work);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t count, CUstream stream) {
  return copyWithHost(__func__, stream, [&](CUstream_st &on) {
    std::memcpy(machine.access(on, target, count, /*isWrite=*/true), source, count);
  });
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t count, CUstream stream) {
  return copyWithHost(__func__, stream, [&](CUstream_st &on) {
    std::memcpy(target, machine.access(on, source, count, /*isWrite=*/false), count);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t count, CUstream stream) {
  return serve(__func__, [&] {
    require(target + count <= source || source + count <= target, "a copy does not overlap");
    machine.get(stream).add([=](CUstream_st &on) {
      const char *bytes = machine.access(on, source, count, /*isWrite=*/false);
      std::memcpy(machine.access(on, target, count, /*isWrite=*/true), bytes, count);
    });
  });
}

template <typename Element>
static CUresult fill(const char *function, CUdeviceptr target, Element value, size_t count,
                     CUstream stream) {
  return serve(function, [&] {
    require(target % sizeof(Element) == 0 && count > 0, "a fill is aligned and not empty");
    machine.get(stream).add([=](CUstream_st &on) {
      char *bytes = machine.access(on, target, count * sizeof(Element), /*isWrite=*/true);
      std::fill_n(reinterpret_cast<Element *>(bytes), count, value);
    });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count, CUstream stream) {
  return fill(__func__, target, value, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr target, unsigned short value, size_t count, CUstream stream) {
  return fill(__func__, target, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr target, unsigned value, size_t count, CUstream stream) {
  return fill(__func__, target, value, count, stream);
}
