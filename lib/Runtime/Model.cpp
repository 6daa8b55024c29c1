//===- Model.cpp - What all models have in common -------------------------===//

#include "Model.h"

#include "CpuModel.h"
#include "Device/DeviceModel.h"
#include "Failure.h"
#include "HybridModel.h"
#include "ThreadPool.h"

#include <map>

using namespace ngdialect;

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

NgModel::NgModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options)
    : artifact(std::move(contents)), threads(chooseThreads(options.threadCount)),
      info{.backend = artifact->backend,
           .threadCount = size_t(threads.count),
           .inputs = artifact->inputs.data(),
           .inputCount = artifact->inputs.size() - artifact->states.size(),
           .outputs = artifact->outputs.data(),
           .outputCount = artifact->outputs.size() - artifact->states.size(),
           .steps = artifact->steps.data(),
           .stepCount = artifact->steps.size(),
           .sources = artifact->sources.data(),
           .sourceCount = artifact->sources.size(),
           .states = artifact->states.data(),
           .stateCount = artifact->states.size(),
           .metadata = artifact->properties.data(),
           .metadataCount = artifact->properties.size()},
      equalDimensions(findEqualDimensions(artifact->inputs)) {}

std::unique_ptr<NgModel> NgModel::load(std::unique_ptr<const Artifact> artifact,
                                       const LoadOptions &options) {
  if (artifact->stages)
    return createHybridModel(std::move(artifact), options);
  if (artifact->device)
    return std::make_unique<DeviceModel>(std::move(artifact), options);
  return createCpuModel(std::move(artifact), options);
}
