//===- DeviceModel.cpp - Putting kernels and weights on a device ----------===//

#include "DeviceModel.h"

#include "DeviceContext.h"

using namespace ngdialect;

DeviceModel::DeviceModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options)
    : NgModel(std::move(contents), options),
      device(Device::open(artifact->device->module, options.device)), program(*artifact),
      weights(device.allocate(artifact->weights.size())), plans(*artifact) {
  info.device = &device.info;
  info.devicePosition = device.position;
  const DeviceCode &parts = *artifact->device;
  code = {parts.images.data(), parts.images.size(), parts.partCount, parts.launches.data(),
          parts.launches.size()};

  Device::Scope scope(device);
  try {
    kernels = {callModule(NG_UNAVAILABLE, device.driver.loadProgram, device.handle, &code),
               device.driver.unloadProgram};
    if (std::span<const char> bytes = artifact->weights; !bytes.empty()) {
      Queue queue(device);
      queue.call(&NgDevice::copyToDevice, weights.get(), bytes.data(), bytes.size());
      queue.wait();
    }
    for (const LibrarySteps &steps : artifact->libraries)
      plans.add(steps, loadModule<NgDeviceLibrary>(steps.library, NG_DEVICE_LIBRARY_SYMBOL),
                weights.get());
  } catch (...) {
    unload();
    throw;
  }
  if (!artifact->weights.empty())
    sys::releaseMappedPages(artifact->weights);
}

DeviceModel::~DeviceModel() { unload(); }

void DeviceModel::unload() noexcept {
  Device::Scope scope(device, std::nothrow);
  plans.clear();
  kernels.reset();
}

std::unique_ptr<NgContext> DeviceModel::createContext(const NgContextOptions &options) const {
  Device::Scope scope(device);
  return std::make_unique<DeviceContext>(*this, options);
}
