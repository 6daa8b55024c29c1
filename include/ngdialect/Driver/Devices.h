//===- Devices.h - What this machine can run models on --------------------===//

#ifndef NGDIALECT_DRIVER_DEVICES_H
#define NGDIALECT_DRIVER_DEVICES_H

#include <string>
#include <vector>

namespace ngdialect {

struct DeviceList {
  /// See NgDeviceInfo.
  struct Device {
    std::string backend;
    size_t position;
    std::string name, kind, gpuArch;
  };

  /// The CPU comes first.
  std::vector<Device> devices;
  /// Why a back end has none.
  std::vector<std::string> problems;
};

DeviceList listDevices();

/// Whether `backend` runs on devices, even if this machine has none. Any plugin does.
bool hasDevices(const std::string &backend);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_DEVICES_H
