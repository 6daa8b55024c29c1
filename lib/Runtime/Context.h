//===- Context.h - One thread's calls of a model --------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CONTEXT_H
#define NGDIALECT_LIB_RUNTIME_CONTEXT_H

#include "Failure.h"
#include "KeptTensor.h"
#include "Launcher.h"
#include "Model.h"

struct NgContext : private NgCall {
  NgContext(const NgModel &model, const NgContextOptions &options);

  void bindInput(size_t input, const NgTensor &tensor);
  void run();

  ngdialect::KeptTensor &findState(size_t state);
  void setState(size_t state, const NgTensor &value);
  void resetStates();

  const NgTensor *getOutputs() const { return outputs.data(); }
  std::span<const NgStepRun> getProfile() const { return profile; }

private:
  struct OutputStorage {
    std::vector<int64_t> shape;
    /// More than one only if earlier results have been bound as inputs.
    std::vector<ngdialect::Buffer> buffers;
  };

  /// The C function that calls a member function, and records what that throws.
  template <auto Method, typename Result, typename... Arguments>
  static Result serve(NgCall *call, Arguments... arguments) noexcept;

  // What the host program calls.
  void *provideArena(int64_t byteCount);
  void *provideBlock(int64_t block, int64_t byteCount, int64_t keptCount);
  void *provideOutput(int64_t output, const int64_t *shape);
  void launchKernel(int64_t step, NgKernel kernel, const NgWord *arguments);
  bool runLibraryStep(int64_t step, const NgWord *arguments);
  void refuseInputs(const char *message, int64_t first, int64_t second);

  void bind(size_t input, const NgTensor &tensor);
  void bindStates();
  void checkBindings() const;
  ngdialect::Buffer &findUnboundBuffer(std::vector<ngdialect::Buffer> &buffers) const;
  void *prepareMemory(void *memory, size_t byteCount, size_t keptCount = 0) const;
  /// Runs a step, and adds it to the profile if there is one.
  template <typename Run>
  void runStep(int64_t step, Run run);

  const NgModel &model;
  const NgContextOptions options;
  ngdialect::Launcher launcher;
  /// An input's data is null until it is bound.
  std::vector<NgInput> bindings;
  std::vector<std::vector<int64_t>> inputShapes;
  std::vector<NgTensor> outputs;
  std::vector<OutputStorage> outputStorage;
  ngdialect::Buffer arena;
  std::vector<ngdialect::Buffer> blocks;
  std::vector<ngdialect::KeptTensor> states;
  /// One for each of the model's plans.
  std::vector<ngdialect::ModuleObject> libraryStates;
  std::vector<NgStepRun> profile;
  /// The first thing to go wrong in the current call.
  std::exception_ptr failure;
};

#endif // NGDIALECT_LIB_RUNTIME_CONTEXT_H
