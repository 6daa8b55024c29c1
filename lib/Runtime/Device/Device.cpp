//===- Device.cpp - Finding and opening devices ---------------------------===//

#include "Device.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

using namespace ngdialect;

namespace {
struct Driver {
  const NgDevice *functions;
  std::span<const NgDeviceInfo> devices;
  std::map<size_t, Device> opened;
};
} // namespace

static std::mutex driverMutex;

/// The caller holds the mutex.
static Driver &getDriver(const std::string &module) {
  // Models may be destroyed while the process exits.
  static auto &drivers = *new std::map<std::string, Driver>;
  if (auto found = drivers.find(module); found != drivers.end())
    return found->second;
  if (module.contains('/'))
    throw Failure(NG_INVALID_ARGUMENT, "no back end is named '", module, "'");
  const auto *functions = loadModule<NgDevice>(module, NG_DEVICE_SYMBOL);
  const NgDeviceInfo *devices = nullptr;
  size_t count = 0;
  callModule(NG_UNAVAILABLE, functions->list, &devices, &count);
  return drivers[module] = {functions, {devices, count}};
}

std::span<const NgDeviceInfo> Device::list(const std::string &module) {
  std::scoped_lock lock(driverMutex);
  return getDriver(module).devices;
}

static bool containsInAnyCase(std::string_view text, std::string_view part) {
  auto toLower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(text, part, {}, toLower, toLower).empty();
}

size_t Device::find(const std::string &module, const char *choice) {
  std::span<const NgDeviceInfo> devices = list(module);
  if (devices.empty())
    throw Failure(NG_UNAVAILABLE, "the back end '", module, "' finds no device");
  auto findFirst = [&](auto matches) -> size_t {
    return std::ranges::find_if(devices, matches) - devices.begin();
  };
  std::string_view text = choice ? choice : "";
  if (text.empty()) {
    size_t gpu = findFirst([](NgDeviceInfo info) { return info.kind == std::string_view("gpu"); });
    return gpu < devices.size() ? gpu : 0;
  }

  size_t position = 0;
  if (std::from_chars(text.begin(), text.end(), position) != std::from_chars_result{text.end()})
    position = findFirst([&](NgDeviceInfo info) { return containsInAnyCase(info.name, text); });
  if (position < devices.size())
    return position;
  std::string names;
  for (size_t number = 0; const NgDeviceInfo &info : devices)
    names += (names.empty() ? "" : ", ") + std::to_string(number++) + " (" + info.name + ")";
  throw Failure(NG_INVALID_ARGUMENT, "the back end '", module, "' has no device '", text,
                "'; choose from ", names);
}

const Device &Device::open(const std::string &module, const char *choice) {
  size_t position = find(module, choice);
  std::scoped_lock lock(driverMutex);
  auto &[functions, devices, opened] = getDriver(module);
  if (!opened.contains(position))
    opened.emplace(position,
                   Device{*functions, callModule(NG_UNAVAILABLE, functions->open, position),
                          devices[position], position});
  return opened.at(position);
}

Device::Scope::Scope(const Device &device)
    : device(device), isEntered(device.driver.enter &&
                                callModule(NG_UNAVAILABLE, device.driver.enter, device.handle)) {}

Device::Scope::Scope(const Device &device, std::nothrow_t) noexcept : device(device) {
  ErrorMessage ignored;
  isEntered = device.driver.enter && device.driver.enter(device.handle, &ignored);
}

Device::Scope::~Scope() {
  if (isEntered)
    device.driver.leave(device.handle);
}

Device::Memory Device::allocate(size_t byteCount) const {
  Scope scope(*this);
  ErrorMessage error;
  if (void *memory = driver.allocate(handle, std::max<size_t>(byteCount, 1), &error))
    return Memory(static_cast<char *>(memory), {this});
  throw Failure(NG_OUT_OF_MEMORY, "cannot allocate ", byteCount, " bytes on ", info.name, ": ",
                error.text);
}

void Device::Release::operator()(char *memory) const {
  Scope scope(*device, std::nothrow);
  device->driver.release(device->handle, memory);
}
