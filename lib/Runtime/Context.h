//===- Context.h - One thread's calls of a model --------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CONTEXT_H
#define NGDIALECT_LIB_RUNTIME_CONTEXT_H

#include "Failure.h"
#include "KeptTensor.h"
#include "Model.h"

/// Keeps a call's inputs, states and outputs. A subclass computes them.
struct NgContext {
  NgContext(const NgContext &) = delete;
  virtual ~NgContext() = default;

  void bindInput(size_t input, const NgTensor &tensor);
  virtual void run() = 0;
  virtual void enqueue(void *stream);
  virtual void wait() {}
  virtual NgResult *takeResult(size_t output) { return nullptr; }

  ngdialect::KeptTensor &findState(size_t state);
  void setState(size_t state, const NgTensor &value);
  void resetStates();

  const NgTensor *getOutputs() const { return outputs.data(); }
  std::span<const NgStepRun> getProfile() const { return profile; }

protected:
  struct OutputMemory {
    char *data;
    /// The first `keptCount` bytes already hold a state's value.
    size_t byteCount, keptCount;
  };

  /// The states live in `space`, which outlives the context.
  NgContext(const NgModel &model, const NgContextOptions &options, ngdialect::MemorySpace &space);

  /// Each call lies between these two, and only one that succeeds gets to the second.
  void beginCall();
  void endCall();

  /// Gives an output, which may be a state's next value, its shape and its memory.
  OutputMemory placeOutput(size_t output, const int64_t *shape);
  /// The memory of an output that is no state.
  virtual char *allocateResult(size_t output, size_t byteCount) {
    return static_cast<char *>(allocateOnHost(output, byteCount));
  }
  void *allocateOnHost(size_t output, size_t byteCount);

  const NgModel &model;
  const NgContextOptions options;
  ngdialect::MemorySpace &space;
  /// An input's data is null until it is bound. The last of these, and of the outputs, are states.
  std::vector<NgInput> bindings;
  std::vector<std::vector<int64_t>> inputShapes;
  std::vector<char> isInputOnDevice;
  std::vector<NgTensor> outputs;
  std::vector<NgStepRun> profile;

private:
  struct OutputStorage {
    std::vector<int64_t> shape;
    /// More than one only if earlier results have been bound as inputs.
    std::vector<ngdialect::Buffer> buffers;
  };

  /// Returns the tensor, which has data on the host if it is empty.
  NgTensor check(NgTensor tensor, const NgTensorInfo &info, const char *role) const;
  void bind(size_t input, const NgTensor &tensor);
  void bindStates();
  void checkBindings() const;
  /// Returns the output's size in bytes.
  size_t setOutputShape(size_t output, const int64_t *shape);
  ngdialect::Buffer &findUnboundBuffer(std::vector<ngdialect::Buffer> &buffers) const;

  std::vector<OutputStorage> outputStorage;
  std::vector<ngdialect::KeptTensor> states;
};

#endif // NGDIALECT_LIB_RUNTIME_CONTEXT_H
