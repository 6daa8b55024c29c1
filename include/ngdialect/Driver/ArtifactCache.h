//===- ArtifactCache.h - Compiled models, kept between runs ---------------===//

#ifndef NGDIALECT_DRIVER_ARTIFACTCACHE_H
#define NGDIALECT_DRIVER_ARTIFACTCACHE_H

#include "ngdialect/Driver/Model.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace ngdialect {

/// How to make an artifact, and all that is known beforehand to decide its contents.
struct ArtifactRecipe {
  /// Stands for the model in messages.
  llvm::StringRef name;
  std::vector<llvm::StringRef> settings;
  std::vector<std::string> files;
  /// Writes the artifact, replacing the file whole.
  llvm::function_ref<llvm::Error(const std::string &path)> build;
  /// Where to load it; see ngFindDevice.
  std::string device;
};

/// A folder of artifacts that drops the least recently used. Processes may share it.
class ArtifactCache {
public:
  static constexpr uint64_t kDefaultMaxBytes = uint64_t(8) << 30;

  /// `$XDG_CACHE_HOME/ngdialect`, or empty if the user has no cache folder.
  static std::string getDefaultDirectory();

  explicit ArtifactCache(std::string directory = getDefaultDirectory(),
                         uint64_t maxBytes = kDefaultMaxBytes)
      : directory(std::move(directory)), maxBytes(maxBytes) {}

  /// Loads the recipe's artifact, building it unless an intact and current one is here. If the
  /// folder cannot be written, or others could write it, the build goes to a temporary one.
  llvm::Expected<Model> load(const ArtifactRecipe &recipe, size_t threadCount) const;

private:
  std::string directory;
  uint64_t maxBytes;
};

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_ARTIFACTCACHE_H
