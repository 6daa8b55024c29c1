//===- DeviceContext.cpp - Calls of a model on a device -------------------===//
//
// Launching a kernel costs the host as much as a small one takes to run. So if the inputs' shapes
// decide all that the host program does, a call that repeats is recorded, and then replayed without
// the host program. A recording holds addresses. Loops tend to cycle through a few sets of them,
// and each set gets a recording. Calls whose addresses keep changing share one, by copying through
// the context's own buffers.
//
//===----------------------------------------------------------------------===//

#include "DeviceContext.h"

#include <cstdlib>
#include <utility>

using namespace ngdialect;

/// What kernels rely on.
constexpr uintptr_t kInputAlignment = 16;
/// A replay is no faster than two launches, and a recording of a long loop takes much memory.
constexpr size_t kMinCostToRecord = 3, kMaxCostToRecord = 1 << 15, kLibraryStepCost = 4;
constexpr size_t kMinCallsBeforeRecording = 2, kMaxCallsBeforeRecording = 256;
constexpr size_t kMissesBeforeCopying = 8;

static bool isReplayDisabled() {
  const char *setting = std::getenv("NG_REPLAY");
  return setting && std::string_view(setting) == "0";
}

DeviceContext::DeviceContext(const DeviceModel &model, const NgContextOptions &options)
    : QueueOwner{Queue(model.device, model.kernels.get(), options.profile)},
      ProgramContext(model, options, queue), code(model),
      mayRecord(model.artifact->device->isReplayable && model.device.driver.beginRecording &&
                !isReplayDisabled()),
      libraryStates(model.plans.createStates()),
      pool(std::make_shared<ResultPool>(queue, model.info.outputCount)), placedInputs(bindings),
      placedOutputs(outputs.size()), results(model.info.outputCount) {
  for (size_t input = 0; input < bindings.size(); ++input)
    ownInputs.emplace_back(queue);
  for (size_t output = 0; output < results.size(); ++output)
    ownOutputs.emplace_back(queue);
  inputs = placedInputs.data();
  weights = model.weights.get();
  getOutput = serve<DeviceContext, &DeviceContext::provideOutput>;
  callLibrary = serve<DeviceContext, &DeviceContext::runStep>;
  copy = serve<DeviceContext, &DeviceContext::copyBytes>;
  readScalar = serve<DeviceContext, &DeviceContext::readWord>;
  writeScalar = serve<DeviceContext, &DeviceContext::writeWord>;
}

