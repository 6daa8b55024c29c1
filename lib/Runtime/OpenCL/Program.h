//===- Program.h - A model's kernels, built for a device ------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_OPENCL_PROGRAM_H
#define NGDIALECT_LIB_RUNTIME_OPENCL_PROGRAM_H

#include "Device.h"

#include "ngdialect/Runtime/DeviceABI.h"

#include <span>

namespace ngdialect::opencl {

class Program {
public:
  /// Throws if the code needs more than the device has.
  Program(const Device &device, const NgDeviceCode &code);

  std::span<const NgDeviceLaunch> getLaunches() const { return launches; }
  KernelHandle createKernel(const NgDeviceLaunch &launch) const;

private:
  std::span<const NgDeviceLaunch> launches;
  std::vector<ProgramHandle> parts;
};

} // namespace ngdialect::opencl

#endif // NGDIALECT_LIB_RUNTIME_OPENCL_PROGRAM_H
