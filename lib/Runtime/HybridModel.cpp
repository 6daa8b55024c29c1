//===- HybridModel.cpp - Models that run on several back ends -------------===//
//
// Each stage is a model of its own. A tensor stays where it was computed, and is copied to another
// place when a stage there first asks for it, and so at most once in a call.
//
//===----------------------------------------------------------------------===//

#include "HybridModel.h"

#include "Context.h"
#include "Device/DeviceModel.h"
#include "Device/Queue.h"

#include <map>

using namespace ngdialect;

namespace {
/// A device, or null for the host.
using Place = const Device *;

struct HybridModel final : NgModel {
  struct Stage {
    std::unique_ptr<NgModel> model;
    Place place;
    std::span<const size_t> inputs;
    size_t firstStep;
  };

  HybridModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options);
  std::unique_ptr<NgContext> createContext(const NgContextOptions &options) const override;

  std::vector<Stage> stages;
  std::vector<NgStepInfo> steps;
  size_t valueCount;
};

class HybridContext final : public NgContext {
public:
  HybridContext(const HybridModel &model, const NgContextOptions &options);
  void run() override;

private:
  struct Copy {
    Buffer buffer;
    bool isCurrent = false;
  };
  struct Value {
    NgTensor tensor;
    Place home;
    std::map<Place, Copy> copies;
  };

  void define(size_t number, const NgTensor &tensor, Place home);
  NgTensor fetch(Value &value, Place place);
  void addToProfile(std::span<const NgStepRun> runs, size_t firstStep, uint64_t start);
  void storeOutput(size_t output, Value &value);

  const HybridModel &code;
  std::vector<std::unique_ptr<NgContext>> contexts;
  std::map<Place, Queue> queues;
  std::vector<Value> values;
};
} // namespace

HybridModel::HybridModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options)
    : NgModel(std::move(contents), options), valueCount(artifact->inputs.size()) {
  auto requireDefined = [&](std::span<const size_t> numbers, size_t count) {
    if (numbers.size() != count ||
        std::ranges::any_of(numbers, [&](size_t number) { return number >= valueCount; }))
      throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: its stages do not fit together");
  };
  for (const auto &[bytes, inputs, takesDevice] : artifact->stages->list) {
    std::unique_ptr<NgModel> model = load(std::make_unique<Artifact>(bytes),
                                          {options.threadCount, takesDevice ? options.device : ""});
    const NgModelInfo &part = model->info;
    requireDefined(inputs, part.inputCount);
    valueCount += part.outputCount;
    Place place = part.device ? &static_cast<DeviceModel &>(*model).device : nullptr;
    stages.push_back({std::move(model), place, inputs, steps.size()});
    steps.insert(steps.end(), part.steps, part.steps + part.stepCount);
  }
  requireDefined(artifact->stages->results, artifact->outputs.size());
  info.steps = steps.data();
  info.stepCount = steps.size();
}

std::unique_ptr<NgContext> HybridModel::createContext(const NgContextOptions &options) const {
  return std::make_unique<HybridContext>(*this, options);
}

HybridContext::HybridContext(const HybridModel &model, const NgContextOptions &options)
    : NgContext(model, options, MemorySpace::getHost()), code(model), values(model.valueCount) {
  for (const HybridModel::Stage &stage : model.stages) {
    contexts.push_back(
        stage.model->createContext({.profile = options.profile, .poison = options.poison}));
    if (stage.place)
      queues.try_emplace(stage.place, *stage.place);
  }
}

void HybridContext::define(size_t number, const NgTensor &tensor, Place home) {
  values[number].tensor = tensor;
  values[number].home = home;
  for (auto &[place, copy] : values[number].copies)
    copy.isCurrent = false;
}

NgTensor HybridContext::fetch(Value &value, Place place) {
  NgTensor tensor = value.tensor;
  if (place == value.home)
    return tensor;
  MemorySpace &target = place ? queues.at(place) : space;
  Copy &copy = value.copies.try_emplace(place, Buffer(target)).first->second;
  if (!copy.isCurrent) {
    size_t byteCount = *getByteCount(tensor.type, getShape(tensor));
    char *memory = copy.buffer.reserve(byteCount);
    if (place) {
      Device::Scope scope(*place);
      target.write(memory, fetch(value, nullptr).data, byteCount);
      queues.at(place).wait();
    } else {
      queues.at(value.home).read(memory, tensor.data, byteCount);
    }
    copy.isCurrent = true;
  }
  tensor.data = copy.buffer.getData();
  tensor.isOnDevice = place;
  return tensor;
}

/// A device has a clock of its own, so the runs are moved to when their stage started.
void HybridContext::addToProfile(std::span<const NgStepRun> runs, size_t firstStep,
                                 uint64_t start) {
  for (const NgStepRun &run : runs) {
    uint64_t shift = start - runs.front().start;
    profile.push_back({firstStep + run.step, run.start + shift, run.end + shift, run.redoneCount});
  }
}

void HybridContext::storeOutput(size_t output, Value &value) {
  const NgTensorInfo &info = model.artifact->outputs[output];
  if (value.tensor.type != info.type || value.tensor.rank != info.rank)
    throw Failure(NG_INVALID_ARTIFACT, "the metadata is damaged: output '", info.name, "' is not ",
                  formatType(value.tensor));
  auto [memory, byteCount, keptCount] = placeOutput(output, value.tensor.shape);
  auto onHost = value.copies.find(nullptr);
  bool isOnHost = !value.home || (onHost != value.copies.end() && onHost->second.isCurrent);
  const auto *source =
      static_cast<const char *>(fetch(value, isOnHost ? nullptr : value.home).data);
  (isOnHost ? space : queues.at(value.home))
      .read(memory + keptCount, source + keptCount, byteCount - keptCount);
}

void HybridContext::run() {
  beginCall();
  size_t count = 0;
  for (const NgTensorInfo &info : model.artifact->inputs) {
    define(count, {info.type, info.rank, bindings[count].shape, bindings[count].data}, nullptr);
    ++count;
  }
  for (size_t number = 0; const HybridModel::Stage &stage : code.stages) {
    NgContext &context = *contexts[number++];
    for (size_t input = 0; input < stage.inputs.size(); ++input)
      context.bindInput(input, fetch(values[stage.inputs[input]], stage.place));
    uint64_t start = options.profile ? sys::getNanoseconds() : 0;
    stage.place ? context.enqueue(nullptr) : context.run();
    context.wait();
    addToProfile(context.getProfile(), stage.firstStep, start);
    for (const NgTensor &output : std::span(context.getOutputs(), stage.model->info.outputCount))
      define(count++, output, stage.place);
  }
  for (size_t output = 0; size_t number : model.artifact->stages->results)
    storeOutput(output++, values[number]);
  endCall();
}

std::unique_ptr<NgModel> ngdialect::createHybridModel(std::unique_ptr<const Artifact> artifact,
                                                      const LoadOptions &options) {
  return std::make_unique<HybridModel>(std::move(artifact), options);
}
