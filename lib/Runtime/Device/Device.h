//===- Device.h - An open device ------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_DEVICE_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_DEVICE_H

#include "../Modules.h"

namespace ngdialect {

/// Threads share a device, which stays open for good.
struct Device {
  /// Lets this thread use the device for as long as it lasts.
  class Scope {
  public:
    explicit Scope(const Device &device);
    /// For cleaning up, which goes ahead even if the driver has already shut down.
    Scope(const Device &device, std::nothrow_t) noexcept;
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    const Device &device;
    bool isEntered;
  };

  struct Release {
    void operator()(char *memory) const;
    const Device *device;
  };
  /// Its owner sees to it that no work still uses it when it goes.
  using Memory = std::unique_ptr<char, Release>;

  /// See ngListDevices and ngFindDevice. `find` returns a position in the list.
  static std::span<const NgDeviceInfo> list(const std::string &module);
  static size_t find(const std::string &module, const char *choice);
  static const Device &open(const std::string &module, const char *choice);

  Memory allocate(size_t byteCount) const;
  bool hasStreams() const { return driver.setStream; }

  const NgDevice &driver;
  void *handle;
  const NgDeviceInfo &info;
  size_t position;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_DEVICE_H