DeviceContext::~DeviceContext() {
  Device::Scope scope(code.device, std::nothrow);
  results.clear();
  boundResults.clear();
  pool->close();
  outlines.clear();
  libraryStates.clear();
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

void DeviceContext::run() { call(nullptr, /*keepsResults=*/false); }

void DeviceContext::enqueue(void *stream) { call(stream, /*keepsResults=*/true); }

void DeviceContext::wait() {
  Device::Scope scope(code.device);
  queue.wait();
}

NgResult *DeviceContext::takeResult(size_t output) {
  return output < results.size() ? results[output].release() : nullptr;
}

void DeviceContext::call(void *stream, bool keepsResults) {
  Device::Scope scope(code.device);
  pool->setStream(stream);
  beginCall();
  recycleResults();
  usesPool = keepsResults;
  std::ranges::fill(placedOutputs, OutputMemory());
  try {
    placeInputs();
    submit();
    if (!keepsResults)
      downloadResults();
    // Without streams, nothing else could order the results' readers after the call.
    if (!keepsResults || options.profile || !code.device.hasStreams())
      queue.wait();
    queue.finishUploads();
    readTimers();
  } catch (...) {
    queue.drain();
    // A buffer that failed to grow is now smaller than the recordings take it to be.
    outlines.clear();
    throw;
  }
  for (size_t output = 0; output < results.size(); ++output)
    outputs[output].isOnDevice = keepsResults;
  endCall();
}

void DeviceContext::recycleResults() {
  for (ResultPool::Result &result : results)
    if (result)
      boundResults.push_back(std::move(result));
  std::erase_if(boundResults, [&](const ResultPool::Result &result) {
    return std::ranges::none_of(bindings,
                                [&](NgInput input) { return result->contains(input.data); });
  });
}

size_t DeviceContext::countInputBytes(size_t input) const {
  return *getByteCount(model.artifact->inputs[input].type, inputShapes[input]);
}

void DeviceContext::copyInput(size_t input) {
  size_t byteCount = countInputBytes(input);
  char *memory = ownInputs[input].reserve(byteCount);
  if (isInputOnDevice[input])
    queue.copy(memory, bindings[input].data, byteCount);
  else
    queue.upload(memory, bindings[input].data, byteCount);
  placedInputs[input].data = memory;
}

void DeviceContext::placeInputs() {
  for (size_t input = 0; input < bindings.size(); ++input) {
    const void *data = bindings[input].data;
    if (isInputOnDevice[input] && uintptr_t(data) % kInputAlignment == 0)
      placedInputs[input].data = data;
    else
      copyInput(input);
  }
}

char *DeviceContext::allocateResult(size_t output, size_t byteCount) {
  if (!usesPool)
    return ownOutputs[output].reserve(byteCount);
  results[output] = pool->acquire(output, byteCount);
  return results[output]->memory.get();
}

void DeviceContext::downloadResults() {
  for (size_t output = 0; output < results.size(); ++output) {
    const OutputMemory &placed = placedOutputs[output];
    void *memory = allocateOnHost(output, placed.byteCount);
    queue.download(memory, placed.data, placed.byteCount);
    outputs[output].data = memory;
  }
}

void DeviceContext::readTimers() {
  for (size_t timer = 0; NgStepRun &run : profile)
    queue.call(&NgDevice::readTimer, timer++, &run.start, &run.end);
}

//===----------------------------------------------------------------------===//
// Recordings
//===----------------------------------------------------------------------===//

void DeviceContext::submit() {
  if (!mayRecord)
    return runProgram(code.program);
  shapes.clear();
  for (const std::vector<int64_t> &shape : inputShapes)
    shapes.insert(shapes.end(), shape.begin(), shape.end());
  Outline *outline = outlines.find(shapes);
  if (!outline) {
    launchCost = 0;
    runProgram(code.program);
    // A profile is free of the host's delays only if it is replayed.
    if (launchCost >= (options.profile ? 1 : kMinCostToRecord) && launchCost <= kMaxCostToRecord)
      addOutline();
    return;
  }

  const int64_t *shape = outline->outputShapes.data();
  for (size_t output = 0; output < outputs.size(); shape += outputs[output++].rank)
    placedOutputs[output] = placeOutput(output, shape);
  if (tryReplay(*outline))
    return;
  if (++outline->missCount > kMissesBeforeCopying)
    runThroughOwnBuffers(*outline);
  else
    runProgram(code.program);
}

void DeviceContext::addOutline() {
  Outline &outline = outlines.add(shapes);
  outline.outputShapes.clear();
  for (const NgTensor &output : outputs)
    outline.outputShapes.insert(outline.outputShapes.end(), output.shape,
                                output.shape + output.rank);
  outline.steps = profile;
  outline.placements.clear();
  outline.missCount = 0;
  outline.callsBeforeRecording = kMinCallsBeforeRecording;
  countPlacement(outline);
}

DeviceContext::Placement &DeviceContext::countPlacement(Outline &outline) {
  addresses.assign(1, intptr_t(arena.getData()));
  for (const Buffer &block : blocks)
    addresses.push_back(intptr_t(block.getData()));
  for (const NgInput &input : placedInputs)
    addresses.push_back(intptr_t(input.data));
  for (const OutputMemory &output : placedOutputs)
    addresses.push_back(intptr_t(output.data));

  Placement *placement = outline.placements.find(addresses);
  if (!placement) {
    placement = &outline.placements.add(addresses);
    // Recording costs as much as dozens of calls, so it gets rarer if recordings do not last.
    if (placement->recording && outline.callsBeforeRecording < kMaxCallsBeforeRecording)
      outline.callsBeforeRecording *= 2;
    *placement = {};
  }
  ++placement->callCount;
  return *placement;
}

bool DeviceContext::tryReplay(Outline &outline) {
  Placement &placement = countPlacement(outline);
  if (!placement.recording && placement.callCount >= outline.callsBeforeRecording)
    record(placement);
  if (!placement.recording)
    return false;
  queue.call(&NgDevice::replay, placement.recording.get());
  profile = outline.steps;
  return true;
}

void DeviceContext::record(Placement &placement) {
  queue.call(&NgDevice::beginRecording);
  std::exception_ptr error;
  try {
    runProgram(code.program);
  } catch (...) {
    error = std::current_exception();
  }
  profile.clear();
  try {
    placement.recording = {queue.call(&NgDevice::endRecording),
                           code.device.driver.destroyRecording};
    if (error)
      std::rethrow_exception(error);
    hasFailedToRecord = false;
  } catch (...) {
    placement = {};
    // Another thread spoils a recording if it waits for the whole device, so one failure is no
    // sign that the next will come.
    if (std::exchange(hasFailedToRecord, true))
      std::rethrow_exception(error ? error : std::current_exception());
  }
}

void DeviceContext::runThroughOwnBuffers(Outline &outline) {
  bool hasMoved = usesPool;
  for (size_t input = 0; input < model.info.inputCount; ++input) {
    if (placedInputs[input].data != ownInputs[input].getData()) {
      copyInput(input);
      hasMoved = true;
    }
  }
  for (size_t output = 0; output < results.size(); ++output)
    placedOutputs[output].data = ownOutputs[output].reserve(placedOutputs[output].byteCount);
  if (!hasMoved || !tryReplay(outline))
    runProgram(code.program);
  for (size_t output = 0; output < results.size() && usesPool; ++output)
    queue.copy(results[output]->memory.get(), placedOutputs[output].data,
               placedOutputs[output].byteCount);
}

//===----------------------------------------------------------------------===//
// What the host program calls
//===----------------------------------------------------------------------===//

void *DeviceContext::provideOutput(int64_t output, const int64_t *shape) {
  OutputMemory &placed = placedOutputs[output];
  if (!placed.data)
    placed = placeOutput(output, shape);
  return prepareMemory(placed.data, placed.byteCount, placed.keptCount);
}

bool DeviceContext::runStep(int64_t step, const NgWord *arguments) {
  if (options.profile)
    queue.call(&NgDevice::startTimer, profile.size());
  std::optional<size_t> position = model.artifact->device->stepLaunches[step];
  launchCost += position ? 1 : kLibraryStepCost;
  if (!position) {
    code.plans.run(libraryStates, step, arguments, queue.getStream());
  } else if (arguments[0] > 0) {
    try {
      queue.call(&NgDevice::launch, *position, arguments[0], arguments + 1);
    } catch (const Failure &failure) {
      throw Failure(failure.status, "node '", model.info.steps[step].name, "': ", failure.message);
    }
  }
  if (options.profile) {
    queue.call(&NgDevice::stopTimer, profile.size());
    profile.push_back({size_t(step)});
  }
  return true;
}

bool DeviceContext::copyBytes(void *target, const void *source, int64_t byteCount) {
  ++launchCost;
  queue.copy(target, source, std::max<int64_t>(byteCount, 0));
  return true;
}

bool DeviceContext::readWord(NgWord *value, const void *source, int64_t byteCount) {
  // What the caller gave on the host is known without a wait.
  for (size_t input = 0; input < bindings.size(); ++input) {
    size_t offset = uintptr_t(source) - uintptr_t(placedInputs[input].data);
    if (!isInputOnDevice[input] && offset < countInputBytes(input)) {
      MemorySpace::getHost().read(value, static_cast<const char *>(bindings[input].data) + offset,
                                  byteCount);
      return true;
    }
  }
  queue.read(value, source, byteCount);
  return true;
}

bool DeviceContext::writeWord(void *target, const NgWord *value, int64_t byteCount) {
  ++launchCost;
  return queue.call(&NgDevice::fill, target, *value, byteCount, 1);
}
