//===- Devices.cpp - What this machine can run models on ------------------===//

#include "ngdialect/Driver/Devices.h"

#include "ngdialect/Runtime/PluginPath.h"
#include "ngdialect/Runtime/Runtime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Host.h"

using namespace ngdialect;

static std::vector<std::string> getDeviceBackends() {
  std::vector<std::string> backends = {"cuda", "opencl"};
  for (const std::filesystem::path &folder : getPluginFolders()) {
    std::error_code ignored;
    for (const auto &entry : std::filesystem::directory_iterator(folder, ignored)) {
      std::string file = entry.path().filename();
      llvm::StringRef name = file;
      if (name.consume_front("libngdialect-") && name.consume_back("-compiler.so") &&
          !llvm::is_contained(backends, name))
        backends.push_back(name.str());
    }
  }
  return backends;
}

bool ngdialect::hasDevices(const std::string &backend) {
  return llvm::is_contained(getDeviceBackends(), backend);
}

DeviceList ngdialect::listDevices() {
  DeviceList list;
  list.devices.push_back({"cpu", 0, llvm::sys::getHostCPUName().str(), "cpu"});
  for (const std::string &backend : getDeviceBackends()) {
    const NgDeviceInfo *infos = nullptr;
    size_t count = 0;
    if (ngListDevices(backend.c_str(), &infos, &count) != NG_OK)
      list.problems.push_back(backend + ": " + ngGetLastError());
    else if (count == 0)
      list.problems.push_back(backend + ": no device");
    for (size_t position = 0; position < count; ++position)
      list.devices.push_back(
          {backend, position, infos[position].name, infos[position].kind, infos[position].gpuArch});
  }
  return list;
}
