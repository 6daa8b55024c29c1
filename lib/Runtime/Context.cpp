//===- Context.cpp - Binding inputs and serving the host program ----------===//

#include "Context.h"

#include "ngdialect/Runtime/ErrorMessage.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

using namespace ngdialect;

template <auto Method, typename Result, typename... Arguments>
Result NgContext::serve(NgCall *call, Arguments... arguments) noexcept {
  auto *context = static_cast<NgContext *>(call);
  try {
    return (context->*Method)(arguments...);
  } catch (...) {
    if (!context->failure)
      context->failure = std::current_exception();
    return Result();
  }
}

NgContext::NgContext(const NgModel &model, const NgContextOptions &options)
    : NgCall{.weights = model.artifact.weights.data(),
             .getArena = serve<&NgContext::provideArena>,
             .getOutput = serve<&NgContext::provideOutput>,
             .launch = serve<&NgContext::launchKernel>,
             .callLibrary = serve<&NgContext::runLibraryStep>,
             .fail = serve<&NgContext::refuseInputs>,
             .reserve = serve<&NgContext::provideBlock>},
      model(model), options(options), launcher(model.threads) {
  for (const NgTensorInfo &info : model.artifact.inputs)
    bindings.push_back({nullptr, inputShapes.emplace_back(info.rank).data()});
  inputs = bindings.data();
  for (const NgTensorInfo &info : model.artifact.outputs) {
    outputStorage.push_back({std::vector<int64_t>(info.rank)});
    outputs.push_back({info.type, info.rank, outputStorage.back().shape.data(), nullptr});
  }
  for (size_t state = 0; state < model.info.stateCount; ++state)
    states.emplace_back(model.info.states[state], model.artifact.growingAxes[state]);
  for (const auto &[library, plan] : model.plans) {
    ErrorMessage error;
    if (!libraryStates.emplace_back(library->createState(plan.get(), &error),
                                    library->destroyState))
      throw Failure(NG_UNAVAILABLE, error.text);
  }
}

//===----------------------------------------------------------------------===//
// What the application calls
//===----------------------------------------------------------------------===//

static bool conforms(const NgTensor &tensor, const NgTensorInfo &info) {
  return tensor.type == info.type &&
         std::ranges::equal(getShape(tensor), getShape(info), [](int64_t actual, int64_t declared) {
           return actual == declared || declared == NG_DYNAMIC;
         });
}

/// Returns the tensor's data, which is not null even if it is empty.
static const void *checkTensor(const NgTensor &tensor, const NgTensorInfo &info, const char *role) {
  auto refuse = [&](const auto &...reason) {
    throw Failure(NG_INVALID_ARGUMENT, role, " '", info.name, "' ", reason...);
  };
  if (size_t(tensor.type) >= kElementTraits.size())
    refuse("has an unknown element type");
  std::optional<size_t> byteCount = getByteCount(tensor.type, getShape(tensor));
  if (!byteCount || !conforms(tensor, info))
    refuse("must be ", formatType(info), ", but is ", formatType(tensor));

  alignas(NG_ALIGNMENT) static constexpr char kNoElements[1] = {};
  const void *data = *byteCount ? tensor.data : kNoElements;
  if (!data)
    refuse("has no data");
  if (uintptr_t(data) & (kElementTraits[info.type].size - 1))
    refuse("is not aligned to the size of its elements");
  return data;
}

