//===- Context.cpp - A call's inputs, states and outputs ------------------===//

#include "Context.h"

#include <algorithm>

using namespace ngdialect;

NgContext::NgContext(const NgModel &model, const NgContextOptions &options, MemorySpace &space)
    : model(model), options(options), space(space), isInputOnDevice(model.artifact->inputs.size()) {
  for (const NgTensorInfo &info : model.artifact->inputs)
    bindings.push_back({nullptr, inputShapes.emplace_back(info.rank).data()});
  for (const NgTensorInfo &info : model.artifact->outputs) {
    outputStorage.push_back({std::vector<int64_t>(info.rank)});
    outputs.push_back({info.type, info.rank, outputStorage.back().shape.data(), nullptr});
  }
  for (size_t state = 0; state < model.info.stateCount; ++state)
    states.emplace_back(model.info.states[state], model.artifact->growingAxes[state], space);
}

static bool conforms(const NgTensor &tensor, const NgTensorInfo &info) {
  return tensor.type == info.type &&
         std::ranges::equal(getShape(tensor), getShape(info), [](int64_t actual, int64_t declared) {
           return actual == declared || declared == NG_DYNAMIC;
         });
}

NgTensor NgContext::check(NgTensor tensor, const NgTensorInfo &info, const char *role) const {
  auto refuse = [&](const auto &...reason) {
    throw Failure(NG_INVALID_ARGUMENT, role, " '", info.name, "' ", reason...);
  };
  if (size_t(tensor.type) >= kElementTraits.size())
    refuse("has an unknown element type");
  std::optional<size_t> byteCount = getByteCount(tensor.type, getShape(tensor));
  if (!byteCount || !conforms(tensor, info))
    refuse("must be ", formatType(info), ", but is ", formatType(tensor));

  alignas(NG_ALIGNMENT) static constexpr char kNoElements[1] = {};
  if (*byteCount == 0)
    return {tensor.type, tensor.rank, tensor.shape, kNoElements};
  if (!tensor.data)
    refuse("has no data");
  if (uintptr_t(tensor.data) & (kElementTraits[info.type].size - 1))
    refuse("is not aligned to the size of its elements");
  if (tensor.isOnDevice && space.isHost())
    refuse("is on a device, but the back end '", model.info.backend, "' takes it from the host");
  return tensor;
}

void NgContext::bind(size_t input, const NgTensor &tensor) {
  NgTensor checked = check(tensor, model.artifact->inputs[input], "input");
  bindings[input].data = checked.data;
  isInputOnDevice[input] = checked.isOnDevice;
  std::ranges::copy(getShape(tensor), inputShapes[input].begin());
}

void NgContext::bindInput(size_t input, const NgTensor &tensor) {
  if (size_t count = model.info.inputCount; input >= count)
    throw Failure(NG_INVALID_ARGUMENT, "no input ", input, ": the model has ", count);
  bind(input, tensor);
}

KeptTensor &NgContext::findState(size_t state) {
  if (state >= states.size())
    throw Failure(NG_INVALID_ARGUMENT, "no state ", state, ": the model has ", states.size());
  return states[state];
}

void NgContext::setState(size_t state, const NgTensor &value) {
  KeptTensor &kept = findState(state);
  kept.set(check(value, model.info.states[state], "state"));
}

void NgContext::resetStates() { std::ranges::for_each(states, &KeptTensor::reset); }

void NgContext::bindStates() {
  size_t first = model.info.inputCount;
  for (auto [given, kept] : model.equalDimensions)
    if (given.input < first && kept.input >= first)
      states[kept.input - first].adoptSize(kept.axis, inputShapes[given.input][given.axis]);
  for (size_t state = 0; state < states.size(); ++state)
    bind(first + state, states[state].getStored());
}

void NgContext::checkBindings() const {
  const NgTensorInfo *infos = model.info.inputs;
  for (size_t input = 0; input < bindings.size(); ++input)
    if (!bindings[input].data)
      throw Failure(NG_INVALID_ARGUMENT, "input '", infos[input].name, "' is not bound");
  for (auto [first, second] : model.equalDimensions) {
    int64_t firstSize = inputShapes[first.input][first.axis];
    if (firstSize == inputShapes[second.input][second.axis])
      continue;
    const NgTensorInfo &info = infos[second.input];
    throw Failure(NG_INVALID_ARGUMENT, "input '", info.name, "' must be ", formatType(info),
                  ", but is ", formatType(info.type, inputShapes[second.input]), ": input '",
                  infos[first.input].name, "' makes ", info.dimensionNames[second.axis], " ",
                  firstSize);
  }
}

void NgContext::beginCall() {
  bindStates();
  checkBindings();
  profile.clear();
}

void NgContext::endCall() {
  for (size_t state = 0; state < states.size(); ++state)
    states[state].advance(outputs[model.info.outputCount + state]);
}

void NgContext::enqueue(void *) {
  throw Failure(NG_INVALID_ARGUMENT, "the back end '", model.info.backend,
                "' leaves no results on a device");
}

size_t NgContext::setOutputShape(size_t output, const int64_t *shape) {
  NgTensor &tensor = outputs[output];
  std::copy_n(shape, tensor.rank, outputStorage[output].shape.begin());
  if (std::optional<size_t> byteCount = getByteCount(tensor.type, getShape(tensor)))
    return *byteCount;
  throw Failure(NG_RUN_FAILED, "output '", model.info.outputs[output].name, "' cannot be ",
                formatType(tensor));
}

Buffer &NgContext::findUnboundBuffer(std::vector<Buffer> &buffers) const {
  for (Buffer &buffer : buffers)
    if (std::ranges::none_of(bindings, [&](NgInput input) { return buffer.contains(input.data); }))
      return buffer;
  return buffers.emplace_back();
}

void *NgContext::allocateOnHost(size_t output, size_t byteCount) {
  if (!options.allocateOutput)
    return findUnboundBuffer(outputStorage[output].buffers).reserve(byteCount);
  byteCount = std::max<size_t>(byteCount, 1);
  if (void *memory = options.allocateOutput(options.allocator, output, byteCount))
    return memory;
  throw Failure(NG_OUT_OF_MEMORY, "cannot allocate ", byteCount, " bytes");
}

NgContext::OutputMemory NgContext::placeOutput(size_t output, const int64_t *shape) {
  size_t byteCount = setOutputShape(output, shape), count = model.info.outputCount;
  auto [memory, keptCount] = output < count
                                 ? std::pair<char *, size_t>(allocateResult(output, byteCount), 0)
                                 : states[output - count].provideNext(byteCount);
  outputs[output].data = memory;
  return {memory, byteCount, keptCount};
}
