//===- Driver.h - The functions of NVIDIA's driver ------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDA_DRIVER_H
#define NGDIALECT_LIB_RUNTIME_CUDA_DRIVER_H

#include <cuda.h>

#include <string>

// The header's choice needs a driver of CUDA 12.8, and all others here one of 12.0.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

#define NG_CUDA_FUNCTIONS(X)                                                                       \
  X(cuCtxPopCurrent)                                                                               \
  X(cuCtxPushCurrent)                                                                              \
  X(cuDeviceGet)                                                                                   \
  X(cuDeviceGetAttribute)                                                                          \
  X(cuDeviceGetCount)                                                                              \
  X(cuDeviceGetName)                                                                               \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuEventCreate)                                                                                 \
  X(cuEventDestroy)                                                                                \
  X(cuEventElapsedTime)                                                                            \
  X(cuEventRecordWithFlags)                                                                        \
  X(cuFuncSetAttribute)                                                                            \
  X(cuGetErrorName)                                                                                \
  X(cuGetErrorString)                                                                              \
  X(cuGraphDestroy)                                                                                \
  X(cuGraphExecDestroy)                                                                            \
  X(cuGraphInstantiateWithFlags)                                                                   \
  X(cuGraphLaunch)                                                                                 \
  X(cuInit)                                                                                        \
  X(cuLaunchKernelEx)                                                                              \
  X(cuMemAlloc)                                                                                    \
  X(cuMemAllocHost)                                                                                \
  X(cuMemcpyDtoDAsync)                                                                             \
  X(cuMemcpyDtoHAsync)                                                                             \
  X(cuMemcpyHtoDAsync)                                                                             \
  X(cuMemFree)                                                                                     \
  X(cuMemFreeHost)                                                                                 \
  X(cuMemsetD16Async)                                                                              \
  X(cuMemsetD32Async)                                                                              \
  X(cuMemsetD8Async)                                                                               \
  X(cuModuleGetFunction)                                                                           \
  X(cuModuleLoadDataEx)                                                                            \
  X(cuModuleUnload)                                                                                \
  X(cuStreamBeginCapture)                                                                          \
  X(cuStreamCreate)                                                                                \
  X(cuStreamDestroy)                                                                               \
  X(cuStreamEndCapture)                                                                            \
  X(cuStreamSynchronize)                                                                           \
  X(cuStreamWaitEvent)

/// Calls a function of the driver, and throws if it fails.
#define NG_CUDA(function, ...)                                                                     \
  ::ngdialect::cuda::check(::ngdialect::cuda::driver.function(__VA_ARGS__), #function)

namespace ngdialect::cuda {

/// The header's macros give each member the name of the function's current version.
struct Driver {
#define NG_DECLARE(function) decltype(&::function) function;
  NG_CUDA_FUNCTIONS(NG_DECLARE)
#undef NG_DECLARE
};

/// Valid once `loadDriver` has returned.
extern Driver driver;
void loadDriver();

std::string describe(CUresult status);
[[noreturn]] void fail(CUresult status, const char *function);

inline void check(CUresult status, const char *function) {
  if (status != CUDA_SUCCESS) [[unlikely]]
    fail(status, function);
}

/// Destroys a handle with a function of the driver. That fails only if the device or the driver is
/// already lost, and then there is nothing left to destroy.
template <auto Function>
struct Destroy {
  void operator()(auto handle) const { (driver.*Function)(handle); }
};

inline CUdeviceptr toAddress(const void *memory) { return reinterpret_cast<CUdeviceptr>(memory); }

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDA_DRIVER_H
