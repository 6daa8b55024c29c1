//===- DeviceModel.h - A model whose buffers are a device's ---------------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_DEVICEMODEL_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_DEVICEMODEL_H

#include "../HostProgram.h"
#include "../LibraryPlans.h"
#include "../Model.h"
#include "Device.h"

namespace ngdialect {

struct DeviceModel final : NgModel {
  DeviceModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options);
  ~DeviceModel() override;

  std::unique_ptr<NgContext> createContext(const NgContextOptions &options) const override;

  const Device &device;
  HostProgram program;
  NgDeviceCode code;
  ModuleObject kernels = {nullptr, nullptr};
  Device::Memory weights;
  LibraryPlans<NgDeviceLibrary> plans;

private:
  void unload() noexcept;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_DEVICEMODEL_H
