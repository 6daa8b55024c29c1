//===- Artifact.h - A validated .ngx file ---------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_ARTIFACT_H
#define NGDIALECT_LIB_RUNTIME_ARTIFACT_H

#include "System.h"
#include "ngdialect/Runtime/Runtime.h"

#include <deque>
#include <optional>
#include <vector>

namespace ngdialect {

/// The steps that one library runs.
struct LibrarySteps {
  std::string library;
  /// Indexes into the artifact's steps.
  std::vector<size_t> steps;
  /// A JSON array with an element for each of `steps`.
  std::string descriptions;
};

/// What an artifact has for a device.
struct DeviceCode {
  std::string module;
  bool isReplayable = false;
  size_t partCount = 0;
  std::vector<NgDeviceImage> images;
  std::vector<NgDeviceLaunch> launches;
  /// For each step, its position in `launches` unless a library runs it.
  std::vector<std::optional<size_t>> stepLaunches;
};

/// What an artifact for several back ends is made of. Values are numbered: first its inputs, and
/// then the outputs of each stage.
struct Stages {
  struct Stage {
    /// Another artifact.
    std::span<const char> bytes;
    std::vector<size_t> inputs;
    /// Whether the choice of a device is about this stage's back end.
    bool takesDevice;
  };

  std::vector<Stage> list;
  std::vector<size_t> results;
};

/// The contents of an artifact that this machine can run. Opening one executes none of it.
class Artifact {
public:
  explicit Artifact(const char *path);
  /// `bytes` are part of a mapped file that outlives this.
  explicit Artifact(std::span<const char> bytes) { read(bytes); }

  std::span<const char> code;
  std::span<const char> weights;
  const char *backend = nullptr;
  std::optional<std::string> engine;
  std::optional<DeviceCode> device;
  std::optional<Stages> stages;
  /// As the host program sees them, so the last of each are the states.
  std::vector<NgTensorInfo> inputs;
  std::vector<NgTensorInfo> outputs;
  /// As the user sees them.
  std::vector<NgTensorInfo> states;
  std::vector<std::optional<size_t>> growingAxes;
  std::vector<NgProperty> properties;
  std::vector<NgStepInfo> steps;
  std::vector<LibrarySteps> libraries;
  std::vector<const char *> sources;

private:
  class MetadataReader;

  void read(std::span<const char> bytes);

  std::optional<sys::MappedFile> file;
  // What the C structures above point to. A deque never moves its elements.
  std::deque<std::string> strings;
  std::deque<std::vector<int64_t>> shapes;
  std::deque<std::vector<const char *>> dimensionNames;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_ARTIFACT_H
