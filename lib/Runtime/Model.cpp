//===- Model.cpp - Loading an artifact's code and modules -----------------===//

#include "Model.h"

#include "Builtin.h"
#include "Failure.h"
#include "ThreadPool.h"
#include "ngdialect/Runtime/ErrorMessage.h"

#include <map>

using namespace ngdialect;

template <typename Interface>
static const Interface *loadModule(const std::string &name, const char *symbol) {
  std::string path = sys::getRuntimeDirectory() + "/libngdialect-" + name + ".so";
  auto *module =
      static_cast<const Interface *>(sys::SharedLibrary::openPermanently(path).getSymbol(symbol));
  if (module->abiVersion != NG_ABI_VERSION)
    throw Failure(NG_UNAVAILABLE, path, " is for another version of the runtime");
  return module;
}

static NgThreads &chooseThreads(size_t count) {
  if (count > NG_MAX_THREADS)
    throw Failure(NG_INVALID_ARGUMENT, "cannot use ", count, " threads: the most is ",
                  NG_MAX_THREADS);
  return getThreadPool(count ? count : sys::countUsableCpus());
}

static std::vector<EqualDimensions> findEqualDimensions(std::span<const NgTensorInfo> inputs) {
  std::vector<EqualDimensions> pairs;
  std::map<std::string_view, InputAxis> firstUses;
  for (size_t input = 0; input < inputs.size(); ++input) {
    for (size_t axis = 0; axis < inputs[input].rank; ++axis) {
      const char *name = inputs[input].dimensionNames[axis];
      if (!name)
        continue;
      auto [first, isNew] = firstUses.try_emplace(name, InputAxis{input, axis});
      if (!isNew)
        pairs.push_back({first->second, {input, axis}});
    }
  }
  return pairs;
}

NgModel::NgModel(const char *path, size_t threadCount)
    : artifact(path), threads(chooseThreads(threadCount)),
      info{.backend = artifact.backend,
           .threadCount = size_t(threads.count),
           .inputs = artifact.inputs.data(),
           .inputCount = artifact.inputs.size() - artifact.states.size(),
           .outputs = artifact.outputs.data(),
           .outputCount = artifact.outputs.size() - artifact.states.size(),
           .steps = artifact.steps.data(),
           .stepCount = artifact.steps.size(),
           .sources = artifact.sources.data(),
           .sourceCount = artifact.sources.size(),
           .states = artifact.states.data(),
           .stateCount = artifact.states.size(),
           .metadata = artifact.properties.data(),
           .metadataCount = artifact.properties.size()},
      equalDimensions(findEqualDimensions(artifact.inputs)), planPositions(artifact.steps.size()) {
  loadCode();
  createPlans();
}

void NgModel::loadCode() {
  if (!artifact.engine) {
    nativeCode = sys::SharedLibrary::openImage(artifact.code);
    nativeProgram = reinterpret_cast<NgHostProgram>(nativeCode->getSymbol(NG_HOST_PROGRAM_SYMBOL));
    return;
  }
  engine = loadModule<NgEngine>(*artifact.engine, NG_ENGINE_SYMBOL);
  ErrorMessage error;
  engineProgram = {engine->load(artifact.code.data(), artifact.code.size(), &error),
                   engine->unload};
  if (!engineProgram)
    throw Failure(NG_INVALID_ARTIFACT, error.text);
}

void NgModel::createPlans() {
  for (const auto &[name, steps, descriptions] : artifact.libraries) {
    const NgLibrary *library =
        name == "builtin" ? &kBuiltinLibrary : loadModule<NgLibrary>(name, NG_LIBRARY_SYMBOL);
    ErrorMessage error;
    ModuleObject plan(
        library->createPlan(descriptions.c_str(), artifact.weights.data(), &threads, &error),
        library->destroyPlan);
    if (!plan)
      throw Failure(NG_UNAVAILABLE, "library '", name, "': ", error.text);
    for (int64_t position = 0; size_t step : steps)
      planPositions[step] = {plans.size(), position++};
    plans.push_back({library, std::move(plan)});
  }
}
