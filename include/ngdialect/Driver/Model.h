//===- Model.h - Owning handles for the runtime's objects -----------------===//

#ifndef NGDIALECT_DRIVER_MODEL_H
#define NGDIALECT_DRIVER_MODEL_H

#include "ngdialect/Runtime/Runtime.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace ngdialect {

/// Makes the error `file: message`.
llvm::Error makeFileError(const llvm::Twine &file, const llvm::Twine &message);

/// A loaded artifact, which threads may share.
class Model {
public:
  /// `name` stands for the model in messages. A `threadCount` of 0 uses every available CPU.
  /// See ngFindDevice for `device`.
  static llvm::Expected<Model> load(const std::string &path, llvm::StringRef name,
                                    size_t threadCount, const std::string &device = "");

  llvm::StringRef getName() const { return name; }
  llvm::StringRef getBackend() const { return info->backend; }
  size_t getThreadCount() const { return info->threadCount; }
  /// Null unless the model runs on one device.
  const NgDeviceInfo *getDevice() const { return info->device; }
  size_t getDevicePosition() const { return info->devicePosition; }
  llvm::ArrayRef<NgTensorInfo> getInputs() const { return {info->inputs, info->inputCount}; }
  llvm::ArrayRef<NgTensorInfo> getOutputs() const { return {info->outputs, info->outputCount}; }
  llvm::ArrayRef<NgTensorInfo> getStates() const { return {info->states, info->stateCount}; }
  llvm::ArrayRef<NgProperty> getMetadata() const { return {info->metadata, info->metadataCount}; }
  llvm::ArrayRef<NgStepInfo> getSteps() const { return {info->steps, info->stepCount}; }
  llvm::ArrayRef<const char *> getSources() const { return {info->sources, info->sourceCount}; }

  /// Returns the position of the input that has this name or, failing that, this number.
  llvm::Expected<size_t> findInput(llvm::StringRef inputName) const;

private:
  friend class Context;

  Model(NgModel *model, llvm::StringRef name);

  std::shared_ptr<NgModel> handle;
  const NgModelInfo *info;
  std::string name;
  llvm::StringMap<size_t> inputPositions;
};

using DeviceResult = std::unique_ptr<NgResult, void (*)(NgResult *)>;

/// Calls a model, which it keeps alive, for one thread at a time.
class Context {
public:
  static llvm::Expected<Context> create(const Model &model, const NgContextOptions &options = {});

  const Model &getModel() const { return model; }

  llvm::Error bindInput(size_t index, const NgTensor &tensor) {
    return check(ngContextBindInput(handle.get(), index, &tensor));
  }
  llvm::Error run() { return check(ngContextRun(handle.get())); }
  llvm::Error enqueue(void *stream) { return check(ngContextEnqueue(handle.get(), stream)); }
  llvm::Error wait() { return check(ngContextWait(handle.get())); }
  DeviceResult takeResult(size_t output) {
    return {ngContextTakeResult(handle.get(), output), ngResultRelease};
  }

  llvm::Error setState(size_t index, const NgTensor &value) {
    return check(ngContextSetState(handle.get(), index, &value));
  }
  llvm::Error getState(size_t index, NgTensor &value) {
    return check(ngContextGetState(handle.get(), index, &value));
  }
  llvm::Error resetStates() { return check(ngContextResetStates(handle.get())); }

  /// Valid until the next call.
  llvm::ArrayRef<NgTensor> getOutputs() const {
    return {ngContextGetOutputs(handle.get()), model.getOutputs().size()};
  }
  /// Empty unless the context profiles.
  llvm::ArrayRef<NgStepRun> getProfile() const;

private:
  explicit Context(const Model &model) : model(model) {}

  llvm::Error check(NgStatus status) const {
    return status == NG_OK ? llvm::Error::success() : makeFileError(model.name, ngGetLastError());
  }

  Model model;
  std::unique_ptr<NgContext, void (*)(NgContext *)> handle = {nullptr, ngContextDestroy};
};

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_MODEL_H
