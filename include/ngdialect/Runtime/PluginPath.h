//===- PluginPath.h - Where back ends from outside the tree are -----------===//

#ifndef NGDIALECT_RUNTIME_PLUGINPATH_H
#define NGDIALECT_RUNTIME_PLUGINPATH_H

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <vector>

namespace ngdialect {

/// The folders that NG_PLUGIN_PATH lists, with colons between them. An empty entry means none.
inline std::vector<std::filesystem::path> getPluginFolders() {
  const char *setting = secure_getenv("NG_PLUGIN_PATH");
  std::istringstream entries(setting ? setting : "");
  std::vector<std::filesystem::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');)
    if (!entry.empty())
      folders.emplace_back(entry);
  return folders;
}

/// The path of `libngdialect-NAME.so` in the first of those folders that has it.
inline std::optional<std::string> findPlugin(const std::string &name) {
  for (const std::filesystem::path &folder : getPluginFolders()) {
    std::filesystem::path path = folder / ("libngdialect-" + name + ".so");
    if (std::error_code ignored; std::filesystem::exists(path, ignored))
      return path.string();
  }
  return std::nullopt;
}

} // namespace ngdialect

#endif // NGDIALECT_RUNTIME_PLUGINPATH_H
