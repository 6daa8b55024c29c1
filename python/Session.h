//===- Session.h - Calls of a model, with the state between them ----------===//

#ifndef NGDIALECT_PYTHON_SESSION_H
#define NGDIALECT_PYTHON_SESSION_H

#include "Arrays.h"
#include "DeviceInputs.h"

#include <vector>

namespace ngdialect {

/// A context that takes and gives arrays. It refuses a second thread while a call runs.
class Session {
public:
  /// See NgContextOptions for `poison`.
  Session(const Model &model, bool poison);
  Session(const Session &) = delete;

  /// Releases the GIL while the model runs.
  nanobind::list call(const nanobind::tuple &positional, const nanobind::dict &named);

  nanobind::dict getState();
  void setState(const nanobind::dict &values);
  void reset();

  /// The CUDA stream for calls with arrays on the GPU. The default is that of their framework.
  std::optional<uintptr_t> stream;

private:
  using Arguments = llvm::SmallVector<nanobind::object, 8>;

  /// Puts the arguments in the order of the model's inputs, leaving null where one is missing.
  Arguments arrangeArguments(const nanobind::tuple &positional, const nanobind::dict &named) const;
  /// Makes `value` a dense array, and views that.
  NgTensor view(nanobind::object &value, const char *role, const NgTensorInfo &info) const;
  void requireIdle() const;
  nanobind::list run();
  nanobind::list enqueue(DeviceInputs &inputs);

  std::vector<ResultMemory> results;
  Context context;
  bool takesDeviceArrays;
  /// The GIL guards this.
  bool isBusy = false;
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_SESSION_H
