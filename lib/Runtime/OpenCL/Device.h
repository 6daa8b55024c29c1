//===- Device.h - OpenCL devices, and what they can do --------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_OPENCL_DEVICE_H
#define NGDIALECT_LIB_RUNTIME_OPENCL_DEVICE_H

#include "Api.h"

namespace ngdialect::opencl {

struct DeviceFacts {
  explicit DeviceFacts(cl_device_id id);

  bool hasSubgroupWidth(size_t width) const;
  /// As `--gpu-arch` takes it.
  std::string getArch() const;

  cl_device_id id;
  std::string name, driverVersion;
  const char *kind;
  /// What the device would need to run any model at all, or empty.
  std::string lack;
  /// The widths that a kernel which shuffles may require.
  std::vector<size_t> subgroupWidths;
  size_t unitCount, maxThreads, maxSharedBytes, maxAllocationBytes;
  bool hasF16, hasF64, roundsDivision, cachesPrograms;
};

/// Those of all platforms, best first: GPUs before the rest, and those that lack something last.
std::vector<DeviceFacts> findDevices();

class Device {
public:
  explicit Device(const DeviceFacts &facts);

  const DeviceFacts &getFacts() const { return facts; }
  cl_context getContext() const { return context.get(); }

  /// Shared virtual memory, since offsets into a buffer object cannot be passed as one word.
  void *allocate(size_t byteCount) const;
  void release(void *memory) const { clSVMFree(context.get(), memory); }

private:
  const DeviceFacts &facts;
  ContextHandle context;
};

} // namespace ngdialect::opencl

#endif // NGDIALECT_LIB_RUNTIME_OPENCL_DEVICE_H