void NgContext::bind(size_t input, const NgTensor &tensor) {
  bindings[input].data = checkTensor(tensor, model.artifact.inputs[input], "input");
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
  checkTensor(value, model.info.states[state], "state");
  kept.set(value);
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

void NgContext::run() {
  bindStates();
  checkBindings();
  profile.clear();
  prepareMemory(launcher.getScratch().data(), launcher.getScratch().size());
  model.runHostProgram(this);
  ++index;
  if (failure)
    std::rethrow_exception(std::exchange(failure, nullptr));
  for (size_t state = 0; state < states.size(); ++state)
    states[state].advance(outputs[model.info.outputCount + state]);
}

//===----------------------------------------------------------------------===//
// What the host program calls
//===----------------------------------------------------------------------===//

void *NgContext::prepareMemory(void *memory, size_t byteCount, size_t keptCount) const {
  if (!memory)
    throw Failure(NG_OUT_OF_MEMORY, "cannot allocate ", byteCount, " bytes");
  // All ones is a NaN in every floating-point type.
  if (options.poison)
    std::memset(static_cast<char *>(memory) + keptCount, 0xff, byteCount - keptCount);
  return memory;
}

void *NgContext::provideArena(int64_t byteCount) {
  if (byteCount < 0)
    throw Failure(NG_OUT_OF_MEMORY, "the size of the model's scratch memory overflows");
  size_t size = std::max<size_t>(byteCount, 1);
  return prepareMemory(arena.reserve(size), size);
}

void *NgContext::provideBlock(int64_t block, int64_t byteCount, int64_t keptCount) {
  if (size_t(block) >= blocks.size())
    blocks.resize(block + 1);
  // A branch's result is given memory before the check that rejects a negative size.
  size_t size = std::max<int64_t>(byteCount, 1);
  return prepareMemory(blocks[block].reserve(size, keptCount), size, keptCount);
}

Buffer &NgContext::findUnboundBuffer(std::vector<Buffer> &buffers) const {
  for (Buffer &buffer : buffers)
    if (std::ranges::none_of(bindings, [&](NgInput input) { return buffer.contains(input.data); }))
      return buffer;
  return buffers.emplace_back();
}

void *NgContext::provideOutput(int64_t output, const int64_t *shape) {
  NgTensor &tensor = outputs[output];
  OutputStorage &storage = outputStorage[output];
  std::copy_n(shape, tensor.rank, storage.shape.begin());
  std::optional<size_t> byteCount = getByteCount(tensor.type, storage.shape);
  if (!byteCount)
    throw Failure(NG_RUN_FAILED, "output '", model.info.outputs[output].name, "' cannot be ",
                  formatType(tensor));
  size_t size = std::max<size_t>(*byteCount, 1);
  if (size_t(output) >= model.info.outputCount) {
    auto [memory, keptCount] = states[output - model.info.outputCount].provideNext(*byteCount);
    tensor.data = memory;
    return prepareMemory(memory, *byteCount, keptCount);
  }
  void *memory = options.allocateOutput ? options.allocateOutput(options.allocator, output, size)
                                        : findUnboundBuffer(storage.buffers).reserve(size);
  tensor.data = memory;
  return prepareMemory(memory, size);
}

static uint64_t getNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <typename Run>
void NgContext::runStep(int64_t step, Run run) {
  if (!options.profile)
    return run();
  if (profile.empty())
    launcher.takeRedoneCount();
  uint64_t start = getNanoseconds();
  run();
  profile.push_back({size_t(step), start, getNanoseconds(), launcher.takeRedoneCount()});
}

void NgContext::launchKernel(int64_t step, NgKernel kernel, const NgWord *arguments) {
  runStep(step, [&] { launcher.launch(kernel, arguments); });
}

bool NgContext::runLibraryStep(int64_t step, const NgWord *arguments) {
  runStep(step, [&] {
    auto [plan, position] = model.planPositions[step];
    ErrorMessage error;
    if (!model.plans[plan].library->run(libraryStates[plan].get(), position, arguments, &error))
      throw Failure(NG_RUN_FAILED, "node '", model.info.steps[step].name, "': ", error.text);
  });
  return true;
}

void NgContext::refuseInputs(const char *message, int64_t first, int64_t second) {
  std::string text = message;
  for (int64_t value : {first, second})
    if (size_t position = text.find("{}"); position != std::string::npos)
      text.replace(position, 2, std::to_string(value));
  throw Failure(NG_RUN_FAILED, text);
}
