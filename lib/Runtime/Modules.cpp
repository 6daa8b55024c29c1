//===- Modules.cpp - Finding modules --------------------------------------===//

#include "Modules.h"

#include "ngdialect/Runtime/PluginPath.h"

std::string ngdialect::findModule(const std::string &name) {
  std::string path = sys::getRuntimeDirectory() + "/libngdialect-" + name + ".so";
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? path : findPlugin(name).value_or(path);
}
