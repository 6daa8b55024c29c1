//===- Model.h - An artifact that is ready to run -------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_MODEL_H
#define NGDIALECT_LIB_RUNTIME_MODEL_H

#include "Artifact.h"

namespace ngdialect {

struct InputAxis {
  size_t input;
  size_t axis;
};

/// Two input dimensions that have the same name, and so must have the same size.
struct EqualDimensions {
  InputAxis first;
  InputAxis second;
};

struct LoadOptions {
  size_t threadCount;
  /// See ngFindDevice.
  const char *device;
};

} // namespace ngdialect

/// There is a subclass for each way of running an artifact.
struct NgModel {
  static std::unique_ptr<NgModel> load(std::unique_ptr<const ngdialect::Artifact> artifact,
                                       const ngdialect::LoadOptions &options);

  NgModel(const NgModel &) = delete;
  virtual ~NgModel() = default;

  virtual std::unique_ptr<NgContext> createContext(const NgContextOptions &options) const = 0;

  const std::unique_ptr<const ngdialect::Artifact> artifact;
  NgThreads &threads;
  NgModelInfo info;
  std::vector<ngdialect::EqualDimensions> equalDimensions;

protected:
  NgModel(std::unique_ptr<const ngdialect::Artifact> contents,
          const ngdialect::LoadOptions &options);
};

#endif // NGDIALECT_LIB_RUNTIME_MODEL_H
